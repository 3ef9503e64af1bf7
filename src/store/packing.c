#include "store/packing.h"

#include "base/text.h"

#include <strings.h>

static const struct {
	const char *suffix;
	enum packing packing;
} suffixes[] = {
	{ ".tar", PACKING_TAR },      { ".tar.gz", PACKING_GZIP },   { ".tgz", PACKING_GZIP },
	{ ".tar.zst", PACKING_ZSTD }, { ".tzst", PACKING_ZSTD },     { ".tar.xz", PACKING_XZ },
	{ ".txz", PACKING_XZ },       { ".tar.bz2", PACKING_BZIP2 }, { ".tbz2", PACKING_BZIP2 },
	{ ".zip", PACKING_ZIP },
};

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
	if (span_starts(head, "\x1f\x8b"))
		return PACKING_GZIP;
	/* pzstd starts with a skippable frame. */
	if (span_starts(head, "\x28\xb5\x2f\xfd") || span_starts(head, "\x50\x2a\x4d\x18"))
		return PACKING_ZSTD;
	if (span_starts(head, "\3757zXZ"))
		return PACKING_XZ;
	if (span_starts(head, "BZh"))
		return PACKING_BZIP2;
	return span_starts(head, "PK\3\4") || span_starts(head, "PK\5\6") ? PACKING_ZIP
									  : PACKING_NONE;
}

enum packing packing_of_name(const char *name, size_t *stem_ret)
{
	size_t len = strlen(name);
	enum packing packing = PACKING_NONE;

	for (size_t i = 0; !packing && i < COUNT_OF(suffixes); i++) {
		size_t suffix_len = strlen(suffixes[i].suffix);

		if (len >= suffix_len &&
		    strcasecmp(name + len - suffix_len, suffixes[i].suffix) == 0) {
			packing = suffixes[i].packing;
			len -= suffix_len;
		}
	}
	if (stem_ret)
		*stem_ret = len;
	return packing;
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
