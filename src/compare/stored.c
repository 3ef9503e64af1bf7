/* Reads stored code files within the memory limit, and judges their new names. */
#include "code/code.h"
#include "compare/claims.h"
#include "compare/code/formats.h"

bool check_new_name(const struct session *s, const struct claim *claim, bool has_changed,
		    struct hash content, struct error *err)
{
	struct hash was = stored_hash(entry_of(s->old, claim->old));
	struct hash is = stored_hash(entry_of(s->new, claim->new));

	if (hash_order(was, is) == 0)
		return !has_changed || fail(err, ST_CORRUPT, "changed, but keeps its old hash");
	/* Only the lower half must fit: where two contents have one hash, a scrub changes the upper
	 * half of one. */
	return is.lo == content.lo ||
	       fail(err, ST_CORRUPT, "its counterpart is not named after its content");
}

static bool stores(const struct capture *side, size_t beside, struct span digits)
{
	struct place place = side->places[beside];
	struct hash hash;

	return hash_parse(digits, &hash) &&
	       process_find(&side->processes.at[place.process], place.store, hash) != NO_FILE;
}

/* After two scrubs in a row, the map pairs one of the two files with the one in between, which
 * neither capture holds. */
static bool map_pairs(const struct session *s, const struct map *map, const struct claim *claim)
{
	struct hash_name old = hash_name(stored_hash(entry_of(s->old, claim->old)));
	struct hash_name new = hash_name(stored_hash(entry_of(s->new, claim->new)));

	if (map_has_file(map, new.text, old.text))
		return true;
	vec_each(pair, &map->files.keys) {
		struct span to = span_cut(*pair, 0, MAP_HASH_DIGITS);
		struct span from = span_from(*pair, MAP_HASH_DIGITS);

		if ((span_is(to, new.text) && !stores(s->old, claim->old, from)) ||
		    (span_is(from, old.text) && !stores(s->new, claim->new, to)))
			return true;
	}
	return false;
}

static bool compare_loaded(const struct session *s, struct checker *c, const struct claim *claim,
			   struct pair p)
{
	bool has_changed = !pair_equal(p);

	if (s->old->places[claim->old].role != ROLE_STORED)
		return compare_code(c, p);

	bool is_renamed =
		strcmp(entry_of(s->old, claim->old)->path, entry_of(s->new, claim->new)->path) != 0;
	struct hash content = is_renamed ? content_hash(mut_view(p.new)) : (struct hash){ 0 };
	if (!compare_code(c, p) || !check_new_name(s, claim, has_changed, content, c->err))
		return false;
	if (!is_renamed || !c->map)
		return true;
	return map_pairs(s, c->map, claim) ||
	       fail(c->err, ST_CORRUPT, "the map does not pair it with its counterpart");
}

static bool load_code(const struct checker *c, const struct capture *side, size_t file,
		      struct buf *bytes_ret)
{
	const struct entry *entry = entry_of(side, file);

	if (!limit_check(&c->rules->limits, LIMIT_BUNDLE_SIZE, entry->size, c->err))
		return tree_blame(&side->tree, entry, c->err);
	return tree_load_large(&side->tree, entry, bytes_ret, c->err);
}

/* Puts the file's name before any error but a difference. */
static bool blame_errors(const struct capture *side, size_t file, bool ok, struct error *err)
{
	if (ok || err->status == ST_CORRUPT)
		return ok;
	return tree_blame(&side->tree, entry_of(side, file), err);
}

bool compare_code_files(struct session *s, struct checker *c, const struct claim *claim)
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
		      struct definition_walk *walk)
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
