/* The program's data. A buffer is called zeros only after all of it has been read. Every other look
 * is judged from a sample, which starts where the leading zeros end. */
#include "base/activity.h"
#include "base/workers.h"
#include "capture/record.h"
#include "list/code_visit.h"
#include "list/views.h"

#include <stdio.h>

#define SAMPLE_SIZE (4 * KIB)

struct sampled {
	bool is_code; /* it holds GPU code, and no record uses it as data */
	bool is_buffer;
	enum look look;
	struct digest digest; /* of the sample: files of one name may differ in content */
	const char *preview;
	size_t rows[DIRECTION_COUNT]; /* in the listing, before that is sorted */
};

struct buffer_view {
	const struct lister *lister;
	struct sampled *files;
	struct censuses buffers;
};

static const use_set uses_of[DIRECTION_COUNT] = {
	[DIRECTION_UPLOAD] = USE_BIT(USE_UPLOAD),
	[DIRECTION_SNAPSHOT] = USE_BIT(USE_SNAPSHOT),
	[DIRECTION_DOWNLOAD] = USE_BIT(USE_EXPECTED),
	[DIRECTION_UNKNOWN] = USE_BIT(USE_UNKNOWN) | USE_BIT(USE_IN_TAIL),
};

static bool is_named_as_data(const struct index *index, size_t file)
{
	return index->files[file].uses & USES_OF_DATA;
}

static bool is_of_unknown_use(const void *context, const struct entry *entry)
{
	const struct index *index = ((const struct buffer_view *)context)->lister->index;
	size_t file = index_file(index, entry);

	return index_place(index, file).role == ROLE_STORED && !is_named_as_code(index, file) &&
	       !is_named_as_data(index, file);
}

static bool note_image(const struct code_file *file, const struct walked_image *walked,
		       struct error *err)
{
	const struct buffer_view *s = file->visit->context;

	(void)err;
	for (const struct queued_code *q = file->turn->first; q; q = q->next_equal)
		s->files[q->file].is_code |= walked->image.for_gpu;
	return true;
}

/* A blob is code only if a GPU image in it parses. Otherwise it counts as a buffer, or no view
 * would show it. */
static bool recognise_code(const struct code_file *file, struct error *err)
{
	return walk_images(file, false, note_image, err);
}

/* Leaves in *sample_ret the first bytes that are not all zeros, or none. */
static bool take_sample(const struct reader *reader, struct buf *chunk, struct span *sample_ret,
			struct error *err)
{
	*sample_ret = (struct span){ 0 };
	for (uint64_t at = 0; at < reader->size;) {
		if (!buf_reset(chunk, min_size(reader->size - at, at ? IO_CHUNK : SAMPLE_SIZE),
			       err) ||
		    !reader_read(reader, at, buf_mut(chunk), err))
			return false;

		size_t zeros = span_zeros(buf_span(chunk));
		if (zeros < chunk->len) {
			struct span rest = span_from(buf_span(chunk), zeros - zeros % 8);

			*sample_ret = span_cut(rest, 0, min_size(rest.len, SAMPLE_SIZE));
			return true;
		}
		at += chunk->len;
	}
	return true;
}

static bool describe(const struct buffer_view *s, struct task task, struct span sample,
		     struct error *err)
{
	struct sampled *file = &s->files[task.index];

	file->look = sample.len ? look_of(sample) : LOOK_ZEROS;
	file->digest = digest_of(sample);
	if (!sample.len || !s->lister->request->policy->rules.want_values)
		return true;
	file->preview = preview_of(sample, file->look, thread_text(s->lister, task.worker), err);
	return file->preview != NULL;
}

static bool sample_file(struct task task, struct error *err)
{
	const struct buffer_view *s = task.context;
	const struct index *index = s->lister->index;
	struct buf chunk = { 0 };
	struct reader reader;
	struct span sample;

	if (index_place(index, task.index).role != ROLE_STORED || s->files[task.index].is_code)
		return true;
	if (is_named_as_code(index, task.index) && !is_named_as_data(index, task.index))
		return true;
	s->files[task.index].is_buffer = true;

	bool ok =
		reader_open(&index->capture->tree, index_entry(index, task.index), &reader, err) &&
		reader_close(&reader, take_sample(&reader, &chunk, &sample, err), err) &&
		describe(s, task, sample, err);
	buf_free(&chunk);
	return ok;
}

static bool add_buffer(struct buffer_view *s, size_t file, enum direction direction,
		       struct error *err)
{
	struct listing *listing = s->lister->listing;
	const struct entry *entry = index_entry(s->lister->index, file);
	const struct sampled *sampled = &s->files[file];
	struct hash_name name = hash_name(stored_hash(entry));
	struct listed_buffer row = { .direction = direction,
				     .look = sampled->look,
				     .size = entry->size,
				     .preview = sampled->preview };
	char key[128];
	size_t number;

	snprintf(key, sizeof key, "%s %s %zu %d", name.text, digest_text(sampled->digest).text,
		 (size_t)entry->size, direction);
	census_choose_owner(s->buffers.at, index_place(s->lister->index, file).process);
	if (!census_add(s->buffers.at, span_of(key), (struct census_row){ 0 }, &number, err))
		return false;
	s->files[file].rows[direction] = number;
	if (number < listing->buffers.len)
		return true;
	row.hash = arena_copy(&listing->text, span_of(name.text), err);
	return row.hash && vec_push(&listing->buffers, err, row);
}

struct event_search {
	const struct buffer_view *view;
	const struct log_index *log;
};

static bool note_event(void *context, const struct record *record, struct error *err)
{
	const struct event_search *search = context;
	struct listing *listing = search->view->lister->listing;

	if (!record_stays(search->log, record->bytes, record->offset))
		return true;
	vec_each(field, &record->fields) {
		size_t file = field->type == FIELD_DATA
				      ? field_target(&search->log->events, record, field)
				      : NO_FILE;

		for (enum direction d = 0;
		     file != NO_FILE && search->view->files[file].is_buffer && d < DIRECTION_COUNT;
		     d++)
			if (uses_of[d] & USE_BIT(field->use) &&
			    !ranges_add(
				    &listing->buffers.at[search->view->files[file].rows[d]].events,
				    record_sequence(record->bytes), 1, err))
				return false;
	}
	return true;
}

static bool find_events(const struct buffer_view *s, struct error *err)
{
	const struct index *index = s->lister->index;

	for (size_t i = 0; s->lister->listing->buffers.len && i < index->capture->processes.len;
	     i++) {
		struct event_search search = { .view = s, .log = &index->processes[i].log };
		struct record_visitor visitor = { .each = note_event,
						  .context = &search,
						  .omits_arguments = true };

		if (!log_decode(&search.log->events, visitor, err))
			return false;
	}
	vec_each(buffer, &s->lister->listing->buffers)
		ranges_join(&buffer->events);
	return true;
}

static int by_direction_and_size(const void *first, const void *second)
{
	const struct listed_buffer *a = first, *b = second;
	int order = order_of(a->direction, b->direction);

	order = order ? order : order_of(b->size, a->size);
	order = order ? order : strcmp(a->hash, b->hash);
	return order ? order : order_of(a->ranks->number, b->ranks->number);
}

static bool make_rows(struct buffer_view *s, struct error *err)
{
	const struct index *index = s->lister->index;
	struct listing *listing = s->lister->listing;

	for (size_t i = 0; i < index_file_count(index); i++) {
		use_set uses = index->files[i].uses;

		for (enum direction d = 0; s->files[i].is_buffer && d < DIRECTION_COUNT; d++) {
			bool goes_that_way = d == DIRECTION_NONE ? !uses : uses & uses_of[d];

			if (goes_that_way && !add_buffer(s, i, d, err))
				return false;
		}
	}
	for (size_t i = 0; i < listing->buffers.len; i++)
		if (!(listing->buffers.at[i].ranks = census_ranks(s->buffers.at, i, listing, err)))
			return false;
	if (!find_events(s, err))
		return false;
	vec_sort(&listing->buffers, by_direction_and_size);
	return true;
}

bool list_buffers(const struct lister *l, struct error *err)
{
	unsigned threads = l->request->resources.threads;
	size_t files = index_file_count(l->index);
	struct buffer_view s = { .lister = l };
	struct code_visit visit = { .request = l->request,
				    .each = recognise_code,
				    .wants = is_of_unknown_use,
				    .context = &s };
	bool ok = (s.files = alloc_array(files, sizeof *s.files, err)) &&
		  censuses_start(&s.buffers, 1, l->listing->processes.len, err) &&
		  visit_stored_code(l->index, &visit, err);

	activity_begin("reading buffers", 0);
	ok = ok && workers_run(threads, files, sample_file, NULL, &s, err) && make_rows(&s, err);
	censuses_free(&s.buffers);
	free(s.files);
	return ok;
}
