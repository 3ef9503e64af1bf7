#include "compare/claims.h"

#include "base/activity.h"
#include "base/workers.h"
#include "capture/manifest.h"
#include "code/code.h"
#include "compare/code/formats.h"

#define REGION_MAGIC "HRRR"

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

static bool files_differ(const struct capture *a, size_t a_file, const struct capture *b,
			 size_t b_file, uint64_t *at_ret, struct error *err)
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

bool check_new_name(const struct session *s, const struct claim *claim, bool has_changed,
		    struct hash content, struct error *err)
{
	struct hash was = stored_hash(entry_of(s->old, claim->old));
	struct hash is = stored_hash(entry_of(s->new, claim->new));

	if (hash_order(was, is) == 0)
		return !has_changed || fail(err, ST_CORRUPT, "changed, but keeps its old hash");
	/* Where two contents have one hash, the upper half makes way. */
	return is.lo == content.lo ||
	       fail(err, ST_CORRUPT, "its counterpart is not named after its content");
}

static bool compare_loaded(const struct session *s, struct checker *c, const struct claim *claim,
			   struct pair p)
{
	bool has_changed = !pair_equal(p);

	if (s->old->places[claim->old].role != ROLE_STORED)
		return compare_code(c, p);

	bool is_renamed =
		strcmp(entry_of(s->old, claim->old)->path, entry_of(s->new, claim->new)->path) != 0;
	struct hash content = is_renamed ? content_hash(p.new) : (struct hash){ 0 };
	return compare_code(c, p) && check_new_name(s, claim, has_changed, content, c->err);
}

static bool load_code(const struct checker *c, const struct capture *side, size_t file,
		      struct buf *bytes_ret)
{
	const struct entry *entry = entry_of(side, file);

	if (!limit_check(&c->rules->limits, LIMIT_BUNDLE_SIZE, entry->size, c->err))
		return tree_blame(&side->tree, entry, c->err);
	return tree_load(&side->tree, entry, SIZE_MAX, bytes_ret, c->err);
}

/* An error that is no difference names the file. */
static bool blame_errors(const struct capture *side, size_t file, bool ok, struct error *err)
{
	if (ok || err->status == ST_CORRUPT)
		return ok;
	return tree_blame(&side->tree, entry_of(side, file), err);
}

static bool compare_code_files(struct session *s, struct checker *c, const struct claim *claim)
{
	uint64_t size = entry_of(s->old, claim->old)->size + entry_of(s->new, claim->new)->size;
	struct buf old = { 0 }, new = { 0 };

	budget_take(&s->file_memory, size);

	bool ok = load_code(c, s->old, claim->old, &old) &&
		  load_code(c, s->new, claim->new, &new) &&
		  blame_errors(s->old, claim->old, compare_loaded(s, c, claim, pair_of(&old, &new)),
			       c->err);
	buf_free(&old);
	buf_free(&new);
	budget_give(&s->file_memory, size);
	return ok;
}

bool walk_stored_file(struct session *s, struct checker *c, const struct capture *side, size_t file,
		      struct image_walk *walk)
{
	uint64_t size = entry_of(side, file)->size;
	struct buf bytes = { 0 };

	budget_take(&s->file_memory, size);

	bool ok = load_code(c, side, file, &bytes) &&
		  blame_errors(side, file, images_walk(c, buf_span(&bytes), walk), c->err);
	buf_free(&bytes);
	budget_give(&s->file_memory, size);
	return ok;
}

bool stored_file_is_code(const struct capture *side, size_t file, bool *is_code_ret,
			 struct error *err)
{
	const struct process *process = &side->processes.at[side->places[file].process];
	struct buf head = { 0 };

	/* A blob that is named like a code object is taken for a copy of it. */
	*is_code_ret = process_find(process, STORE_CODE_OBJECTS,
				    stored_hash(entry_of(side, file))) != NO_FILE;
	if (*is_code_ret)
		return true;

	bool ok = tree_load(&side->tree, entry_of(side, file), CODE_HEAD_SIZE, &head, err);
	*is_code_ret = ok && code_is_likely(buf_span(&head));
	buf_free(&head);
	return ok;
}

static bool stored_file_may_go(struct session *s, struct checker *c, size_t file)
{
	const struct file_links *links = &s->files[file];
	use_set code_uses = links->uses_given_up & ~USES_OF_DATA;
	bool may_be_unused = !(code_uses & ~USE_BIT(USE_FAT_BINARY)), is_code = code_uses;
	struct image_walk walk = { 0 };

	/* Whether replay needed it is for check_lookups to say. */
	if (may_be_unused && rules_allow(&s->policy->rules, on_request(KIND_UNUSED)))
		return true;
	if (!is_code && !stored_file_is_code(s->old, file, &is_code, c->err))
		return false;
	if (!is_code)
		return withholds_buffers(s) ||
		       fail(c->err, ST_CORRUPT,
			    "is missing, which --remove buffer or --remove unused would explain");
	c->gpus = NULL;
	if (!walk_stored_file(s, c, s->old, file, &walk))
		return false;
	if (walk.is_damaged)
		note_removal(c, on_request(KIND_UNREADABLE));
	else if (links->refutation)
		return fail(c->err, ST_CORRUPT, "has no counterpart; the likeliest one: %s",
			    links->refutation);
	else if (may_be_unused)
		return fail(c->err, ST_CORRUPT,
			    "has no counterpart, which only --remove unused would explain");
	else
		return fail(c->err, ST_CORRUPT, "is left out, but replay needs it");
	return true;
}

static bool manifest_may_go(const struct session *s, struct checker *c, size_t file)
{
	struct manifest manifest = { 0 };
	bool ok = manifest_load(&s->old->tree, entry_of(s->old, file), &c->rules->limits, &manifest,
				c->err);

	if (ok && !manifest.problem)
		ok = fail(c->err, ST_CORRUPT, "is missing");
	note_removal(c, on_request(KIND_UNREADABLE));
	manifest_free(&manifest);
	return ok;
}

static bool regions_may_go(const struct session *s, struct checker *c, size_t file)
{
	struct buf head = { 0 };
	bool ok = tree_load(&s->old->tree, entry_of(s->old, file), strlen(REGION_MAGIC), &head,
			    c->err);

	note_removal(c, span_is(buf_span(&head), REGION_MAGIC) ? on_request(KIND_UNREADABLE)
							       : by_default(KIND_FOREIGN_FILE));
	buf_free(&head);
	return ok;
}

static bool may_go(struct session *s, struct checker *c, size_t file)
{
	switch (s->old->places[file].role) {
	case ROLE_STORED:
		return stored_file_may_go(s, c, file);
	case ROLE_MANIFEST:
		return manifest_may_go(s, c, file);
	case ROLE_REGIONS:
		return regions_may_go(s, c, file);
	case ROLE_FOREIGN:
	case ROLE_NOTICE:
		note_removal(c, by_default(KIND_FOREIGN_FILE));
		return true;
	case ROLE_LEFTOVER:
		note_removal(c, by_default(KIND_LEFTOVER));
		return true;
	default:
		return fail(c->err, ST_CORRUPT, "is missing");
	}
}

/* A linker may want any entry of a bundle. */
static const struct strings *gpus_that_matter(const struct session *s, size_t file)
{
	const struct process_pair *process = process_of(s, file);

	if (!process || !process->gpus.len || s->files[file].uses & USE_BIT(USE_LINK_INPUT))
		return NULL;
	return &process->gpus;
}

static bool prove(struct session *s, struct checker *c, const struct claim *claim)
{
	c->gpus = gpus_that_matter(s, claim->old);
	switch (claim->type) {
	case CLAIM_SAME_BYTES:
		return compare_bytes(s, claim, c->err);
	case CLAIM_SCRUBBED_CODE:
		return compare_code_files(s, c, claim);
	case CLAIM_WITHHELD:
		return compare_withheld(s, claim, c->err);
	case CLAIM_MANIFEST:
		return compare_manifests(s, c, claim);
	default:
		return may_go(s, c, claim->old);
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

static bool repeats(const struct session *s, const struct claim *proven, const struct claim *claim,
		    bool *repeats_ret, struct error *err)
{
	uint64_t old_at = 0, new_at = 0;

	if (same_gpus(gpus_that_matter(s, proven->old), gpus_that_matter(s, claim->old)) &&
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
		if (holds || settle_options(c, prove(t->s, c, claim)))
			proven = claim;
		else if (!note_difference(&claim->refutation,
					  shown_path(t->s, t->s->old, claim->old), err))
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
