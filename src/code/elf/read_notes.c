#include "code/elf/read_notes.h"

#include "base/text.h"
#include "code/elf/msgpack.h"
#include "code/elf/sections.h"

/* Keys with their MessagePack length byte. The document is a tenth of a real library's bytes, and
 * searching it for these two is several times faster than decoding it. */
#define PRINTF_KEY "\255amdhsa.printf"
#define TARGET_KEY "\255amdhsa.target"
/* LLVM sorts the keys, which puts the target this near the end. */
#define TARGET_REACH 256

struct note_reader {
	struct reading *reading;
	struct region whole;
	size_t done; /* bytes of the section yielded so far */
	bool prints;
};

static struct cursor after_key(struct span document, const char *key)
{
	struct cursor c = { .rest = span_from(document, span_find(document, span_of(key))) };

	cursor_take(&c, strlen(key));
	return c;
}

static bool name_at(void *context, size_t at, struct span *name_ret)
{
	*name_ret = elf_name_around(*(const struct span *)context, at);
	return true;
}

/* Yields what lies before `next` as bytes that must stay, and steps past `next`. */
static bool skip_to(struct note_reader *n, struct span next, bool is_metadata)
{
	size_t at = next.data - n->whole.bytes.data;
	struct region before =
		region_part(&n->whole, span_cut(n->whole.bytes, n->done, at - n->done));
	struct region_map map = { .symbol = name_at, .context = &before.bytes };

	before.fixed = is_metadata ? "it is in the kernel names and metadata that the loader reads"
				   : "it is in a note that the loader reads";
	before.names_only = is_metadata;
	before.map = is_metadata ? &map : NULL;
	n->done = at + next.len;
	return reading_region(n->reading, &before);
}

/* An entry is "id:count:size:...:format", or "0:0:MD5,format" for HIP's buffered printf. */
static struct region printf_format(const struct note_reader *n, struct span entry)
{
	bool hashed = span_starts(entry, "0:0:") && span_has(entry, ",");
	size_t start = hashed ? span_find_byte(entry, ',') + 1 : 0;

	for (size_t i = 0; !hashed && i < entry.len && is_one_of(entry.data[i], "0123456789:"); i++)
		if (entry.data[i] == ':')
			start = i + 1;

	struct region format = region_part(&n->whole, span_from(entry, start));
	format.role = REGION_TEXT;
	format.hashed = hashed;
	return format;
}

static bool read_formats(struct note_reader *n, struct span document)
{
	struct cursor c = after_key(document, PRINTF_KEY);

	for (uint64_t left = msgpack_next(&c).count; left; left--) {
		struct msgpack_item entry = msgpack_next(&c);

		if (c.overrun || entry.type != MSGPACK_STRING)
			break;

		struct region format = printf_format(n, entry.text);
		n->prints = true;
		if (!skip_to(n, format.bytes, true) || !reading_region(n->reading, &format))
			return false;
	}
	return true;
}

/* The processor of "amdgcn-amd-amdhsa--gfx942" or "amdgcn-amd-amdhsa-unknown-gfx942". */
static struct span target_of(struct span document)
{
	struct cursor c =
		after_key(span_from(document, document.len - min_size(document.len, TARGET_REACH)),
			  TARGET_KEY);

	if (c.overrun)
		c = after_key(document, TARGET_KEY);

	struct span target = msgpack_next(&c).text;
	return span_from(target, min_size(span_find(target, span_of("-gfx")) + 1, target.len));
}

static bool read_metadata(struct note_reader *n, struct span document)
{
	struct span target = target_of(document);

	if (target.len)
		n->reading->part.facts.target = target;
	if (!reading_wants_regions(n->reading))
		return true;
	return skip_to(n, span_cut(document, 0, 0), false) && read_formats(n, document) &&
	       skip_to(n, span_from(document, document.len), true);
}

static bool read_build_id(struct note_reader *n, struct span id)
{
	struct region region = region_part(&n->whole, id);

	if (span_is_zero(id))
		return true;
	n->reading->part.facts.build_id = id;
	region.role = REGION_BUILD_INFO;
	region.kind = KIND_BUILD_ID;
	region.loaded = false; /* debuggers and profilers read it, and no kernel does */
	region.looked_up = "it is in the build ID";
	return skip_to(n, id, false) && reading_region(n->reading, &region);
}

bool elf_read_notes(struct reading *r, const struct elf *elf, const struct elf_section *section,
		    bool *prints_ret)
{
	struct note_reader n = { .reading = r, .whole = elf_section_region(elf, section) };
	struct elf_note note;
	bool ok = true;

	for (struct cursor rest = { .rest = section->bytes }; ok && !span_is_zero(rest.rest);) {
		if (!elf_next_note(section, &rest, &note, r->err)) {
			struct region unread =
				region_part(&n.whole, span_from(section->bytes, n.done));

			return reading_unreadable(r, &unread);
		}
		if (elf_note_is_build_id(&note))
			ok = read_build_id(&n, note.content);
		else if (elf_note_is_metadata(&note))
			ok = read_metadata(&n, note.content);
	}
	*prints_ret |= n.prints;
	return ok && skip_to(&n, span_from(section->bytes, section->bytes.len), false);
}
