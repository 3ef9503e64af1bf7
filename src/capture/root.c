/* Finds where a capture starts: in a folder, or among the members of a container. */
#include "capture/layout.h"
#include "store/folder.h"
#include "store/reader.h"

#include <limits.h>
#include <stdio.h>

static bool exists(int dir, const char *folder, const char *name)
{
	char path[PATH_MAX];
	struct stat st;

	snprintf(path, sizeof path, "%s/%s", folder, name);
	return fstatat(dir, path, &st, AT_SYMLINK_NOFOLLOW) == 0 ||
	       (errno != ENOENT && errno != ENOTDIR);
}

bool layout_looks_like_capture(int dir, const char *path, bool *verdict_ret, struct error *err)
{
	struct strings names = { 0 };
	struct arena scratch = { 0 };
	bool ok = folder_names(dir, path, &scratch, &names, err);
	int stores = 0;

	*verdict_ret = false;
	for (size_t i = 0; ok && i < names.len; i++) {
		const char *name = names.at[i], *inner;

		stores += strcmp(name, "blobs") == 0 || strcmp(name, "code_objects") == 0;
		*verdict_ret |= strcmp(name, EVENTS_NAME) == 0 || stores == STORE_COUNT;
		if (is_process_name(span_of(name)) &&
		    (ok = (inner = path_join(&scratch, path, name, err))))
			*verdict_ret |=
				exists(dir, inner, EVENTS_NAME) || exists(dir, inner, "blobs");
	}
	free(names.at);
	arena_free(&scratch);
	return ok;
}

/* Whether the archive was made of the process folder alone. `tar c pid-7` and `tar c capture`
 * differ in whether the folder above has a member of its own. */
static bool was_sent_alone(const struct tree *tree, struct span root, struct span process)
{
	bool process_listed = !root.len;

	vec_each(entry, &tree->entries) {
		struct span path = span_of(entry->path);

		if (span_equal(path, process))
			process_listed |= !entry->implied;
		else if (span_equal(path, root) ? !entry->implied
						: span_equal(path_parent(entry->path), root) &&
							  !span_starts(span_base(path), "._") &&
							  !span_is(span_base(path), "__MACOSX"))
			return false;
	}
	return process_listed && (root.len || !tree->lists_top);
}

bool layout_find_root(struct tree *tree, struct error *err)
{
	struct span root = { .len = SIZE_MAX }, process = { 0 };
	bool several = false;

	vec_each(entry, &tree->entries) {
		/* It may be the capture, or some of its processes. */
		if (entry->unopened)
			return tree_refuse_unopened(tree, entry, err);
		if (strcmp(path_base(entry->path), EVENTS_NAME) != 0)
			continue;

		struct span folder = path_parent(entry->path);
		struct span top = is_process_name(span_base(folder)) ? span_parent(folder) : folder;
		if (top.len < root.len) {
			root = top;
			process = folder;
		}
	}
	if (!root.data)
		return fail(err, ST_NOT_CAPTURE, "%s: not a capture: it holds no " EVENTS_NAME,
			    tree->name);
	vec_each(entry, &tree->entries)
		several |= strcmp(path_base(entry->path), EVENTS_NAME) == 0 &&
			   !path_within(entry->path, root);
	if (several)
		return fail(err, ST_REFUSED,
			    "%s: holds several captures; unpack it and use --recursive",
			    tree->name);
	if (process.len > root.len && was_sent_alone(tree, root, process))
		root = process;
	return tree_reroot(tree, root, err);
}
