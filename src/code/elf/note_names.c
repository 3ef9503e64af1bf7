#include "code/elf/note_names.h"

#define NT_AMD_HSA_METADATA 10 /* YAML, of code object version 2 */
#define NT_AMDGPU_METADATA 32  /* MessagePack */
#define PLACE ".note"

enum item_type { ITEM_SCALAR, ITEM_STRING, ITEM_ARRAY, ITEM_MAP };

struct item {
	enum item_type type;
	struct span text; /* of a string */
	uint64_t count;   /* of an array's elements, or a map's pairs */
};

/* MessagePack's tags from 0xc0 to 0xdf: how wide their length is, and what else follows. */
static const struct {
	uint8_t type, length_width, extra;
} long_tags[32] = {
	[0x04] = { .length_width = 1 },
	[0x05] = { .length_width = 2 },
	[0x06] = { .length_width = 4 },
	[0x07] = { .length_width = 1, .extra = 1 },
	[0x08] = { .length_width = 2, .extra = 1 },
	[0x09] = { .length_width = 4, .extra = 1 },
	[0x0a] = { .extra = 4 },
	[0x0b] = { .extra = 8 },
	[0x0c] = { .extra = 1 },
	[0x0d] = { .extra = 2 },
	[0x0e] = { .extra = 4 },
	[0x0f] = { .extra = 8 },
	[0x10] = { .extra = 1 },
	[0x11] = { .extra = 2 },
	[0x12] = { .extra = 4 },
	[0x13] = { .extra = 8 },
	[0x14] = { .extra = 2 },
	[0x15] = { .extra = 3 },
	[0x16] = { .extra = 5 },
	[0x17] = { .extra = 9 },
	[0x18] = { .extra = 17 },
	[0x19] = { .type = ITEM_STRING, .length_width = 1 },
	[0x1a] = { .type = ITEM_STRING, .length_width = 2 },
	[0x1b] = { .type = ITEM_STRING, .length_width = 4 },
	[0x1c] = { .type = ITEM_ARRAY, .length_width = 2 },
	[0x1d] = { .type = ITEM_ARRAY, .length_width = 4 },
	[0x1e] = { .type = ITEM_MAP, .length_width = 2 },
	[0x1f] = { .type = ITEM_MAP, .length_width = 4 },
};

struct document {
	struct cursor rest;
	struct code_names *names;
	struct error *err;
};

static struct item long_item(struct cursor *c, unsigned index)
{
	struct item item = { .type = long_tags[index].type };
	struct span digits = cursor_take(c, long_tags[index].length_width);
	uint64_t length = 0;

	for (size_t i = 0; i < digits.len; i++)
		length = length << 8 | digits.data[i];
	if (item.type == ITEM_ARRAY || item.type == ITEM_MAP)
		item.count = length;
	else if (item.type == ITEM_STRING)
		item.text = cursor_take(c, length);
	else
		cursor_take(c, length + long_tags[index].extra);
	return item;
}

/* Takes a whole scalar or string, but only the head of an array or map. */
static inline struct item next_item(struct cursor *c)
{
	unsigned tag = (unsigned)cursor_le(c, 1);

	if (tag - 0xa0 < 32)
		return (struct item){ .type = ITEM_STRING, .text = cursor_take(c, tag - 0xa0) };
	if (tag - 0x80 < 32)
		return (struct item){ .type = tag < 0x90 ? ITEM_MAP : ITEM_ARRAY,
				      .count = tag & 15 };
	if (tag - 0xc0 < 32)
		return long_item(c, tag - 0xc0);
	return (struct item){ .type = ITEM_SCALAR };
}

static uint64_t items_in(struct item item)
{
	return item.type == ITEM_MAP ? 2 * item.count : item.count;
}

static bool add(struct document *d, struct item item, enum name_use use)
{
	return code_names_add(d->names,
			      (struct code_name){ .text = item.text, .use = use, .place = PLACE },
			      d->err);
}

/* Takes the rest of an item. Strings that the runtime does not read are added as words. */
static bool finish_item(struct document *d, struct item item, bool is_read)
{
	for (uint64_t left = 0;; left--) {
		left += items_in(item);
		if (!is_read && !add(d, item, NAME_WORDS))
			return false;
		if (!left || d->rest.overrun)
			return true;
		item = next_item(&d->rest);
	}
}

/* Takes the rest of a value. */
typedef bool member_reader(struct document *d, struct span key, struct item value);

static bool read_map(struct document *d, struct item map, member_reader *read_member)
{
	if (map.type != ITEM_MAP)
		return fail(d->err, ST_CORRUPT,
			    "the kernel metadata lacks a map where one belongs");
	for (uint64_t left = map.count; left && !d->rest.overrun; left--) {
		struct item key = next_item(&d->rest);

		if (key.count)
			return fail(d->err, ST_CORRUPT,
				    "a key in the kernel metadata is no string");
		if (!read_member(d, key.text, next_item(&d->rest)))
			return false;
	}
	return true;
}

static bool read_argument_member(struct document *d, struct span key, struct item value)
{
	if (span_is(key, ".name") && !add(d, value, NAME_ARGUMENT))
		return false;
	return finish_item(d, value, !span_is(key, ".type_name"));
}

static bool read_kernel_member(struct document *d, struct span key, struct item value)
{
	if (value.type == ITEM_ARRAY && span_is(key, ".args")) {
		for (uint64_t left = value.count; left && !d->rest.overrun; left--)
			if (!read_map(d, next_item(&d->rest), read_argument_member))
				return false;
		return true;
	}
	if (value.type != ITEM_STRING)
		return finish_item(d, value, true);
	if (span_is(key, ".name") || span_is(key, ".symbol"))
		return add(d, value, NAME_KERNEL);
	return span_is(key, ".device_enqueue_symbol") ? add(d, value, NAME_LOCAL) : true;
}

static bool read_kernel(struct document *d)
{
	size_t first = d->names->list.len;
	struct span kernel = { 0 };

	if (!read_map(d, next_item(&d->rest), read_kernel_member))
		return false;
	/* The arguments may come before the name. */
	for (size_t i = first; i < d->names->list.len && !kernel.len; i++)
		if (d->names->list.at[i].use == NAME_KERNEL)
			kernel = d->names->list.at[i].text;
	for (size_t i = first; i < d->names->list.len; i++)
		d->names->list.at[i].kernel = kernel;
	return true;
}

static bool read_top_member(struct document *d, struct span key, struct item value)
{
	if (value.type != ITEM_ARRAY || !span_is(key, "amdhsa.kernels"))
		return finish_item(d, value, span_starts(key, "amd"));
	for (uint64_t left = value.count; left && !d->rest.overrun; left--)
		if (!read_kernel(d))
			return false;
	return true;
}

static bool read_note(const struct elf_note *note, struct code_names *names, struct error *err)
{
	struct document d = { .rest = { .rest = note->content }, .names = names, .err = err };

	if (note->type == NT_AMD_HSA_METADATA && span_is(note->owner, "AMD"))
		return add(&d, (struct item){ .text = note->content }, NAME_FIXED);
	if (note->type != NT_AMDGPU_METADATA || !span_is(note->owner, "AMDGPU"))
		return true;
	if (!read_map(&d, next_item(&d.rest), read_top_member))
		return false;
	if (d.rest.overrun || !span_is_zero(d.rest.rest))
		return fail(err, ST_CORRUPT, "the kernel metadata does not end with its note");
	return true;
}

bool elf_note_names(const struct elf_section *section, struct code_names *names, struct error *err)
{
	struct cursor notes = { .rest = section->bytes };
	struct elf_note note;

	if (section->overlaps)
		return fail(err, ST_CORRUPT, "a note shares bytes with another section");
	while (!span_is_zero(notes.rest))
		if (!elf_next_note(section, &notes, &note, err) || !read_note(&note, names, err))
			return false;
	return true;
}
