#include "code/elf/fewer_notes.h"

#include "code/elf/kernel_metadata.h"

#define CONTENT_SIZE_AT 4

struct note_writer {
	const struct ranges *gone;
	struct span image;
	struct kernel_metadata metadata;
	struct buf notes;
	struct buf spare; /* the first note that has lost all its entries */
	bool has_metadata;
	struct error *err;
};

static bool entry_goes(const struct note_writer *w, const struct metadata_entry *entry)
{
	size_t at = (size_t)(entry->bytes.data - w->image.data);

	return ranges_overlap(w->gone, (struct range){ at, at + 1 });
}

static bool copy_until(struct buf *out, const uint8_t **done, const uint8_t *end, struct error *err)
{
	struct span bytes = { *done, (size_t)(end - *done) };

	*done = end;
	return buf_append(out, bytes, err);
}

/* The count keeps its width. A head of one byte has it in its lower half. */
static void put_count(struct mut_span head, size_t count)
{
	if (head.len == 1)
		head.data[0] = (uint8_t)((head.data[0] & 0xf0) | count);
	for (size_t i = head.len - 1; i; i--, count >>= 8)
		head.data[i] = (uint8_t)count;
}

/* Appends the note, which starts at `start`, and counts the entries that stay. */
static bool write_metadata(struct note_writer *w, const uint8_t *start, struct span document,
			   size_t *staying_ret)
{
	static const uint8_t zeros[NOTE_ALIGN];
	struct buf *out = &w->notes;
	size_t note_at = out->len, document_at = note_at + (size_t)(document.data - start);
	const uint8_t *done = start;

	*staying_ret = 0;
	if (!kernel_metadata_parse(document, &w->metadata, w->err))
		return false;
	vec_each(list, &w->metadata.lists) {
		size_t count = 0;

		if (!copy_until(out, &done, list->head.data + list->head.len, w->err))
			return false;

		size_t head_at = out->len - list->head.len;
		for (size_t i = list->entries.from; i < list->entries.to; i++) {
			const struct metadata_entry *entry = &w->metadata.entries.at[i];

			count += !entry_goes(w, entry);
			if (!entry_goes(w, entry) && !buf_append(out, entry->bytes, w->err))
				return false;
			done += entry->bytes.len;
		}
		put_count(mut_cut(buf_mut(out), head_at, list->head.len), count);
		*staying_ret += count;
	}
	if (!copy_until(out, &done, document.data + w->metadata.len, w->err))
		return false;
	put_le(out->data + note_at + CONTENT_SIZE_AT, 4, out->len - document_at);
	return buf_append(out, (struct span){ zeros, align_up(out->len, NOTE_ALIGN) - out->len },
			  w->err);
}

/* Tensile has a note for each kernel, which goes with it. */
static bool write_note(struct note_writer *w, const struct elf_note *note)
{
	size_t note_at = w->notes.len, staying;

	if (!elf_note_is_metadata(note))
		return elf_note_is_origin(note) || buf_append(&w->notes, note->whole, w->err);
	if (!write_metadata(w, note->whole.data, note->content, &staying))
		return false;
	if (staying || !w->metadata.entries.len) {
		w->has_metadata = true;
		return true;
	}

	struct span emptied = span_from(buf_span(&w->notes), note_at);
	w->notes.len = note_at;
	return w->spare.len || buf_append(&w->spare, emptied, w->err);
}

/* The runtime wants metadata even of an image with no kernels. */
static bool write_notes(struct note_writer *w, const struct elf_section *section,
			const struct origin *origin, struct mut_span image)
{
	struct mut_span place = mut_range(image, section->claimed);
	struct elf_note note;

	for (struct cursor rest = { .rest = section->bytes }; !span_is_zero(rest.rest);)
		if (!elf_next_note(section, &rest, &note, w->err) || !write_note(w, &note))
			return false;
	if (!w->has_metadata && !buf_append(&w->notes, buf_span(&w->spare), w->err))
		return false;
	if (w->notes.len + ORIGIN_NOTE_SIZE > place.len)
		return fail(w->err, ST_CORRUPT, "the notes have no room for the image's origin");
	mut_put(place, buf_span(&w->notes));
	origin_put_note(origin, mut_from(place, w->notes.len));
	return true;
}

bool notes_leave_out(const struct elf_section *section, const struct ranges *gone,
		     const struct origin *origin, struct mut_span image, struct error *err)
{
	struct note_writer w = { .gone = gone, .image = mut_view(image), .err = err };
	bool ok = write_notes(&w, section, origin, image);

	kernel_metadata_free(&w.metadata);
	buf_free(&w.notes);
	buf_free(&w.spare);
	return ok;
}
