#include "store/member.h"

#include "base/activity.h"
#include "store/reader.h"

#include <limits.h>

#define DEPTH_MOST 64

const char *member_path(struct tree *tree, const char *name, struct error *err)
{
	char *path = arena_copy(&tree->text, span_of(name), err), *out = path;
	size_t depth = 0;

	for (size_t len; path && *name; name += len + (name[len] == '/')) {
		len = strcspn(name, "/");
		if (len == 0 || (len == 1 && name[0] == '.'))
			continue;
		if ((len == 2 && name[0] == '.' && name[1] == '.') || len > NAME_MAX ||
		    ++depth > DEPTH_MOST || out - path > PATH_MAX / 2) {
			error_set(err, ST_CORRUPT,
				  "a member's name has \"..\" in it or is too long");
			return NULL;
		}
		if (out != path)
			*out++ = '/';
		out = mempcpy(out, name, len);
	}
	if (path)
		*out = '\0';
	return path;
}

static bool is_hard_link(const struct entry *entry)
{
	return entry->type == ENTRY_FILE && entry->source;
}

static bool same_content(const struct tree *tree, const struct entry *a, const struct entry *b,
			 bool *same_ret, struct error *err)
{
	struct reader x, y;
	uint64_t differs = UINT64_MAX;
	bool ok = a->type != ENTRY_FILE || b->type != ENTRY_FILE ||
		  (a->holder == b->holder && a->place == b->place && a->size == b->size) ||
		  (reader_open(tree, a, &x, err) && reader_open(tree, b, &y, err) &&
		   readers_differ(&x, &y, &differs, err));

	*same_ret = a->type == b->type && differs == UINT64_MAX &&
		    (a->type != ENTRY_LINK || strcmp(a->source, b->source) == 0);
	return ok;
}

/* tar stores a file that it is given twice as a hard link to itself. */
static void drop_self_links(struct tree *tree)
{
	struct entry *all = tree->entries.at;
	size_t kept = 0;

	tree_sort(tree);
	for (size_t i = 0; i < tree->entries.len; i++) {
		bool repeated =
			(kept && strcmp(all[kept - 1].path, all[i].path) == 0) ||
			(i + 1 < tree->entries.len && !strcmp(all[i + 1].path, all[i].path));

		if (!repeated || !is_hard_link(&all[i]) || strcmp(all[i].source, all[i].path) != 0)
			all[kept++] = all[i];
	}
	tree->entries.len = kept;
}

/* tar lets a later member replace an earlier one. The earlier would then never be inspected. */
static bool drop_repeats(struct tree *tree, struct error *err)
{
	size_t kept = 0;

	tree_sort(tree);
	vec_each(entry, &tree->entries) {
		struct entry *last = kept ? &tree->entries.at[kept - 1] : NULL;
		bool same = true;

		if (!last || strcmp(last->path, entry->path) != 0) {
			tree->entries.at[kept++] = *entry;
			continue;
		}
		if (!same_content(tree, last, entry, &same, err))
			return false;
		if (!same)
			return fail(err, ST_CORRUPT, "holds two different members of one name");
	}
	tree->entries.len = kept;
	return true;
}

static bool resolve_hard_links(struct tree *tree, struct error *err)
{
	vec_each(entry, &tree->entries) {
		const struct entry *target = entry;
		const char *path = entry->path;

		for (int hops = 0; target && is_hard_link(target); hops++)
			target = hops < DEPTH_MOST ? tree_find(tree, target->source) : NULL;
		if (!target || (target != entry && target->type == ENTRY_FOLDER))
			return fail(err, ST_CORRUPT, "a hard link's target is not in the archive");
		*entry = *target;
		entry->path = path;
	}
	return true;
}

/* Adds one level of missing folders, and says whether there were any. */
static bool add_parents(struct tree *tree, bool *added_ret, struct error *err)
{
	VEC(struct entry) added = { 0 };
	struct span previous = { 0 };
	bool ok = true;

	vec_each(entry, &tree->entries) {
		struct span parent = path_parent(entry->path);
		char name[PATH_MAX];

		if (!ok || !parent.len || span_equal(parent, previous))
			continue;
		previous = parent;
		*(char *)mempcpy(name, parent.data, parent.len) = '\0';

		const struct entry *found = tree_find(tree, name);
		struct entry folder = { .type = ENTRY_FOLDER, .implied = true };
		if (found && found->type != ENTRY_FOLDER)
			ok = fail(err, ST_CORRUPT, "a member lies below a file or a link");
		else if (!found)
			ok = (folder.path = arena_copy(&tree->text, parent, err)) &&
			     vec_push(&added, err, folder);
	}
	*added_ret = added.len;
	vec_each(folder, &added)
		ok = ok && vec_push(&tree->entries, err, *folder);
	free(added.at);
	return ok && drop_repeats(tree, err);
}

bool members_settle(struct tree *tree, const struct limits *limits, struct error *err)
{
	drop_self_links(tree);

	bool ok = resolve_hard_links(tree, err) && drop_repeats(tree, err);
	for (bool added = true; ok && added;)
		ok = activity_continue(err) && add_parents(tree, &added, err) &&
		     limit_check(limits, LIMIT_MEMBERS, tree->entries.len, err);
	return ok;
}
