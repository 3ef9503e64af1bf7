/* The readable text in code, records, manifests and notices. */
#include "base/activity.h"
#include "base/text.h"
#include "base/workers.h"
#include "capture/record.h"
#include "code/region.h"
#include "list/code_files.h"
#include "list/readable.h"
#include "list/views.h"

#include <limits.h>
#include <stdatomic.h>

/* How many bytes make a text. A pointer in an argument spells up to four by chance. */
#define LEAST_IN_NAMES 2
#define LEAST_IN_DATA 4
#define LEAST_IN_ARGUMENTS 5
#define LEAST_IN_NUMBERS 8

#define WORTH_REMEMBERING (4 * KIB)
#define TAIL_OVERLAP 256
#define PLACE_BITS 36 /* of an order, for the count within a file */
#define PIECE_BITS 30 /* of those, for the count within a piece of a log */

struct string_search {
	const struct lister *lister;
	struct censuses texts;
	atomic_bool *excepted; /* beside the merged keys; NULL until --except is read */
};

/* One thread's pass over one file, or over one piece of a log. */
struct scan {
	struct file_walk walk;
	struct string_search *search;
	struct census *census;
	struct census_row row; /* for the next text */
	bool unreadable;
	struct table seen; /* digests of large regions, which a bundle's targets have in common */
	const struct events *events;
	struct record record;
};

static struct scan scan_of(struct string_search *search, unsigned worker, size_t file,
			   enum text_source source, struct error *err)
{
	return (struct scan){ .search = search,
			      .census = &search->texts.at[worker],
			      .row = { .first = (uint64_t)file << PLACE_BITS, .flags = source },
			      .walk.err = err };
}

static void hide(const struct string_search *search, struct span text)
{
	size_t number = table_find(&search->texts.at->keys, text);

	if (number != NOT_IN_TABLE)
		search->excepted[number] = true;
}

/* What a scrub makes of a path is no more private than the path. */
static void hide_masked(const struct string_search *search, struct span text)
{
	uint8_t masked[PATH_MAX];
	size_t folders = span_parent(text).len;

	if (!folders || text.len > sizeof masked)
		return;
	memcpy(masked, text.data, text.len);
	memset(masked, 'x', folders);
	hide(search, (struct span){ .data = masked, .len = text.len });
}

static bool note_text(struct scan *s, struct span text)
{
	s->row.first++;
	if (!s->search->excepted)
		return census_add(s->census, text, s->row, NULL, s->walk.err);
	hide(s->search, text);
	hide_masked(s->search, text);
	return true;
}

static bool scan_bytes(struct scan *s, struct span bytes, size_t least)
{
	for (struct span text; (text = next_readable(&bytes, least)).len;)
		if (!activity_continue(s->walk.err) || !note_text(s, text))
			return false;
	return true;
}

static size_t least_in(const struct region *region)
{
	const char *section = region->section.public_name;
	bool is_debug_table =
		region->role == REGION_BUILD_INFO && region->kind == KIND_DEBUG_INFO && section &&
		strstr(section, "debug") && !span_ends(span_of(region->section.name), "_str");

	if (region->role == REGION_INSTRUCTIONS || is_debug_table)
		return LONG_TEXT;
	return region->role == REGION_TEXT || region->names_only ? LEAST_IN_NAMES : LEAST_IN_DATA;
}

static bool scan_region(void *context, const struct region *region)
{
	struct scan *s = context;
	size_t least = least_in(region), known = s->seen.keys.len, number = known;

	if (region->role == REGION_UNREADABLE && s->walk.file->may_be_data)
		return true;
	s->unreadable |= region->role == REGION_UNREADABLE;
	if (least < LONG_TEXT && region->bytes.len >= WORTH_REMEMBERING) {
		struct digest digest = digest_of(region->bytes);

		if (!table_add(&s->seen, digest_span(&digest), &number, s->walk.err))
			return false;
	}
	return number < known ? true : scan_bytes(s, region->bytes, least);
}

static bool scan_id(void *context, const struct code_part *part)
{
	return scan_bytes(context, part->id, LEAST_IN_NAMES);
}

static bool scan_code(const struct code_file *file, struct error *err)
{
	struct string_search *search = file->visit->context;
	struct scan s =
		scan_of(search, file->turn->worker, file->turn->first->file, TEXT_IN_CODE, err);
	struct code_visitor visitor = { .enter = scan_id,
					.region = scan_region,
					.wants_debug_text = true };

	s.walk.file = file;
	if (!search->excepted)
		census_take_owners(s.census, search->lister->index, file);

	bool ok = walk_file(&s.walk, visitor);
	if (s.unreadable && !search->excepted)
		search->lister->unreadable[file->turn->first->file] = true;
	table_free(&s.seen);
	return ok;
}

static size_t least_in_field(const struct field *field)
{
	bool is_string = field->type == FIELD_NAME || field->type == FIELD_LABEL ||
			 field->type == FIELD_FILE_PATH || field->type == FIELD_DEVICE_NAME;

	return is_string ? LEAST_IN_NAMES : LEAST_IN_ARGUMENTS;
}

/* Hashes are passed over, and so is the header, whose time stamp spells text by chance. */
static bool scan_record(struct scan *s, struct span bytes)
{
	size_t at = RECORD_HEADER_SIZE;

	if (!record_parse(s->events, bytes, &s->record, s->walk.err))
		return false;

	size_t least_between = s->record.understood ? LEAST_IN_NUMBERS : LEAST_IN_ARGUMENTS;
	vec_each(field, &s->record.fields) {
		if (field->at > at &&
		    !scan_bytes(s, span_cut(bytes, at, field->at - at), least_between))
			return false;
		if (!field_is_hash(field) &&
		    !scan_bytes(s, field_bytes(&s->record, field), least_in_field(field)))
			return false;
		at = max_size(at, field->at + field->len);
	}
	return scan_bytes(s, span_from(bytes, at), least_between);
}

static bool scan_batch(void *context, struct span batch, uint64_t offset, struct error *err)
{
	(void)offset;
	(void)err;
	while (batch.len)
		if (!scan_record(context, record_take(&batch)))
			return false;
	return true;
}

static bool scan_tail_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	(void)offset;
	(void)err;
	return scan_bytes(context, chunk, LEAST_IN_ARGUMENTS);
}

static bool scan_tail(struct scan *s)
{
	struct reader reader;

	if (!s->events->tail)
		return true;
	return tail_open(s->events, &reader, s->walk.err) &&
	       reader_close(&reader,
			    reader_stream(&reader, TAIL_OVERLAP, scan_tail_chunk, s, s->walk.err),
			    s->walk.err);
}

static bool scan_log_piece(struct task task, struct error *err)
{
	struct string_search *search = task.context;
	const struct index *index = search->lister->index;
	size_t process = task.index / EVENTS_PIECES_MOST, piece = task.index % EVENTS_PIECES_MOST;
	const struct events *events = &index->processes[process].log.events;

	if (!events->process || piece >= max_size(events->piece_count, 1))
		return true;

	struct scan s = scan_of(search, task.worker, index_file(index, events->process->events),
				TEXT_IN_RECORDS, err);
	s.events = events;
	s.row.first += piece << PIECE_BITS;
	census_choose_owner(s.census, (uint32_t)process);

	bool ok = piece == events->piece_count ? true
					       : records_stream(events, piece, scan_batch, &s, err);
	if (ok && piece + 1 >= events->piece_count)
		ok = scan_tail(&s);
	free(s.record.fields.at);
	return ok;
}

static bool scan_text_file(struct task task, struct error *err)
{
	struct string_search *search = task.context;
	const struct index *index = search->lister->index;
	const struct limits *limits = &search->lister->request->policy->rules.limits;
	const struct entry *entry = index_entry(index, task.index);
	struct place place = index_place(index, task.index);
	struct scan s = scan_of(search, task.worker, task.index, TEXT_IN_FILES, err);
	struct buf text = { 0 };

	if (place.role != ROLE_MANIFEST && place.role != ROLE_NOTICE)
		return true;
	if (!limit_check(limits, LIMIT_MANIFEST_SIZE, entry->size, err))
		return tree_blame(&index->capture->tree, entry, err);
	census_choose_owner(s.census, place.process);

	/* What is not the UTF-16 that it claims to be is scanned as it is. */
	bool ok = tree_load(&index->capture->tree, entry, SIZE_MAX, &text, err) &&
		  (text_normalize(&text, err) || err->status != ST_SYSTEM) &&
		  scan_bytes(&s, buf_span(&text), LEAST_IN_NAMES);
	buf_free(&text);
	return ok;
}

struct ordered {
	uint64_t first;
	size_t number;
};

static int by_first(const void *a, const void *b)
{
	return order_of(((const struct ordered *)a)->first, ((const struct ordered *)b)->first);
}

static bool add_row(const struct census *census, size_t number, struct listing *listing,
		    struct error *err)
{
	struct span text = census->keys.keys.at[number];
	struct listed_string row = {
		.text = is_plain_text(text) ? (const char *)text.data
					    : safe_copy(&listing->text, text, err),
		.sources = census->rows.at[number].flags,
	};

	return row.text && (row.ranks = census_ranks(census, number, listing, err)) &&
	       vec_push(&listing->strings, err, row);
}

static bool make_rows(struct string_search *search, struct error *err)
{
	struct listing *listing = search->lister->listing;
	struct census *census = search->texts.at;
	struct ordered *order = alloc_array(census->rows.len, sizeof *order, err);
	size_t shown = 0;
	bool ok = true;

	if (!order)
		return false;
	for (size_t i = 0; i < census->rows.len; i++)
		if (!search->excepted[i])
			order[shown++] =
				(struct ordered){ .first = census->rows.at[i].first, .number = i };
	sort_array(order, shown, sizeof *order, by_first);
	for (size_t i = 0; ok && i < shown; i++)
		ok = add_row(census, order[i].number, listing, err);
	listing->hidden_strings = census->rows.len - shown;
	free(order);
	return ok && listing_adopt(listing, &census->keys.text, err);
}

/* --except hides a text only if that very text is in those files. Equal instructions would not
 * prove that the strings beside them are equal too. */
bool list_strings(const struct lister *l, struct error *err)
{
	unsigned threads = l->request->resources.threads;
	size_t processes = l->listing->processes.len;
	struct string_search s = { .lister = l };
	struct code_visit visit = { .request = l->request, .each = scan_code, .context = &s };
	bool ok = censuses_start(&s.texts, threads, processes, err) &&
		  visit_stored_code(l->index, &visit, err) &&
		  workers_run(threads, processes * EVENTS_PIECES_MOST, scan_log_piece, NULL, &s,
			      err) &&
		  workers_run(threads, index_file_count(l->index), scan_text_file, NULL, &s, err) &&
		  censuses_merge(&s.texts, err);

	ok = ok && (s.excepted = alloc_array(s.texts.at->rows.len, sizeof *s.excepted, err)) &&
	     visit_private_code(&l->request->excepts, &visit, err) && make_rows(&s, err);
	censuses_free(&s.texts);
	free(s.excepted);
	return ok;
}
