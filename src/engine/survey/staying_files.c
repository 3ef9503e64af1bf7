/* Searches the files that are never edited: buffers, and whatever else stays as it is. */
#include "base/activity.h"
#include "base/text.h"
#include "base/workers.h"
#include "detect/hits.h"
#include "detect/paths.h"
#include "detect/renamed.h"
#include "engine/survey/decider.h"
#include "engine/survey/steps.h"
#include "findings/finding_copy.h"

/* Further hits in a file are counted, and not located. */
#define HITS_LOCATED 100
#define HITS_DECIDED_AT_ONCE 4096
/* Enough of a folder to name a project, as in /home/user/project. */
#define FOLDER_DEPTH 3
#define SHORTEST_NEEDLE 8
#define NEVER_CHANGED "buffers and kept files are never changed"

struct staying_search {
	const struct survey *survey;
	struct file_facts *facts; /* by entry of the tree; they get the hits */
	struct needles needles;
	bool reads_buffers;
	size_t overlap; /* of the pieces in which a file is read */
	struct matcher *matchers;
	VEC(size_t) files; /* whose contents are searched */
};

struct file_search {
	const struct staying_search *search;
	size_t file;
	struct decider decider;
	struct findings found; /* not yet added to the file's */
	struct edits none;
	struct pattern_hits hits;
	bool may_be_wide; /* it is text, and perhaps UTF-16 */
	struct error *err;
};

static bool flush(struct file_search *f)
{
	if (!f->decider.detections.list.len)
		return true;

	struct findings *found = findings_at(&f->search->facts[f->file].found, f->err);
	return found && decide(&f->decider, (struct mut_span){ 0 }, 0) &&
	       findings_absorb(found, &f->found, HITS_LOCATED, f->err);
}

static bool flush_if_full(struct file_search *f)
{
	return f->decider.detections.list.len < HITS_DECIDED_AT_ONCE || flush(f);
}

static bool search_renamed(struct file_search *f, struct haystack piece, uint64_t offset)
{
	struct detections *found = &f->decider.detections;
	struct region region = {
		.bytes = piece.bytes, .offset = offset, .host = true, .fixed = NEVER_CHANGED
	};

	if (!detect_renamed(&f->decider.detector, &region, found))
		return false;
	vec_each(detection, &found->list)
		detection->unlisted = detection->offset < offset + piece.head ||
				      detection->offset >= offset + piece.bytes.len - piece.tail;
	return true;
}

/* A match counts in the piece where it starts with half the overlap on either side. */
static bool search_piece(struct file_search *f, struct span bytes, uint64_t offset, unsigned cuts)
{
	const struct detector *d = &f->decider.detector;
	struct detections *found = &f->decider.detections;
	struct region region = { .bytes = bytes, .offset = offset };
	struct haystack piece = { .bytes = bytes,
				  .head = cuts & MATCH_CUT_START ? f->search->overlap / 2 : 0,
				  .tail = cuts & MATCH_CUT_END ? f->search->overlap / 2 : 0,
				  .cuts = cuts };
	const struct needle *needle;

	if (!search_renamed(f, piece, offset) ||
	    !patterns_search(d->patterns, d->matcher, d->limits, piece, &f->hits, f->err))
		return false;
	vec_each(hit, &f->hits)
		if (!detections_add_hit(d, &region, *hit, NEVER_CHANGED, found) ||
		    !flush_if_full(f))
			return false;
	for (size_t at = piece.head; (needle = needles_find(&f->search->needles, bytes, &at)) &&
				     at < bytes.len - piece.tail;
	     at += needle->len) {
		struct range where = { at, at + needle->len };
		struct detection copy = detection_in(&region, needle->tag, where);

		copy.why = NEVER_CHANGED;
		if (!detections_add(d, &region, copy, span_range(bytes, where), found) ||
		    !flush_if_full(f))
			return false;
	}
	return flush(f);
}

static bool search_wide_text(struct file_search *f, struct span chunk, uint64_t offset)
{
	struct buf text = { 0 };
	bool ok = buf_append(&text, chunk, f->err) && text_narrow(&text, f->err) &&
		  search_piece(f, buf_span(&text), offset, 0);

	buf_free(&text);
	return ok;
}

static bool search_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct file_search *f = context;
	const struct index *index = &f->search->survey->index;
	const struct entry *entry = index_entry(index, f->file);
	enum role role = index_place(index, f->file).role;
	unsigned cuts = (offset ? MATCH_CUT_START : 0) |
			(offset + chunk.len < entry->size ? MATCH_CUT_END : 0);

	(void)err;
	activity_advance(chunk.len - (offset ? f->search->overlap : 0));
	if (!offset)
		f->may_be_wide = role == ROLE_NOTICE ||
				 (role != ROLE_STORED && (span_starts(chunk, "\xff\xfe") ||
							  span_starts(chunk, "\xfe\xff")));

	bool is_wide = f->may_be_wide && span_find_byte(chunk, 0) < chunk.len;
	return (is_wide ? search_wide_text(f, chunk, offset)
			: search_piece(f, chunk, offset, cuts)) ||
	       tree_blame(&index->capture->tree, entry, f->err);
}

static bool has_chosen_name(const struct survey *survey, size_t file)
{
	struct place place = index_place(&survey->index, file);

	return place.chosen_name || place.role == ROLE_REGIONS || survey->files[file].is_foreign ||
	       survey->index.capture->form == FORM_PACKAGE;
}

/* Code, records and manifests are searched by their readers. A valid signature is only digests. */
static bool has_unsearched_content(const struct survey *survey, bool reads_buffers, size_t file)
{
	switch (index_place(&survey->index, file).role) {
	case ROLE_STORED:
		return reads_buffers && survey_is_buffer(survey, file);
	case ROLE_SIGNING:
		return !survey->is_signed[index_place(&survey->index, file).process] &&
		       !action_edits(rules_decide(&survey->job->policy->rules, KIND_LEFTOVER,
						  REMEDY_SAFE));
	case ROLE_NOTE:
		return survey->files[file].is_foreign;
	case ROLE_FOREIGN:
	case ROLE_LEFTOVER:
	case ROLE_REGIONS:
	case ROLE_NOTICE:
		return index_entry(&survey->index, file)->type == ENTRY_FILE;
	default:
		return false;
	}
}

static bool search_file(struct task task, struct error *err)
{
	const struct staying_search *search = task.context;
	const struct survey *survey = search->survey;
	struct file_search f = { .search = search,
				 .file = search->files.at[task.index],
				 .err = err };
	const struct entry *entry = index_entry(&survey->index, f.file);
	/* Buffers are not searched for renamed identifiers. */
	bool is_stored = index_place(&survey->index, f.file).role == ROLE_STORED, ok = true;

	f.decider = decider_start(survey->job->policy, is_stored ? NULL : survey->renaming,
				  &search->matchers[task.worker], &f.found, &f.none, err);
	if (has_chosen_name(survey, f.file))
		ok = search_piece(&f, span_of(entry->path), 0, 0);
	if (ok && entry->type == ENTRY_LINK)
		ok = search_piece(&f, span_of(entry->source), 0, 0);
	if (ok && has_unsearched_content(survey, search->reads_buffers, f.file))
		ok = tree_stream(&survey->index.capture->tree, entry, search->overlap, search_chunk,
				 &f, err);
	decider_free(&f.decider);
	findings_free(&f.found);
	edits_free(&f.none);
	free(f.hits.at);
	return ok;
}

static bool add_needles(struct staying_search *search, struct error *err)
{
	const struct survey *survey = search->survey;

	vec_each(needle, &survey->index.identifiers.list)
		if (needle->len >= SHORTEST_NEEDLE &&
		    !needles_add(&search->needles, (struct span){ needle->bytes, needle->len },
				 needle->form, needle->tag, err))
			return false;
	vec_each(folder, &survey->folders.keys) {
		struct span start = span_string(*folder);

		for (size_t at = path_root(start), depth = 0; at < start.len; at++)
			if (is_separator(start.data[at]) && ++depth == FOLDER_DEPTH)
				start.len = at;
		if (start.len >= SHORTEST_NEEDLE &&
		    !needles_add(&search->needles, start, NEEDLE_TEXT, KIND_SOURCE_PATH, err))
			return false;
	}
	return true;
}

/* Without patterns and names the overlap can be short, and then the pieces are small enough to stay
 * in the cache. */
static size_t overlap_for(const struct staying_search *search)
{
	const struct survey *survey = search->survey;
	size_t overlap = survey->job->policy->rules.patterns.len || renaming_terms(survey->renaming)
				 ? SEARCH_OVERLAP
				 : 0;

	vec_each(needle, &search->needles.list)
		overlap = max_size(overlap, 2 * (needle->len + 1));
	return overlap;
}

static bool list_files(struct staying_search *search, const struct survey *earlier,
		       struct error *err)
{
	const struct survey *survey = search->survey;
	uint64_t total = 0;

	for (size_t i = 0; i < index_file_count(&survey->index); i++) {
		size_t old = same_file_earlier(&survey->selection, earlier, i);
		bool was_searched = old != NO_FILE &&
				    has_unsearched_content(earlier, earlier->buffers_read, old);
		bool has_content = has_unsearched_content(survey, search->reads_buffers, i);

		if (survey_drops(survey, i) || was_searched ||
		    !(has_chosen_name(survey, i) || has_content))
			continue;
		total += has_content ? index_entry(&survey->index, i)->size : 0;
		if (!vec_push(&search->files, err, i))
			return false;
	}
	activity_begin("searching buffers", total);
	return true;
}

bool search_staying_files(const struct survey *survey, const struct survey *earlier,
			  struct file_facts *files, bool *buffers_read_ret, struct error *err)
{
	const struct policy *policy = survey->job->policy;
	unsigned threads = survey->job->resources.threads;
	struct staying_search search = { .survey = survey, .facts = files };

	bool ok = policy->buffers != BUFFERS_SCAN || add_needles(&search, err);
	bool has_terms = search.needles.list.len || policy->rules.patterns.len;
	search.overlap = overlap_for(&search);
	*buffers_read_ret = search.reads_buffers = has_terms && policy->buffers != BUFFERS_SKIP;
	if (ok && (has_terms || renaming_terms(survey->renaming)))
		ok = list_files(&search, earlier, err) &&
		     (search.matchers = matchers_make(threads, err)) &&
		     workers_run(threads, search.files.len, search_file, NULL, &search, err);
	matchers_free(search.matchers, threads);
	needles_free(&search.needles);
	free(search.files.at);
	return ok;
}
