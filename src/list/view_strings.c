/* The readable text in code, records, manifests and notices. */
#include "base/activity.h"
#include "base/text.h"
#include "base/workers.h"
#include "list/readable.h"
#include "list/string_search.h"

#include <limits.h>

#define TEXTS_PER_FILE ((uint64_t)1 << 37)

struct text_scan text_scan_of(struct string_search *search, unsigned worker, size_t file,
			      enum text_source source, struct error *err)
{
	return (struct text_scan){ .search = search,
				   .census = &search->texts.at[worker],
				   .row = { .first = file * TEXTS_PER_FILE, .flags = source },
				   .err = err };
}

static void hide(const struct string_search *search, struct span text)
{
	size_t number = table_find(&search->texts.at->keys, text);

	if (number != NOT_IN_TABLE)
		search->excepted[number] = true;
}

/* Also hides the form that a scrub gives this path, with its folders masked. */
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

bool take_text(struct text_scan *scan, struct span text)
{
	scan->row.first++;
	if (!activity_continue(scan->err))
		return false;
	if (!scan->search->excepted)
		return census_add(scan->census, text, scan->row, NULL, scan->err);
	hide(scan->search, text);
	hide_masked(scan->search, text);
	return true;
}

bool scan_bytes(struct text_scan *scan, struct span bytes, size_t least)
{
	for (struct span text; (text = next_readable(&bytes, least)).len;)
		if (!take_text(scan, text))
			return false;
	return true;
}

static bool scan_text_file(struct task task, struct error *err)
{
	struct string_search *search = task.context;
	const struct index *index = search->lister->index;
	const struct limits *limits = &search->lister->request->policy->rules.limits;
	const struct entry *entry = index_entry(index, task.index);
	struct place place = index_place(index, task.index);
	struct text_scan s = text_scan_of(search, task.worker, task.index, TEXT_IN_FILES, err);
	struct buf text = { 0 };

	if (place.role != ROLE_MANIFEST && place.role != ROLE_NOTICE)
		return true;
	if (!limit_check(limits, LIMIT_MANIFEST_SIZE, entry->size, err))
		return tree_blame(&index->capture->tree, entry, err);
	census_choose_owner(s.census, place.process);

	/* A file with a UTF-16 byte order mark that does not convert is scanned as it is. */
	bool ok = tree_load(&index->capture->tree, entry, SIZE_MAX, &text, err) &&
		  (text_normalize(&text, err) || err->status != ST_SYSTEM) &&
		  scan_bytes(&s, buf_span(&text), LEAST_IN_TEXT);
	buf_free(&text);
	return ok;
}

/* On a page, which has no -v, what the formats define comes last. */
#define AFTER_ALL_OTHERS ((uint64_t)1 << 63)

struct ordered {
	uint64_t first;
	size_t number;
	bool is_of_format;
};

static int by_first(const void *a, const void *b)
{
	return order_of(((const struct ordered *)a)->first, ((const struct ordered *)b)->first);
}

static bool add_row(const struct census *census, struct ordered ordered, struct listing *listing,
		    struct error *err)
{
	size_t number = ordered.number;
	struct span text = census->keys.keys.at[number];
	struct listed_string row = {
		.text = is_plain_text(text) ? (const char *)text.data
					    : safe_copy(&listing->text, text, err),
		.sources = census->rows.at[number].flags,
		.is_of_format = ordered.is_of_format,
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
	for (size_t i = 0; i < census->rows.len; i++) {
		struct ordered row = { .first = census->rows.at[i].first,
				       .number = i,
				       .is_of_format = is_format_text(census->keys.keys.at[i],
								      census->rows.at[i].flags,
								      &census->keys) };

		row.first |=
			row.is_of_format && listing->views == VIEWS_OF_PAGE ? AFTER_ALL_OTHERS : 0;
		if (!search->excepted[i])
			order[shown++] = row;
	}
	sort_array(order, shown, sizeof *order, by_first);
	for (size_t i = 0; ok && i < shown; i++)
		ok = add_row(census, order[i], listing, err);
	listing->hidden_strings = census->rows.len - shown;
	free(order);
	if (!ok || !vec_push(&listing->more_text, err, census->keys.text))
		return false;
	census->keys.text = (struct arena){ 0 }; /* the rows point into it */
	return true;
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
		  visit_stored_code(l->index, &visit, err) && scan_logs(&s, err) &&
		  workers_run(threads, index_file_count(l->index), scan_text_file, NULL, &s, err) &&
		  censuses_merge(&s.texts, err);

	ok = ok && (s.excepted = alloc_array(s.texts.at->rows.len, sizeof *s.excepted, err)) &&
	     visit_private_code(&l->request->excepts, &visit, err) && make_rows(&s, err);
	censuses_free(&s.texts);
	free(s.excepted);
	return ok;
}
