/* Code that no record names is found again under the name that its copy in another process got,
 * or else by its instructions. */
#include "base/workers.h"
#include "compare/claims.h"

struct identified {
	const struct process_pair *process;
	const struct capture *side;
	size_t file;
	uint64_t identity;
};

struct orphan_search {
	struct session *s;
	struct files *orphans;
	VEC(struct identified) old, new;
	struct error *err;
};

static bool propose(struct orphan_search *search, struct claims *claims, size_t old, size_t new)
{
	return vec_push(claims, search->err,
			(struct claim){ .type = CLAIM_SCRUBBED_CODE, .old = old, .new = new });
}

/* Pairs the files of the claims that hold, and frees the claims. */
static bool try_proposals(struct orphan_search *search, struct claims *claims, bool ok)
{
	struct session *s = search->s;
	size_t left = 0;

	ok = ok && claims_try(s, claims, search->err);
	vec_each(claim, claims) {
		struct file_links *file = &s->files[claim->old];

		if (ok && claim->refutation.differences) {
			file->refutation = arena_copy(
				&s->text, span_of(claim->refutation.first.at[0].what), search->err);
			ok = file->refutation != NULL;
		} else if (ok) {
			file->code = claim->new;
			s->is_paired[claim->new] = true;
		}
	}
	vec_each(orphan, search->orphans)
		if (s->files[*orphan].code == NO_FILE)
			search->orphans->at[left++] = *orphan;
	search->orphans->len = left;
	claims_free(claims);
	return ok;
}

static size_t counterpart_of_copy(const struct session *s, size_t orphan)
{
	enum store store = s->old->places[orphan].store;
	struct hash hash = stored_hash(entry_of(s->old, orphan));
	const struct process *new = process_of(s, orphan)->new;

	vec_each(other, &s->old->processes) {
		size_t copy = process_find(other, store, hash);

		if (new &&copy != NO_FILE && s->files[copy].code != NO_FILE)
			return process_find(new, store,
					    stored_hash(entry_of(s->new, s->files[copy].code)));
	}
	return NO_FILE;
}

static bool pair_by_copies(struct orphan_search *search)
{
	struct claims claims = { 0 };
	bool ok = true;

	vec_each(orphan, search->orphans) {
		size_t new = counterpart_of_copy(search->s, *orphan);

		if (ok && new != NO_FILE)
			ok = propose(search, &claims, *orphan, new);
	}
	return try_proposals(search, &claims, ok);
}

static bool identify(struct task task, struct error *err)
{
	struct orphan_search *search = task.context;
	size_t olds = search->old.len;
	struct identified *item = task.index < olds ? &search->old.at[task.index]
						    : &search->new.at[task.index - olds];
	struct checker *c = session_checker(search->s, task.worker, item->process, err);
	struct definition_walk walk = { .identity = item->side->places[item->file].store };

	if (!walk_stored_file(search->s, c, item->side, item->file, &walk))
		return false;
	item->identity = walk.identity;
	return true;
}

static bool has_unpaired_file(const struct session *s, const struct process *new)
{
	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &new->stores[store])
			if (!s->is_paired[stored->entry])
				return true;
	return false;
}

static bool list_new_code(struct orphan_search *search, const struct process_pair *process)
{
	const struct capture *new = search->s->new;

	for (enum store store = 0; store < STORE_COUNT; store++) {
		vec_each(stored, &process->new->stores[store]) {
			struct identified item = { .process = process,
						   .side = new,
						   .file = stored->entry };
			bool is_code;

			if (!stored_file_is_code(new, stored->entry, &is_code, search->err) ||
			    (is_code && !vec_push(&search->new, search->err, item)))
				return false;
		}
	}
	return true;
}

/* Lists the orphans and the new code files that could be their counterparts. A scrub may have made
 * an orphan equal to a file that is paired already; where the options let the orphan go, that need
 * not be proven. The orphans of one process are adjacent. */
static bool list_files(struct orphan_search *search)
{
	struct session *s = search->s;
	bool all_may_go = rules_allow(&s->policy->rules, on_request(KIND_UNUSED)),
	     has_unpaired = false;
	const struct process_pair *last = NULL, *listed = NULL;

	vec_each(orphan, search->orphans) {
		const struct process_pair *process = process_of(s, *orphan);
		struct identified item = { .process = process, .side = s->old, .file = *orphan };

		if (!process->new)
			continue;
		if (process != last)
			has_unpaired = has_unpaired_file(s, process->new);
		last = process;
		if (!has_unpaired && (all_may_go || s->files[*orphan].is_named_behind_cut))
			continue;
		if (!vec_push(&search->old, search->err, item) ||
		    (process != listed && !list_new_code(search, process)))
			return false;
		listed = process;
	}
	return true;
}

static int by_identity(const void *a, const void *b)
{
	const struct identified *x = a, *y = b;
	int order = order_of((uintptr_t)x->process, (uintptr_t)y->process);

	return order ? order : order_of(x->identity, y->identity);
}

/* Proposes to each orphan the next of the new files with its instructions. */
static bool try_round(struct orphan_search *search, size_t round, bool *was_last_ret)
{
	struct claims claims = { 0 };
	bool ok = true;

	vec_each(old, &search->old) {
		size_t next = vec_first_from(&search->new, old, by_identity) + round;

		if (ok && search->s->files[old->file].code == NO_FILE &&
		    next < search->new.len &&by_identity(old, &search->new.at[next]) == 0)
			ok = propose(search, &claims, old->file, search->new.at[next].file);
	}
	*was_last_ret = !claims.len;
	return try_proposals(search, &claims, ok);
}

bool pair_orphans(struct session *s, struct files *orphans, struct error *err)
{
	struct orphan_search search = { .s = s, .orphans = orphans, .err = err };
	bool is_done = false;
	bool ok = pair_by_copies(&search) && list_files(&search) &&
		  workers_run(s->request->threads, search.old.len + search.new.len, identify, NULL,
			      &search, err);

	vec_sort(&search.new, by_identity);
	for (size_t round = 0; ok && !is_done; round++)
		ok = try_round(&search, round, &is_done);
	free(search.old.at);
	free(search.new.at);
	return ok;
}
