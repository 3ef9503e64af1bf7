/* Pairs every file of the original with its counterpart, and leaves none of either side over. */
#include "base/activity.h"
#include "compare/session.h"

struct orphan {
	struct digest identity;
	size_t file;
};

struct pairing {
	struct session *s;
	bool *claimed;              /* for each new file */
	VEC(struct orphan) orphans; /* the new code files, sorted */
	struct buf old_bytes, new_bytes;
};

bool note_difference(struct session *s, const struct plan *side, size_t file)
{
	struct comparison_result *result = s->result;
	bool hidden =
		side->capture.places[file].role == ROLE_FOREIGN && !s->referee.rules->want_values;
	struct difference difference = { hidden ? "(a foreign file)"
						: plan_entry(side, file)->path };

	if (s->err->status != ST_CORRUPT)
		return false;
	return result->differences++ >= DIFFERENCES_KEPT ||
	       ((difference.what = arena_copy(&result->text, span_of(s->err->text), s->err)) &&
		vec_push(&result->first, s->err, difference));
}

bool may_be_left_out(const struct session *s, size_t old_file)
{
	const struct file_plan *file = &s->old->files[old_file];

	return file->fate == FATE_LEFT_OUT && asked_to_remove(&s->referee, KIND_UNREADABLE);
}

static bool compare_bytes(struct session *s, const struct entry *old, const struct entry *new)
{
	struct reader a, b;
	uint64_t at = 0;

	if (old->type != new->type ||
	    (old->type == ENTRY_LINK && strcmp(old->source, new->source) != 0))
		return fail(s->err, ST_CORRUPT, "is another type of file, or links elsewhere");
	if (old->type != ENTRY_FILE)
		return true;
	if (!reader_open(&s->old->capture.tree, old, &a, s->err))
		return false;

	bool ok = reader_open(&s->new->capture.tree, new, &b, s->err) &&
		  reader_close(&b, readers_differ(&a, &b, &at, s->err), s->err);
	return reader_close(&a, ok, s->err) &&
	       (at == UINT64_MAX || fail(s->err, ST_CORRUPT, "differs at byte %zu", at));
}

static bool compare_files(struct pairing *p, size_t old_file, size_t new_file)
{
	struct session *s = p->s;
	const struct entry *old = plan_entry(s->old, old_file), *new = plan_entry(s->new, new_file);

	if (s->old->capture.places[old_file].role == ROLE_MANIFEST)
		return compare_manifests(s, old_file, new_file);
	if (!s->old->files[old_file].code || plan_is_buffer(s->old, old_file))
		return compare_bytes(s, old, new);
	return tree_load(&s->old->capture.tree, old, SIZE_MAX, &p->old_bytes, s->err) &&
	       limit_check(&s->referee.rules->limits, LIMIT_BUNDLE_SIZE, new->size, s->err) &&
	       tree_load(&s->new->capture.tree, new, SIZE_MAX, &p->new_bytes, s->err) &&
	       compare_code(&s->referee,
			    (struct pair){ buf_span(&p->old_bytes), buf_span(&p->new_bytes) });
}

static struct orphan orphan_of(const struct plan *plan, size_t file)
{
	struct place place = plan->capture.places[file];
	struct orphan orphan = { .file = file };

	put_le(orphan.identity.bytes, 8, (uint64_t)place.process << 8 | place.store);
	vec_each(image, &plan->files[file].code->images) {
		struct digest identity = image_identity(image);

		digest_add(&orphan.identity, (struct span){ identity.bytes, sizeof identity });
	}
	return orphan;
}

static int by_identity(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct digest));
}

/* Code that no record names is found again by its instructions. */
static bool find_orphan(struct pairing *p, size_t old_file)
{
	struct orphan key = orphan_of(p->s->old, old_file);

	error_set(p->s->err, ST_CORRUPT, "has no counterpart with the same instructions");
	for (size_t i = vec_first_from(&p->orphans, &key, by_identity);
	     i < p->orphans.len && by_identity(&p->orphans.at[i], &key) == 0; i++) {
		const struct orphan *like = &p->orphans.at[i];

		if (compare_files(p, old_file, like->file))
			return p->claimed[like->file] = true;
		if (p->s->err->status != ST_CORRUPT)
			break;
	}
	return false;
}

static bool may_be_missing(const struct session *s, size_t file)
{
	switch (s->old->capture.places[file].role) {
	case ROLE_FOREIGN:
		return may_remove(&s->referee, KIND_FOREIGN_FILE);
	case ROLE_LEFTOVER:
		return may_remove(&s->referee, KIND_LEFTOVER);
	default:
		return may_be_left_out(s, file);
	}
}

/* Folders come and go with their files; a signature is made anew or left out. */
static bool is_incidental(const struct plan *plan, size_t file)
{
	enum role role = plan->capture.places[file].role;

	return role == ROLE_FOLDER || role == ROLE_SHARD || role == ROLE_SIGNING;
}

static bool pair_file(struct pairing *p, size_t old_file)
{
	struct session *s = p->s;
	const struct entry *old = plan_entry(s->old, old_file);
	const struct entry *namesake = s->new->capture.tree.type == TREE_FILE
					       ? plan_entry(s->new, 0)
				       : old->outside ? NULL
						      : tree_find(&s->new->capture.tree, old->path);
	size_t new_file = s->counterpart[old_file];
	bool is_buffer = plan_is_buffer(s->old, old_file);

	activity_advance(old->size);
	s->result->buffers += is_buffer;
	s->result->code_files += s->old->files[old_file].code != NULL;
	if (new_file == NO_COUNTERPART || is_buffer)
		new_file = namesake ? plan_index(s->new, namesake) : NO_COUNTERPART;
	if (is_buffer && s->counterpart[old_file] < LEFT_OUT &&
	    s->counterpart[old_file] != new_file)
		return fail(s->err, ST_CORRUPT, "is a buffer, but references to it changed");
	if (new_file >= LEFT_OUT)
		return may_be_missing(s, old_file) ||
		       (s->old->files[old_file].code && !is_buffer
				? find_orphan(p, old_file)
				: fail(s->err, ST_CORRUPT, "is missing"));
	p->claimed[new_file] = true;
	return s->old->capture.places[old_file].role == ROLE_EVENTS ||
	       compare_files(p, old_file, new_file);
}

static bool pair_files(struct pairing *p)
{
	struct session *s = p->s;
	uint64_t total = 0;

	for (size_t i = 0; i < plan_file_count(s->new); i++)
		if (s->new->files[i].code && !vec_push(&p->orphans, s->err, orphan_of(s->new, i)))
			return false;
	vec_sort(&p->orphans, by_identity);
	vec_each(entry, &s->old->capture.tree.entries)
		total += entry->size;
	activity_begin("comparing", total);
	for (size_t i = 0; i < plan_file_count(s->old); i++)
		if (!is_incidental(s->old, i) && !pair_file(p, i) && !note_difference(s, s->old, i))
			return false;
	for (size_t i = 0; i < plan_file_count(s->new); i++) {
		if (p->claimed[i] || is_incidental(s->new, i))
			continue;
		error_set(s->err, ST_CORRUPT, "is only in the scrubbed capture");
		if (!note_difference(s, s->new, i))
			return false;
	}
	return true;
}

/* Where the processes differ, so do their files, and that is reported with the files. */
static bool compare_processes(struct session *s)
{
	const struct capture *old = &s->old->capture, *new = &s->new->capture;

	for (size_t i = 0; i < min_size(old->processes.len, new->processes.len); i++)
		if (strcmp(old->processes.at[i].folder, new->processes.at[i].folder) == 0 &&
		    old->processes.at[i].events && new->processes.at[i].events &&
		    !compare_events(s, i))
			return false;
	if (old->processes.len == new->processes.len)
		return true;
	error_set(s->err, ST_CORRUPT, "the captures have %zu and %zu processes", old->processes.len,
		  new->processes.len);
	return note_difference(s, s->old, 0);
}

bool compare_captures(const struct plan *original, const struct plan *scrubbed,
		      struct comparison_result *result_ret, struct error *err)
{
	struct session s = {
		original,   scrubbed,
		NULL,       { &original->job.policy->rules, &original->identifiers, .err = err },
		result_ret, err
	};
	struct pairing p = { &s };

	if ((original->capture.tree.type == TREE_FILE) !=
	    (scrubbed->capture.tree.type == TREE_FILE))
		return fail(err, ST_REFUSED, "a capture cannot be compared with a single file");

	bool ok = (s.counterpart =
			   alloc_array(plan_file_count(original), sizeof *s.counterpart, err)) &&
		  (p.claimed = alloc_array(plan_file_count(scrubbed), sizeof *p.claimed, err));
	for (size_t i = 0; ok && i < plan_file_count(original); i++)
		s.counterpart[i] = NO_COUNTERPART;
	ok = ok && compare_processes(&s) && pair_files(&p);
	free(s.counterpart);
	free(p.claimed);
	free(p.orphans.at);
	buf_free(&p.old_bytes);
	buf_free(&p.new_bytes);
	workspace_free(&s.referee.work);
	return ok;
}

void comparison_free(struct comparison_result *result)
{
	free(result->first.at);
	arena_free(&result->text);
}
