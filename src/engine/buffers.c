/* Searches the files that are never edited: buffers, and whatever else stays as it is. */
#include "base/activity.h"
#include "base/workers.h"
#include "code/paths.h"
#include "engine/steps.h"

/* Files are read in pieces that overlap by this much, so no match up to half of it is missed. */
#define OVERLAP (128 * KIB)
/* One hit already fails the file. */
#define HITS_PER_FILE 100
/* Enough of a folder to name a project, as in /home/user/project. */
#define FOLDER_DEPTH 3
#define SHORTEST_FOLDER 8
#define NEVER_CHANGED "buffers and kept files are never changed"

struct search {
	struct plan *plan;
	struct needles needles;
	VEC(size_t) files;
};

struct file_search {
	const struct search *search;
	size_t file, hits;
	struct workspace work;
};

static bool report(struct file_search *f, enum kind kind, struct span chunk, struct range hit,
		   uint64_t offset, struct error *err)
{
	struct sighting seen = { kind,
				 REMEDY_NONE,
				 offset + hit.from,
				 hit.to - hit.from,
				 span_range(chunk, hit),
				 NEVER_CHANGED };
	struct inspection ins;

	f->hits++;
	return inspection_of_file(f->search->plan, f->file, NULL, &ins, err) &&
	       inspection_report_fixed(&ins, seen);
}

/* A hit counts in the piece where it starts with half the overlap on either side. */
static bool search_piece(struct file_search *f, struct span chunk, uint64_t offset, unsigned cuts,
			 struct error *err)
{
	const struct rules *rules = &f->search->plan->job.policy->rules;
	size_t from = cuts & MATCH_CUT_START ? OVERLAP / 2 : 0;
	size_t to = chunk.len - (cuts & MATCH_CUT_END ? OVERLAP / 2 : 0);
	const struct needle *needle;

	vec_each(pattern, &rules->patterns) {
		for (struct range hit = { from, from }; f->hits < HITS_PER_FILE;) {
			if (!pattern_find(pattern, &f->work.matcher, &rules->limits, chunk, hit.to,
					  cuts, &hit, err))
				return false;
			if (hit.from >= to)
				break;
			if (!report(f, KIND_MATCH, chunk, hit, offset, err))
				return false;
		}
	}
	for (size_t at = from; f->hits < HITS_PER_FILE &&
			       (needle = needles_find(&f->search->needles, chunk, &at)) && at < to;
	     at += needle->len)
		if (!report(f, needle->kind, chunk, (struct range){ at, at + needle->len }, offset,
			    err))
			return false;
	return true;
}

static bool search_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct file_search *f = context;
	const struct plan *plan = f->search->plan;
	const struct entry *entry = plan_entry(plan, f->file);
	unsigned cuts = (offset ? MATCH_CUT_START : 0) |
			(offset + chunk.len < entry->size ? MATCH_CUT_END : 0);

	activity_advance(chunk.len - (offset ? OVERLAP : 0));
	return search_piece(f, chunk, offset, cuts, err) ||
	       tree_blame(&plan->capture.tree, entry, err);
}

static bool search_file(struct task task, struct error *err)
{
	const struct search *search = task.context;
	struct file_search f = { search, search->files.at[task.index] };
	const struct entry *entry = plan_entry(search->plan, f.file);
	enum role role = search->plan->capture.places[f.file].role;
	/* Only these have names that someone chose. */
	bool ok = (role != ROLE_FOREIGN && role != ROLE_REGIONS) ||
		  search_piece(&f, span_of(entry->path), 0, 0, err);

	ok = ok &&
	     (entry->type != ENTRY_LINK || search_piece(&f, span_of(entry->source), 0, 0, err)) &&
	     (entry->type != ENTRY_FILE ||
	      tree_stream(&search->plan->capture.tree, entry, OVERLAP, search_chunk, &f, err));
	workspace_free(&f.work);
	return ok;
}

bool gather_folders(struct plan *plan, struct error *err)
{
	for (size_t i = 0; i < plan_file_count(plan); i++) {
		const struct file_plan *file = &plan->files[i];
		const struct findings *parts[] = { file->owns_code ? file->code : NULL,
						   file->found };

		for (size_t k = 0; k < COUNT_OF(parts); k++)
			for (size_t n = 0; parts[k] && n < parts[k]->folders.len; n++)
				if (!vec_push(&plan->folders, err, parts[k]->folders.at[n]))
					return false;
	}
	strings_sort_unique(&plan->folders);
	return true;
}

static bool add_needles(struct search *search, struct error *err)
{
	const struct plan *plan = search->plan;

	vec_each(needle, &plan->identifiers.list)
		if (needle->len >= SHORTEST_FOLDER &&
		    !needles_add(&search->needles, (struct span){ needle->bytes, needle->len },
				 needle->form, needle->kind, err))
			return false;
	vec_each(folder, &plan->folders) {
		struct span start = span_of(*folder);

		for (size_t at = path_root(start), depth = 0; at < start.len; at++)
			if (is_separator(start.data[at]) && ++depth == FOLDER_DEPTH)
				start.len = at;
		if (start.len >= SHORTEST_FOLDER &&
		    !needles_add(&search->needles, start, NEEDLE_TEXT, KIND_SOURCE_PATH, err))
			return false;
	}
	return true;
}

/* Code, records and manifests are searched by their readers. A valid signature is only digests. */
static bool is_searched(const struct plan *plan, size_t file)
{
	enum role role = plan->capture.places[file].role;

	if (role == ROLE_STORED)
		return plan->buffers_read && plan_is_buffer(plan, file);
	return plan->files[file].fate == FATE_COPIED && role != ROLE_EVENTS &&
	       role != ROLE_MANIFEST && role != ROLE_CODE_FILE &&
	       (role != ROLE_SIGNING || plan->files[file].found);
}

bool inspect_buffers(struct plan *plan, struct error *err)
{
	const struct policy *policy = plan->job.policy;
	struct search search = { plan };
	uint64_t total = 0;

	if (policy->buffers != BUFFERS_SCAN && !policy->rules.patterns.len)
		return true;
	plan->buffers_read = policy->buffers != BUFFERS_SKIP;

	bool ok = policy->buffers != BUFFERS_SCAN || add_needles(&search, err);
	for (size_t i = 0; ok && i < plan_file_count(plan); i++) {
		if (is_searched(plan, i)) {
			total += plan_entry(plan, i)->size;
			ok = vec_push(&search.files, err, i);
		}
	}
	activity_begin("searching buffers", total);
	ok = ok && workers_run(plan->job.resources.threads, search.files.len, search_file, NULL,
			       &search, err);
	needles_free(&search.needles);
	free(search.files.at);
	return ok;
}
