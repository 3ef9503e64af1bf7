/* The values that leave, for the page: in what is left of buffers, in arguments, in variables, and
 * in files that are no part of the format. */
#include "base/demangle.h"
#include "base/text.h"
#include "list/code_visit.h"
#include "list/readable.h"
#include "list/views.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#define LINES_MOST 100000 /* in each list */
#define NUMBER_BYTES_PER_LINE 32
#define TEXT_BYTES_PER_LINE KIB
#define SHORTEST_TEXT 4
#define LARGEST_FILE (64 * MIB)
/* Libraries have large tables, which would push the user's own out of the list. */
#define START_OF_VARIABLE 256

struct data_view {
	const struct lister *lister;
	struct censuses lines; /* only one, for one list */
	bool is_cut;
	pthread_mutex_t lock; /* for the two above, while code is read */
	struct error *err;
};

static bool add_line(struct data_view *v, const char *line, struct error *err)
{
	struct census *census = v->lines.at;
	bool is_full = census->rows.len >= LINES_MOST && !table_has(&census->keys, span_of(line));

	v->is_cut |= is_full;
	return is_full || census_add(census, span_of(line), (struct census_row){ 0 }, NULL, err);
}

/* As text where a whole line looks like that, and else as numbers. */
static bool add_bytes(struct data_view *v, const char *label, struct span bytes, struct error *err)
{
	for (size_t at = 0; at < bytes.len;) {
		size_t zeros = span_zeros(span_from(bytes, at));

		if (at + zeros == bytes.len || (v->is_cut && v->lines.at->rows.len >= LINES_MOST))
			break;
		at += zeros - zeros % NUMBER_BYTES_PER_LINE;

		struct span part =
			span_cut(bytes, at, min_size(bytes.len - at, TEXT_BYTES_PER_LINE));
		bool is_text = part.len > sizeof(uint64_t) && look_of(part) == LOOK_TEXT;
		struct line line = { "" };

		line_add(&line, "%.1000s", label);
		if (at)
			line_add(&line, " from byte %zu", at);
		line_add(&line, ":");
		part.len = is_text ? part.len : min_size(part.len, NUMBER_BYTES_PER_LINE);
		if (is_text)
			line_add(&line, " \"%.*s\"", (int)part.len, (const char *)part.data);
		for (size_t i = 0; !is_text && i < part.len; i += value_width(part))
			line_add(&line, " %s", value_label(part, i).text);
		if (!add_line(v, line.text, err))
			return false;
		at += part.len;
	}
	return true;
}

/* A file that is too large to list leaves `bytes` empty. */
static bool load(struct data_view *v, size_t file, struct buf *bytes)
{
	const struct index *index = v->lister->index;
	const struct entry *entry = index_entry(index, file);
	bool is_left_out = entry->size > LARGEST_FILE || v->lines.at->rows.len >= LINES_MOST;

	census_choose_owner(v->lines.at, index_place(index, file).process);
	bytes->len = 0;
	v->is_cut |= is_left_out;
	return is_left_out || tree_load(&index->capture->tree, entry, SIZE_MAX, bytes, v->err);
}

/* Only where the rest has been withheld. Otherwise a buffer's start says as much as a page can. */
static bool find_in_buffers(struct data_view *v)
{
	const struct index *index = v->lister->index;
	struct table wanted = { 0 };
	struct buf bytes = { 0 };
	bool ok = true;

	vec_each(buffer, &v->lister->listing->buffers)
		if (note_leaves_little(&index->note, NOTE_BUFFERS) && buffer->look != LOOK_ZEROS)
			ok = ok && table_insert(&wanted, span_of(buffer->hash), v->err);
	for (size_t i = 0; ok && wanted.keys.len && i < index_file_count(index); i++) {
		struct hash_name name = { "" };
		struct line label = { "" };

		if (index_place(index, i).role == ROLE_STORED)
			name = hash_name(stored_hash(index_entry(index, i)));
		line_add(&label, "buffer %.8s", name.text);
		if (table_has(&wanted, span_of(name.text)))
			ok = load(v, i, &bytes) &&
			     add_bytes(v, label.text, buf_span(&bytes), v->err);
	}
	buf_free(&bytes);
	table_free(&wanted);
	return ok;
}

static bool add_arguments(void *context, const struct listed_event *event)
{
	struct data_view *v = context;
	const char *name = event->kernel ? event->kernel : event->call;

	vec_each(value, &event->values) {
		struct line label = { "" };

		line_add(&label, "%.900s, argument %" PRIu64, name ? name : "a call",
			 value->argument);
		if (!add_bytes(v, label.text, value->bytes, v->err))
			return false;
	}
	return !v->is_cut;
}

static bool find_in_arguments(struct data_view *v)
{
	const struct lister *l = v->lister;
	struct event_view events = event_view_of(l->index, l->request, l->listing);

	v->err->status = ST_OK;
	for (size_t i = 0; i < l->listing->processes.len && !v->is_cut && !v->err->status; i++) {
		census_choose_owner(v->lines.at, (uint32_t)i);
		if (l->listing->processes.at[i].has_log)
			events.source.walk(&events.source, i, add_arguments, v);
	}
	if (events.failure.status)
		*v->err = events.failure;
	return !v->err->status;
}

static bool add_variable(void *context, struct span name, struct span bytes)
{
	const struct file_walk *walk = context;
	struct data_view *v = walk->file->visit->context;
	const struct index *index = v->lister->index;
	struct span start = span_cut(
		bytes, 0, index->note.exists ? bytes.len : min_size(bytes.len, START_OF_VARIABLE));
	struct buf plain = { 0 };
	struct line label = { "" };
	bool ok = demangle(name.len ? name : span_of("no name"), &plain, walk->err);

	line_add(&label, "%.*s (%s)", (int)min_size(plain.len, 900),
		 ok ? (const char *)plain.data : "", label_size(bytes.len).text);
	buf_free(&plain);
	pthread_mutex_lock(&v->lock);
	census_take_owners(v->lines.at, index, walk->file);
	v->is_cut |= !span_is_zero(span_from(bytes, start.len));
	ok = ok && add_bytes(v, label.text, start, walk->err);
	pthread_mutex_unlock(&v->lock);
	return ok;
}

static bool find_in_code_file(const struct code_file *file, struct error *err)
{
	return walk_file(&(struct file_walk){ .file = file, .err = err },
			 (struct code_visitor){ .value = add_variable });
}

static bool find_in_variables(struct data_view *v)
{
	struct code_visit visit = { .request = v->lister->request,
				    .each = find_in_code_file,
				    .context = v };

	return visit_stored_code(v->lister->index, &visit, v->err);
}

static bool add_other_file(struct data_view *v, size_t file, struct buf *bytes)
{
	const struct entry *entry = index_entry(v->lister->index, file);
	struct line line = { "" };

	line_add(&line, "%s (%s)", entry->path, label_size(entry->size).text);
	if (!load(v, file, bytes) || !add_line(v, line.text, v->err) || !text_narrow(bytes, v->err))
		return false;
	for (struct span rest = buf_span(bytes), text;
	     (text = next_readable(&rest, SHORTEST_TEXT)).len;) {
		/* Pieces overlap, so that a search finds a word where two of them meet. */
		for (size_t at = 0; at < text.len; at += 2 * TEXT_BYTES_PER_LINE) {
			snprintf(line.text, sizeof line.text, "%.1000s: %.*s", entry->path,
				 (int)min_size(text.len - at, 3 * TEXT_BYTES_PER_LINE),
				 (const char *)text.data + at);
			if (!add_line(v, line.text, v->err))
				return false;
		}
	}
	return true;
}

static bool find_in_other_files(struct data_view *v)
{
	const struct index *index = v->lister->index;
	struct buf bytes = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < index_file_count(index); i++) {
		enum role role = index_place(index, i).role;

		if (index_entry(index, i)->type == ENTRY_FILE &&
		    (role == ROLE_FOREIGN || role == ROLE_LEFTOVER ||
		     (role == ROLE_NOTE && !index->note.exists)))
			ok = add_other_file(v, i, &bytes);
	}
	buf_free(&bytes);
	return ok;
}

static int by_text(const void *a, const void *b)
{
	return strverscmp(((const struct listed_string *)a)->text,
			  ((const struct listed_string *)b)->text);
}

static bool make_rows(const struct data_view *v, struct listed_data *data)
{
	const struct census *census = v->lines.at;
	struct listing *listing = v->lister->listing;

	data->is_cut = v->is_cut;
	for (size_t i = 0; i < census->rows.len; i++) {
		struct listed_string row = { .text = safe_copy(&listing->text,
							       census->keys.keys.at[i], v->err) };

		if (!row.text || !(row.ranks = census_ranks(census, i, listing, v->err)) ||
		    !vec_push(&data->lines, v->err, row))
			return false;
	}
	return true;
}

bool list_data(const struct lister *l, struct error *err)
{
	static bool (*const find[DATA_PLACE_COUNT])(struct data_view *) = {
		[DATA_IN_BUFFERS] = find_in_buffers,
		[DATA_IN_ARGUMENTS] = find_in_arguments,
		[DATA_IN_VARIABLES] = find_in_variables,
		[DATA_IN_OTHER_FILES] = find_in_other_files,
	};
	bool ok = true;

	for (enum data_place place = 0; ok && place < DATA_PLACE_COUNT; place++) {
		struct data_view v = { .lister = l, .lock = PTHREAD_MUTEX_INITIALIZER, .err = err };

		ok = censuses_start(&v.lines, 1, l->listing->processes.len, err) &&
		     find[place](&v) && make_rows(&v, &l->listing->data[place]);
		censuses_free(&v.lines);
	}
	/* Threads have found these in any order. */
	vec_sort(&l->listing->data[DATA_IN_VARIABLES].lines, by_text);
	return ok;
}
