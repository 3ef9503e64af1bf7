#include "store/packing.h"

#include "base/text.h"
#include "store/path.h"

#include <strings.h>

static const struct {
	const char *suffix;
	enum packing packing;
} suffixes[] = {
	{ ".tar", PACKING_TAR },      { ".tar.gz", PACKING_GZIP },   { ".tgz", PACKING_GZIP },
	{ ".tar.zst", PACKING_ZSTD }, { ".tar.zstd", PACKING_ZSTD }, { ".tzst", PACKING_ZSTD },
	{ ".tar.xz", PACKING_XZ },    { ".txz", PACKING_XZ },        { ".tar.bz2", PACKING_BZIP2 },
	{ ".tbz2", PACKING_BZIP2 },   { ".tbz", PACKING_BZIP2 },     { ".tar.lz4", PACKING_LZ4 },
	{ ".zip", PACKING_ZIP },      { ".7z", PACKING_7Z },
};

static const struct {
	const char *magic;
	enum packing packing;
} magics[] = {
	{ "\x1f\x8b\x08", PACKING_GZIP },
	{ "\x28\xb5\x2f\xfd", PACKING_ZSTD },
	{ "\3757zXZ", PACKING_XZ },
	{ "BZh", PACKING_BZIP2 },
	{ "\x04\x22\x4d\x18", PACKING_LZ4 },
	{ "\x02\x21\x4c\x18", PACKING_LZ4 },
	{ "PK\3\4", PACKING_ZIP },
	{ "PK\5\6", PACKING_ZIP },
	{ "PK\7\10", PACKING_ZIP },
	{ "PK00PK", PACKING_ZIP }, /* these two start a split zip */
	{ "7z\xbc\xaf\x27\x1c", PACKING_7Z },
	{ "!<arch>\ndebian-binary", PACKING_DEB },
	{ "\xed\xab\xee\xdb", PACKING_RPM },
};

/* Packages are read, and never written. */
static const char *const package_suffixes[] = { ".whl", ".deb", ".rpm", ".conda" };

#define UNPACK(what, command) \
	what " cannot be read; unpack it with `" command "`, and name what comes out"

/* A format without a magic number is known by its suffix. */
static const struct {
	const char *magic, *suffix, *refusal;
} unread_formats[] = {
	{ "Rar!\x1a\x07", ".rar", UNPACK("a RAR archive", "unrar x FILE") },
	{ "LZIP\1", ".lz", UNPACK("lzip compression", "lzip -dk FILE") },
	{ "\x89LZO", ".lzo", UNPACK("lzop compression", "lzop -d FILE") },
	{ "\x1f\x9d\x90", ".z", UNPACK("compress's format", "gzip -dk FILE") },
	{ NULL, ".lzma", UNPACK("raw LZMA compression", "xz -dk FILE") },
	{ NULL, ".tar.br", UNPACK("Brotli compression", "brotli -d FILE") },
	{ "07070", ".cpio", UNPACK("a cpio archive", "bsdtar xf FILE") },
	{ "MSCF", ".cab", UNPACK("a cabinet archive", "bsdtar xf FILE") },
	{ NULL, ".iso", UNPACK("a disc image", "bsdtar xf FILE") },
	{ "hsqs", ".sqsh", UNPACK("a SquashFS image", "unsquashfs FILE") },
	{ NULL, ".sif", UNPACK("an Apptainer image", "apptainer build --sandbox DIR FILE") },
	{ "age-encryption.org/", ".age", UNPACK("an encrypted file", "age -d FILE") },
	{ NULL, ".gpg", UNPACK("an encrypted file", "gpg FILE") },
};

static bool has_suffix(struct span name, const char *suffix)
{
	size_t len = strlen(suffix);

	return name.len >= len &&
	       strncasecmp((const char *)name.data + name.len - len, suffix, len) == 0;
}

/* The oldest tar format has no magic, but every header has this sum. */
static bool has_tar_checksum(struct span head)
{
	enum { SUM_AT = 148, SUM_LEN = 8 };
	size_t sum = 0, stated = 0;

	for (size_t i = 0; i < PACKING_HEAD_SIZE; i++)
		sum += i - SUM_AT < SUM_LEN ? ' ' : head.data[i];
	for (size_t i = SUM_AT; i < SUM_AT + SUM_LEN; i++)
		if (is_digit(head.data[i]))
			stated = 8 * stated + head.data[i] - '0';
	return sum == stated;
}

enum packing packing_of_content(struct span head)
{
	if (head.len >= PACKING_HEAD_SIZE && has_tar_checksum(head))
		return PACKING_TAR;
	for (size_t i = 0; i < COUNT_OF(magics); i++)
		if (span_starts(head, magics[i].magic))
			return magics[i].packing;
	return packing_is_skippable_frame(head) ? PACKING_ZSTD : PACKING_NONE;
}

bool packing_is_skippable_frame(struct span head)
{
	return head.len >= 4 && le32(head.data) >> 4 == 0x184d2a5;
}

static enum packing packing_of_suffix(struct span name, size_t *stem_ret)
{
	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		if (has_suffix(name, suffixes[i].suffix)) {
			*stem_ret = name.len - strlen(suffixes[i].suffix);
			return suffixes[i].packing;
		}
	}
	*stem_ret = name.len;
	return PACKING_NONE;
}

enum packing packing_of_name(const char *name, size_t *stem_ret)
{
	return packing_of_suffix(span_of(name), stem_ret ? stem_ret : &(size_t){ 0 });
}

bool packing_parse(const char *name, enum packing *packing_ret, struct error *err)
{
	struct guess guess = { .typed = name };

	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		*packing_ret = suffixes[i].packing;
		if (strcmp(name, suffixes[i].suffix + 1) == 0)
			return true;
		guess_offer(&guess, suffixes[i].suffix + 1);
	}
	return fail(err, ST_REFUSED, "unknown archive format '%s'%s", name,
		    guess_hint(&guess, "").text);
}

const char *packing_refusal(struct span head, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(unread_formats); i++) {
		const char *magic = unread_formats[i].magic;

		if (magic ? span_starts(head, magic)
			  : has_suffix(span_of(name), unread_formats[i].suffix))
			return unread_formats[i].refusal;
	}
	return NULL;
}

static bool is_part_number(const char *text)
{
	return strlen(text) >= 2 && strspn(text, "0123456789") == strlen(text);
}

/* NAME.z01 from zip; NAME.7z.001 from 7z; NAME.tar.gz.aa or NAME.tar.part-00 from split. */
const char *packing_part_refusal(const char *name)
{
	const char *dot = strrchr(name, '.');
	size_t stem;

	if (!dot)
		return NULL;
	if (is_one_of((uint8_t)dot[1], "zZ") && is_part_number(dot + 2))
		return SPLIT_ZIP_REFUSAL;
	if (!packing_of_suffix(span_cut(span_of(name), 0, (size_t)(dot - name)), &stem))
		return NULL;
	if (is_part_number(dot + 1) || span_starts(span_of(dot), ".part") ||
	    (strlen(dot) == 3 && dot[1] == 'a'))
		return "it is one part of several; join them with `cat PART... > FILE`";
	return NULL;
}

bool packing_name_is_package(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(package_suffixes); i++)
		if (has_suffix(span_of(name), package_suffixes[i]))
			return true;
	return false;
}

bool packing_is_likely(struct span head, const char *name)
{
	/* macOS keeps the attributes of "x.zip" in "._x.zip". */
	if (span_starts(span_base(span_of(name)), "._"))
		name = "";
	return packing_of_content(head) || packing_of_name(name, NULL) ||
	       packing_name_is_package(name) || packing_refusal(head, name) ||
	       packing_part_refusal(name);
}

bool packing_name_is_archive(const char *name)
{
	static const char *const others[] = {
		".gz", ".gzip", ".zst", ".zstd", ".xz",   ".bz2",   ".bzip2", ".bz",   ".lz4",
		".br", ".tlz",  ".taz", ".tb2",  ".tlz4", ".tzstd", ".zipx",  ".7zip", ".jar"
	};

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (has_suffix(span_of(name), others[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(unread_formats); i++)
		if (has_suffix(span_of(name), unread_formats[i].suffix))
			return true;
	return packing_of_name(name, NULL) || packing_name_is_package(name) ||
	       packing_part_refusal(name);
}
