#include "code/embedded.h"

#include "base/activity.h"
#include "base/spill.h"
#include "base/text.h"
#include "code/bundle/fat_binary.h"
#include "code/elf/elf.h"
#include "code/reading.h"

/* Each magic takes a pass over this much, which stays in the cache. */
#define WINDOW (64 * KIB)
#define ENTRIES_MOST 65536
#define ID_LENGTH_MOST 1024

static bool is_elf_header(struct span head)
{
	return elf_is_for_gpu(head) && head.data[EI_CLASS] == ELFCLASS64 &&
	       head.data[EI_DATA] == ELFDATA2LSB &&
	       le16(head.data + offsetof(Elf64_Ehdr, e_ehsize)) == sizeof(Elf64_Ehdr);
}

/* The number of entries, and then the first one's offset, size and name. */
static bool is_bundle_header(struct span head)
{
	struct cursor c = { .rest = span_from(head, strlen(BUNDLE_MAGIC)) };
	uint64_t count = cursor_le(&c, 8);

	cursor_take(&c, 16);
	return count - 1 < ENTRIES_MOST && cursor_le(&c, 8) - 1 < ID_LENGTH_MOST &&
	       is_letter(c.rest.data[0]);
}

static const struct start {
	const char *magic;
	bool (*is_header)(struct span head);
} starts[] = {
	{ ELFMAG, is_elf_header },
	{ BUNDLE_MAGIC, is_bundle_header },
	{ CCOB_MAGIC, ccob_is_likely },
};

/* The first header that starts in `r`, or r.to. */
static size_t find_start(const struct start *start, struct span bytes, struct range r)
{
	struct span magic = span_of(start->magic);
	struct span searched = span_cut(bytes, 0, r.to + magic.len - 1);

	for (size_t at = r.from; (at += span_find(span_from(searched, at), magic)) < r.to; at++)
		if (start->is_header(span_cut(bytes, at, CODE_HEAD_SIZE)))
			return at;
	return r.to;
}

size_t embedded_find(struct span bytes)
{
	size_t end = bytes.len - min_size(bytes.len, CODE_HEAD_SIZE - 1);

	for (size_t from = 0; from < end; from += WINDOW) {
		size_t to = min_size(from + WINDOW, end), first = to;

		for (size_t i = 0; i < COUNT_OF(starts); i++)
			first = find_start(&starts[i], bytes, (struct range){ from, first });
		if (first < to)
			return first;
		if (to % SPILL_STEP == 0)
			spill_release(span_cut(bytes, to - SPILL_STEP, SPILL_STEP));
	}
	return bytes.len;
}

static uint64_t end_of(uint64_t offset, uint64_t len)
{
	return len > UINT64_MAX - offset ? UINT64_MAX : offset + len;
}

/* LLVM's tools put the table of sections last. Without one, the segments tell. */
static uint64_t elf_length(struct span head)
{
	const uint8_t *file = head.data;
	size_t sections = le16(file + offsetof(Elf64_Ehdr, e_shnum));
	uint64_t len =
		end_of(le64(file + offsetof(Elf64_Ehdr, e_shoff)), sections * sizeof(Elf64_Shdr));
	uint64_t at = le64(file + offsetof(Elf64_Ehdr, e_phoff));

	for (size_t left = le16(file + offsetof(Elf64_Ehdr, e_phnum));
	     left && span_holds(head, at, sizeof(Elf64_Phdr)); left--, at += sizeof(Elf64_Phdr))
		if (le32(file + at) == PT_LOAD)
			len = max_size(len,
				       end_of(le64(file + at + offsetof(Elf64_Phdr, p_offset)),
					      le64(file + at + offsetof(Elf64_Phdr, p_filesz))));
	return len;
}

static uint64_t bundle_length(struct span head)
{
	struct cursor c = { .rest = span_from(head, strlen(BUNDLE_MAGIC)) };
	uint64_t len = 0;

	for (uint64_t left = cursor_le(&c, 8); left && !c.overrun; left--) {
		uint64_t offset = cursor_le(&c, 8), size = cursor_le(&c, 8);

		cursor_take(&c, cursor_le(&c, 8));
		len = max_size(len, size ? end_of(offset, size) : head.len - c.rest.len);
	}
	return len;
}

/* Version 1 does not state its length, so this takes more than enough. The excess is reported as a
 * leftover. */
static uint64_t ccob_length(struct span head, uint64_t room)
{
	struct error ignored;
	struct ccob ccob;

	if (!ccob_parse(head, &ccob, &ignored))
		return 0;
	return ccob.total ? ccob.total : min_size(room, ccob.stream.claimed + KIB);
}

uint64_t embedded_length(struct span head, uint64_t room)
{
	uint64_t len = elf_probe(head)    ? elf_length(head)
		       : ccob_probe(head) ? ccob_length(head, room)
					  : bundle_length(head);

	return len > CODE_HEAD_SIZE && len <= room ? len : CODE_HEAD_SIZE;
}

bool embedded_read(struct reading *r, struct span bytes, bool are_decoded)
{
	for (size_t at; (at = embedded_find(bytes)) < bytes.len;) {
		struct span rest = span_from(bytes, at);
		struct code_part member = { .bytes = span_cut(rest, 0,
							      embedded_length(rest, rest.len)),
					    .container = "host data",
					    .number = ++r->embedded_count };

		if (!activity_continue(r->err) ||
		    !(are_decoded ? reading_decoded_member : reading_member)(r, member))
			return false;
		bytes = span_from(rest, member.bytes.len);
	}
	return true;
}
