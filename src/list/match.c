/* Ties the images of a capture back to the private files that they came from. */
#include "code/code.h"
#include "list/inventory.h"

struct key {
	struct digest digest;
	enum match_basis basis;
	struct listed_image *listed;
};

struct matcher_state {
	struct inventory *inventory;
	VEC(struct key) keys; /* sorted */
	struct rules rules;
	struct workspace work;
	struct buf file;
	struct error *err;
};

/* False if the image has nothing to go by on that basis. */
static bool key_of(const struct image *image, enum match_basis basis, struct key *key_ret)
{
	*key_ret = (struct key){ image->code_hash, basis };
	if (basis == MATCH_IDENTITY)
		key_ret->digest = image_identity(image);
	if (basis == MATCH_BUILD_ID && image->build_id)
		key_ret->digest = digest_of(span_of(image->build_id));
	return basis == MATCH_BUILD_ID ? image->build_id != NULL
				       : !span_is_zero((struct span){ key_ret->digest.bytes,
								      sizeof key_ret->digest });
}

static int by_key(const void *a, const void *b)
{
	const struct key *x = a, *y = b;

	return x->basis != y->basis ? order_of(x->basis, y->basis)
				    : memcmp(&x->digest, &y->digest, sizeof x->digest);
}

static void offer(struct matcher_state *m, const struct key *key, const char *path)
{
	for (size_t i = vec_first_from(&m->keys, key, by_key);
	     i < m->keys.len && by_key(&m->keys.at[i], key) == 0; i++) {
		const struct key *found = &m->keys.at[i];

		if (found->listed->basis < key->basis) {
			found->listed->basis = key->basis;
			found->listed->match = path;
		}
	}
}

static bool match_file(struct matcher_state *m, const struct tree *tree, const struct entry *entry)
{
	struct findings found = { 0 };
	struct inspection ins = inspection_start(&m->rules, &m->work, &found, m->err);
	const char *path = NULL;

	if (!tree_load(tree, entry, CODE_HEAD_SIZE, &m->file, m->err))
		return false;
	if (!code_format_of(buf_span(&m->file)))
		return tree->type != TREE_FILE ||
		       fail(m->err, ST_REFUSED, "%s: holds no code to match", tree->name);
	ins.dry = true;

	bool ok = (path = path_join(&m->inventory->text, tree->name,
				    tree->type == TREE_FILE ? "" : entry->path, m->err)) &&
		  tree_load(tree, entry, SIZE_MAX, &m->file, m->err) &&
		  ((code_is_host_program(buf_span(&m->file))
			    ? code_inspect_host_program(&ins, buf_span(&m->file))
			    : code_inspect_file(&ins, &m->file)) ||
		   m->err->status == ST_NOT_CAPTURE || tree_blame(tree, entry, m->err));
	vec_each(image, &found.images) {
		struct key key;

		for (enum match_basis basis = MATCH_CODE_HASH; ok && basis <= MATCH_BUILD_ID;
		     basis++)
			if (key_of(image, basis, &key))
				offer(m, &key, path);
	}
	findings_free(&found);
	return ok;
}

static bool match_path(struct matcher_state *m, const char *path)
{
	struct arena scratch = { 0 };
	struct listing_rules rules = { &m->rules.limits,
				       destination_spool_folder(NULL, path, &scratch, m->err),
				       EVENTS_NAME };
	struct tree tree = TREE_EMPTY;
	bool ok = tree_open(&tree, path, m->err) && tree_list(&tree, &rules, m->err);

	vec_each(entry, &tree.entries)
		if (ok && entry->type == ENTRY_FILE)
			ok = match_file(m, &tree, entry);
	tree_close(&tree);
	arena_free(&scratch);
	return ok;
}

bool inventory_match(struct inventory *inventory, const struct plan *plan,
		     const struct strings *paths, struct error *err)
{
	struct matcher_state m = {
		inventory, .rules = { ~(kind_set)0, .limits = plan->job.policy->rules.limits },
		.err = err
	};
	bool ok = true;

	inventory->searched = true;
	vec_each(listed, &inventory->images) {
		struct key key;

		for (enum match_basis basis = MATCH_CODE_HASH; ok && basis <= MATCH_BUILD_ID;
		     basis++) {
			if (key_of(listed->image, basis, &key)) {
				key.listed = listed;
				ok = vec_push(&m.keys, err, key);
			}
		}
	}
	vec_sort(&m.keys, by_key);
	vec_each(path, paths)
		ok = ok && match_path(&m, *path);
	free(m.keys.at);
	workspace_free(&m.work);
	buf_free(&m.file);
	return ok;
}
