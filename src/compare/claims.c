#include "compare/claims.h"

#include "base/activity.h"
#include "base/workers.h"

/* Claims about code under the same two names are likely to be about the same bytes. */
struct queued {
	struct claim *claim;
	uint64_t size;
	const char *old_name, *new_name; /* empty unless it is about code */
};

struct trial {
	struct session *s;
	VEC(struct queued) queue;
	struct ranges groups; /* of the queue */
};

bool files_differ(const struct capture *a, size_t a_file, const struct capture *b, size_t b_file,
		  uint64_t *at_ret, struct error *err)
{
	struct reader first, second;

	if (!reader_open(&a->tree, entry_of(a, a_file), &first, err))
		return false;

	bool ok = reader_open(&b->tree, entry_of(b, b_file), &second, err) &&
		  reader_close(&second, readers_differ(&first, &second, at_ret, err), err);
	return reader_close(&first, ok, err);
}

static bool compare_bytes(const struct session *s, const struct claim *claim, struct error *err)
{
	const struct entry *old = entry_of(s->old, claim->old), *new = entry_of(s->new, claim->new);
	uint64_t at = UINT64_MAX;

	if (old->type != new->type ||
	    (old->type == ENTRY_LINK && strcmp(old->source, new->source) != 0))
		return fail(err, ST_CORRUPT, "is another type of file, or links elsewhere");
	if (old->type == ENTRY_FILE &&
	    !files_differ(s->old, claim->old, s->new, claim->new, &at, err))
		return false;
	return at == UINT64_MAX || fail(err, ST_CORRUPT, "differs at byte %zu", at);
}

/* The GPUs whose entries must stay in the file, or NULL if all entries must: a linker may want
 * any. */
static const struct strings *gpus_that_matter(const struct session *s, size_t file)
{
	const struct process_pair *process = process_of(s, file);

	if (!process || !process->gpus.len || s->files[file].uses & USE_BIT(USE_LINK_INPUT))
		return NULL;
	return &process->gpus;
}

static bool may_trim(const struct session *s, size_t file)
{
	return process_of(s, file) && !(s->files[file].uses & ~USES_OF_LOADER & ~USES_OF_DATA);
}

static bool prove(struct session *s, struct checker *c, const struct claim *claim)
{
	c->gpus = gpus_that_matter(s, claim->old);
	c->may_trim = may_trim(s, claim->old);
	switch (claim->type) {
	case CLAIM_SAME_BYTES:
		return compare_bytes(s, claim, c->err);
	case CLAIM_SCRUBBED_CODE:
		return compare_code_files(s, c, claim);
	case CLAIM_WITHHELD:
		return compare_withheld(s, claim, c->err);
	case CLAIM_FLAT_REGIONS:
		return compare_regions(s, claim, c->err);
	case CLAIM_MANIFEST:
		return compare_manifests(s, c, claim);
	default:
		return file_may_go(s, c, claim->old);
	}
}

static bool same_gpus(const struct strings *a, const struct strings *b)
{
	if (!a || !b || a->len != b->len)
		return a == b;
	for (size_t i = 0; i < a->len; i++)
		if (strcmp(a->at[i], b->at[i]) != 0)
			return false;
	return true;
}

/* Whether `claim` is about the same bytes and GPUs as `proven`, and so needs no proof of its
 * own. */
static bool repeats(const struct session *s, const struct claim *proven, const struct claim *claim,
		    bool *repeats_ret, struct error *err)
{
	uint64_t old_at = 0, new_at = 0;

	if (may_trim(s, proven->old) == may_trim(s, claim->old) &&
	    same_gpus(gpus_that_matter(s, proven->old), gpus_that_matter(s, claim->old)) &&
	    !(files_differ(s->old, proven->old, s->old, claim->old, &old_at, err) &&
	      files_differ(s->new, proven->new, s->new, claim->new, &new_at, err)))
		return false;
	*repeats_ret = old_at == UINT64_MAX && new_at == UINT64_MAX;
	return true;
}

static bool try_group(struct task task, struct error *err)
{
	const struct trial *t = task.context;
	struct checker *c = session_checker(t->s, task.worker, NULL, err);
	const struct claim *proven = NULL;

	for (size_t i = t->groups.at[task.index].from; i < t->groups.at[task.index].to; i++) {
		struct claim *claim = t->queue.at[i].claim;
		bool holds = false;

		if (proven && !repeats(t->s, proven, claim, &holds, err))
			return false;
		if (holds || require_options(c, prove(t->s, c, claim)))
			proven = claim;
		else if (!note_difference(t->s, &claim->refutation, t->s->old, claim->old, err))
			return false;
		activity_advance(t->queue.at[i].size);
	}
	return true;
}

/* The largest first, so that no thread is left alone with one at the end. */
static int by_likeness(const struct queued *a, const struct queued *b)
{
	int order = order_of(b->size, a->size);

	order = order ? order : strcmp(a->old_name, b->old_name);
	return order ? order : strcmp(a->new_name, b->new_name);
}

static int by_likeness_and_place(const void *a, const void *b)
{
	const struct queued *x = a, *y = b;
	int order = by_likeness(x, y);

	return order ? order : order_of((uintptr_t)x->claim, (uintptr_t)y->claim);
}

static bool form_groups(struct trial *t, struct claims *claims, struct error *err)
{
	uint64_t total = 0;

	vec_each(claim, claims) {
		const struct entry *old = entry_of(t->s->old, claim->old);
		bool is_code = claim->type == CLAIM_SCRUBBED_CODE;
		struct queued queued = {
			.claim = claim,
			.size = old->size,
			.old_name = is_code ? path_base(old->path) : "",
			.new_name = is_code ? path_base(entry_of(t->s->new, claim->new)->path) : "",
		};

		total += old->size;
		if (!vec_push(&t->queue, err, queued))
			return false;
	}
	activity_begin("comparing", total);
	vec_sort(&t->queue, by_likeness_and_place);
	for (size_t i = 0; i < t->queue.len; i++) {
		const struct queued *queued = &t->queue.at[i];

		if (i && *queued->old_name && by_likeness(queued - 1, queued) == 0)
			t->groups.at[t->groups.len - 1].to++;
		else if (!ranges_add(&t->groups, i, 1, err))
			return false;
	}
	return true;
}

bool claims_try(struct session *s, struct claims *claims, struct error *err)
{
	struct trial t = { .s = s };
	bool ok = form_groups(&t, claims, err) &&
		  workers_run(s->request->threads, t.groups.len, try_group, NULL, &t, err);

	free(t.queue.at);
	free(t.groups.at);
	return ok;
}

void claims_free(struct claims *claims)
{
	vec_each(claim, claims)
		comparison_free(&claim->refutation);
	free(claims->at);
}
