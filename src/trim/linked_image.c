#include "trim/linked_image.h"

#include "code/elf/stored_origin.h"
#include "code/elf/target.h"

static bool read_notes(struct linked_image *image, const struct elf_section *section,
		       struct error *err)
{
	struct kernel_metadata metadata = { 0 };
	size_t number = (size_t)(section - image->elf.sections.at);
	struct elf_note note;
	bool ok = true;

	for (struct cursor rest = { .rest = section->bytes }; ok && !span_is_zero(rest.rest);) {
		ok = elf_next_note(section, &rest, &note, err);
		if (!ok || !(elf_note_is_metadata(&note) || elf_note_is_origin(&note)))
			continue;
		if ((image->notes && image->notes != number) || section->align > NOTE_ALIGN ||
		    section->bytes.len % NOTE_ALIGN)
			ok = fail(err, ST_CORRUPT, "the metadata is scattered, or oddly aligned");
		image->notes = number;
		image->has_origin_note |= elf_note_is_origin(&note);
		if (elf_note_is_origin(&note))
			continue;
		ok = ok && kernel_metadata_parse(note.content, &metadata, err);
		vec_each(entry, &metadata.entries)
			ok = ok && vec_push(&image->entries, err, *entry);
	}
	kernel_metadata_free(&metadata);
	return ok;
}

/* The runtime loads an image by itself only from a file or a bundle. */
static bool is_linked(const struct code_part *part)
{
	for (const struct code_part *outer = part->parent; outer; outer = outer->parent)
		if (outer->format != CODE_BUNDLES)
			return false;
	return part->format == CODE_ELF && part->bytes.len >= sizeof(Elf64_Ehdr) &&
	       elf_is_for_gpu(part->bytes) &&
	       le16(part->bytes.data + offsetof(Elf64_Ehdr, e_type)) == ET_DYN;
}

static bool read_tables(struct linked_image *image, enum generation generation, struct error *err)
{
	if (!image->elf.sections.len)
		return fail(err, ST_CORRUPT, "the ELF file has no section table");
	vec_each(s, &image->elf.sections)
		if (s->type == SHT_NOTE && !read_notes(image, s, err))
			return false;
	return pieces_cut(&image->elf, generation, &image->pieces, err);
}

bool linked_image_read(const struct code_part *part, const struct limits *limits,
		       struct linked_image *image_ret, struct error *err)
{
	enum generation generation = generation_of(span_of(elf_target_of(part->bytes).text));

	*image_ret = (struct linked_image){ 0 };
	if (!is_linked(part))
		image_ret->doubt = part->format == CODE_UNKNOWN ? DOUBT_TABLES : DOUBT_NOT_LINKED;
	else if (generation == GENERATION_UNKNOWN)
		image_ret->doubt = DOUBT_GENERATION;
	else if (!elf_parse(part->bytes, limits, &image_ret->elf, err) ||
		 !read_tables(image_ret, generation, err)) {
		image_ret->doubt = DOUBT_TABLES;
		return err->status == ST_CORRUPT;
	}
	return true;
}

void linked_image_free(struct linked_image *image)
{
	free(image->entries.at);
	pieces_free(&image->pieces);
	elf_free(&image->elf);
}
