#include "code/elf/note_names.h"

#include "code/elf/msgpack.h"

#define NT_AMD_HSA_METADATA 10 /* YAML, of code object version 2 */
#define PLACE ".note"

struct document {
	struct cursor rest;
	struct code_names *names;
	struct error *err;
};

static bool add(struct document *d, struct msgpack_item item, enum name_use use)
{
	return code_names_add(d->names,
			      (struct code_name){ .text = item.text, .use = use, .place = PLACE },
			      d->err);
}

/* Takes the rest of an item. Strings that the runtime does not read are added as words. */
static bool finish_item(struct document *d, struct msgpack_item item, bool is_read)
{
	for (uint64_t left = 0;; left--) {
		left += msgpack_items(item);
		if (!is_read && !add(d, item, NAME_WORDS))
			return false;
		if (!left || d->rest.overrun)
			return true;
		item = msgpack_next(&d->rest);
	}
}

/* Takes the rest of a value. */
typedef bool member_reader(struct document *d, struct span key, struct msgpack_item value);

static bool read_map(struct document *d, struct msgpack_item map, member_reader *read_member)
{
	if (map.type != MSGPACK_MAP)
		return fail(d->err, ST_CORRUPT,
			    "the kernel metadata lacks a map where one belongs");
	for (uint64_t left = map.count; left && !d->rest.overrun; left--) {
		struct msgpack_item key = msgpack_next(&d->rest);

		if (key.count)
			return fail(d->err, ST_CORRUPT,
				    "a key in the kernel metadata is no string");
		if (!read_member(d, key.text, msgpack_next(&d->rest)))
			return false;
	}
	return true;
}

static bool read_argument_member(struct document *d, struct span key, struct msgpack_item value)
{
	if (span_is(key, ".name") && !add(d, value, NAME_ARGUMENT))
		return false;
	if (span_is(key, ".type_name") && !add(d, value, NAME_ARGUMENT_TYPE))
		return false;
	return finish_item(d, value, true);
}

static bool read_kernel_member(struct document *d, struct span key, struct msgpack_item value)
{
	if (value.type == MSGPACK_ARRAY && span_is(key, ".args")) {
		for (uint64_t left = value.count; left && !d->rest.overrun; left--)
			if (!read_map(d, msgpack_next(&d->rest), read_argument_member))
				return false;
		return true;
	}
	if (value.type != MSGPACK_STRING)
		return finish_item(d, value, true);
	if (span_is(key, ".name") || span_is(key, ".symbol"))
		return add(d, value, NAME_KERNEL);
	return span_is(key, ".device_enqueue_symbol") ? add(d, value, NAME_LOCAL) : true;
}

static bool read_kernel(struct document *d)
{
	size_t first = d->names->list.len;
	struct span kernel = { 0 };

	if (!read_map(d, msgpack_next(&d->rest), read_kernel_member))
		return false;
	/* The arguments may come before the name. */
	for (size_t i = first; i < d->names->list.len && !kernel.len; i++)
		if (d->names->list.at[i].use == NAME_KERNEL)
			kernel = d->names->list.at[i].text;
	for (size_t i = first; i < d->names->list.len; i++)
		d->names->list.at[i].kernel = kernel;
	return true;
}

static bool read_top_member(struct document *d, struct span key, struct msgpack_item value)
{
	if (value.type != MSGPACK_ARRAY || !span_is(key, "amdhsa.kernels"))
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
		return add(&d, (struct msgpack_item){ .text = note->content }, NAME_FIXED);
	if (!elf_note_is_metadata(note))
		return true;
	if (!read_map(&d, msgpack_next(&d.rest), read_top_member))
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
