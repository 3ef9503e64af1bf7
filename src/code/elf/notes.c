#include "code/elf/notes.h"

#include "base/text.h"

#define NT_AMDGPU_METADATA_V3 32
#define BUILD_ID_SHOWN 64

/* Keys with their MessagePack length byte. The document is a tenth of a real library's bytes, and
 * searching it for these two is several times faster than decoding it. */
#define PRINTF_KEY "\255amdhsa.printf"
#define TARGET_KEY "\255amdhsa.target"

struct notes {
	struct inspection *ins;
	const struct region *whole;
	size_t done; /* bytes of the section inspected so far */
};

static size_t big_endian(struct span bytes)
{
	size_t value = 0;

	for (size_t i = 0; i < bytes.len; i++)
		value = value << 8 | bytes.data[i];
	return value;
}

static struct span msgpack_string(struct cursor *c)
{
	uint64_t tag = cursor_le(c, 1);

	if (tag - 0xa0 < 32)
		return cursor_take(c, tag - 0xa0);
	if (tag - 0xd9 < 3)
		return cursor_take(c, big_endian(cursor_take(c, (size_t)1 << (tag - 0xd9))));
	return cursor_take(c, SIZE_MAX);
}

static size_t msgpack_array(struct cursor *c)
{
	uint64_t tag = cursor_le(c, 1);

	if (tag - 0x90 < 16)
		return tag - 0x90;
	return big_endian(cursor_take(c, tag - 0xdc < 2 ? (size_t)2 << (tag - 0xdc) : SIZE_MAX));
}

static struct cursor after_key(struct span document, const char *key)
{
	struct cursor c = { span_from(document, span_find(document, span_of(key))) };

	cursor_take(&c, strlen(key));
	return c;
}

static struct region part_of(const struct notes *n, struct span bytes)
{
	struct region part = *n->whole;

	part.offset += bytes.data - part.bytes.data;
	part.bytes = bytes;
	return part;
}

/* Inspects what lies before `next` as bytes that must stay, and steps past `next`. */
static bool skip_to(struct notes *n, struct span next, bool is_metadata)
{
	size_t at = next.data - n->whole->bytes.data;
	struct region before = part_of(n, span_cut(n->whole->bytes, n->done, at - n->done));

	before.fixed = is_metadata ? "it is in the kernel names and metadata that the loader reads"
				   : "it is in a note that the loader reads";
	before.no_compiler_strings = is_metadata;
	n->done = at + next.len;
	return region_inspect(n->ins, &before);
}

/* An entry is "id:count:size:...:format", or "0:0:hash,format" for buffered printf. */
static struct span printf_format(struct span entry)
{
	size_t start = 0;

	if (span_starts(entry, "0:0:") && span_has(entry, ","))
		return span_from(entry, span_find_byte(entry, ',') + 1);
	for (size_t i = 0; i < entry.len && is_one_of(entry.data[i], "0123456789:"); i++)
		if (entry.data[i] == ':')
			start = i + 1;
	return span_from(entry, start);
}

static bool inspect_metadata(struct notes *n, struct span document)
{
	struct cursor c = after_key(document, PRINTF_KEY);

	for (size_t left = msgpack_array(&c); left && !c.overrun; left--) {
		struct region format = part_of(n, printf_format(msgpack_string(&c)));

		if (!c.overrun &&
		    !(skip_to(n, format.bytes, true) && region_inspect(n->ins, &format)))
			return false;
	}
	if (n->ins->rules->want_targets) {
		c = after_key(document, TARGET_KEY);

		struct span target = msgpack_string(&c);
		target = span_from(target,
				   min_size(span_find(target, span_of("--")) + 2, target.len));
		if (target.len &&
		    !(inspection_image(n->ins)->target = inspection_label(n->ins, target)))
			return false;
	}
	return skip_to(n, span_from(document, document.len), true);
}

static bool inspect_build_id(struct notes *n, struct span id)
{
	struct region region = part_of(n, id);
	char text[2 * BUILD_ID_SHOWN + 1];

	if (span_is_zero(id))
		return true;
	hex_encode(span_cut(id, 0, min_size(id.len, BUILD_ID_SHOWN)), text);

	struct sighting seen = { KIND_BUILD_ID, region.fixed ? REMEDY_NONE : REMEDY_SAFE,
				 region.offset, id.len,
				 span_of(text), region.fixed };
	region.looked_up = "it is in the build ID";
	return (inspection_image(n->ins)->build_id =
			arena_copy(&n->ins->found->text, seen.value, n->ins->err)) &&
	       skip_to(n, id, false) && region_strip(n->ins, &region, seen, 0, NULL);
}

bool elf_notes_inspect(struct inspection *ins, const struct elf_section *section,
		       const struct region *whole)
{
	struct notes n = { ins, whole };
	struct cursor rest = { section->bytes };
	struct elf_note note;
	bool ok = true;

	while (ok && !span_is_zero(span_cut(rest.rest, 0, min_size(rest.rest.len, 12)))) {
		if (!elf_next_note(section, &rest, &note, ins->err))
			ok = inspection_unreadable(ins, whole->offset, whole->bytes.len);
		else if (elf_note_is_build_id(&note))
			ok = inspect_build_id(&n, note.content);
		else if (note.type == NT_AMDGPU_METADATA_V3 && span_is(note.owner, "AMDGPU"))
			ok = skip_to(&n, span_cut(note.content, 0, 0), false) &&
			     inspect_metadata(&n, note.content);
	}
	return ok && skip_to(&n, span_from(whole->bytes, whole->bytes.len), false);
}
