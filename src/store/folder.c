#include "store/folder.h"

#include "base/activity.h"
#include "store/tree.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>

bool folder_names(int dir, const char *path, struct arena *arena, struct strings *names_ret,
		  struct error *err)
{
	int fd = io_open_folder(dir, path);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);
	bool ok = stream != NULL;

	names_ret->len = 0;
	while (ok) {
		errno = 0;

		const struct dirent *found = readdir(stream);
		if (!found)
			break;
		if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
			continue;

		const char *name = arena_copy(arena, span_of(found->d_name), err);
		ok = name && vec_push(names_ret, err, name);
	}

	int problem = errno;
	if (stream)
		closedir(stream);
	else
		io_drop(&fd);
	strings_sort_unique(names_ret);
	errno = problem;
	if (ok && !problem)
		return true;
	error_set_errno(err, "cannot list the folder");
	errno = problem;
	return false;
}

static bool add_entry(struct tree *tree, const char *folder, const char *name, struct error *err)
{
	const char *path = path_join(&tree->text, folder, name, err);
	char target[PATH_MAX];
	struct stat st;

	if (!path)
		return false;
	if (fstatat(tree->input_fd, path, &st, AT_SYMLINK_NOFOLLOW) != 0)
		return fail_errno(err, "%s/%s", tree->name, path);

	struct entry entry = entry_from_stat(path, &st);
	if (entry.type == ENTRY_LINK) {
		ssize_t len = readlinkat(tree->input_fd, path, target, sizeof target);

		if (len < 0)
			return fail_errno(err, "%s/%s", tree->name, path);
		entry.source = arena_copy(
			&tree->text, (struct span){ .data = (uint8_t *)target, .len = len }, err);
	}
	return (entry.type != ENTRY_LINK || entry.source) && vec_push(&tree->entries, err, entry);
}

/* A folder that we may not enter matters only if it is part of the capture, which is for the
 * caller to say; `lost+found` is not. */
static bool list_one(struct tree *tree, size_t index, const struct limits *limits,
		     struct error *err)
{
	const char *folder = index == SIZE_MAX ? "" : tree->entries.at[index].path;
	struct strings names = { 0 };
	struct arena scratch = { 0 };
	bool ok = folder_names(tree->input_fd, folder, &scratch, &names, err);

	if (!ok && errno == EACCES && index != SIZE_MAX) {
		tree->entries.at[index].unlistable = EACCES;
		ok = true;
	} else if (!ok || !limit_check(limits, LIMIT_MEMBERS, tree->entries.len + names.len, err)) {
		ok = fail_in(err, "%s/%s", tree->name, folder);
	}
	vec_each(name, &names)
		ok = ok && activity_continue(err) && add_entry(tree, folder, *name, err);
	free(names.at);
	arena_free(&scratch);
	return ok;
}

bool folder_list(struct tree *tree, const struct limits *limits, struct error *err)
{
	if (!list_one(tree, SIZE_MAX, limits, err))
		return false;
	for (size_t i = 0; i < tree->entries.len; i++)
		if (tree->entries.at[i].type == ENTRY_FOLDER && !list_one(tree, i, limits, err))
			return false;
	tree_sort(tree);
	return true;
}

bool folder_is_within(const char *path, size_t entries_most, uint64_t bytes_most)
{
	struct limits limits = { .most[LIMIT_MEMBERS] = entries_most };
	struct tree tree = TREE_EMPTY;
	struct error ignored;
	uint64_t bytes = 0;
	bool listed = tree_open(&tree, path, &ignored) && folder_list(&tree, &limits, &ignored);

	vec_each(entry, &tree.entries)
		bytes += entry->size;
	tree_close(&tree);
	return listed && bytes <= bytes_most;
}

bool folder_remove(int dir, const char *name, struct error *err)
{
	if (unlinkat(dir, name, 0) == 0)
		return true;
	if (errno != EISDIR && errno != EPERM)
		return fail_errno(err, "cannot remove %s", name);

	int inner = io_open_folder(dir, name);
	bool ok = inner >= 0 ? folder_empty(inner, NULL, err) : fail_errno(err, "%s", name);
	io_drop(&inner);
	return ok && (unlinkat(dir, name, AT_REMOVEDIR) == 0 ||
		      fail_errno(err, "cannot remove %s", name));
}

bool folder_empty(int dir, const char *spared, struct error *err)
{
	struct strings names = { 0 };
	struct arena scratch = { 0 };
	bool ok = folder_names(dir, "", &scratch, &names, err);

	vec_each(name, &names)
		if (ok && (!spared || strcmp(*name, spared) != 0))
			ok = folder_remove(dir, *name, err);
	free(names.at);
	arena_free(&scratch);
	return ok;
}

bool folder_make_parents(const char *path, struct error *err)
{
	char partial[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(partial, sizeof partial, "%.*s", (int)(slash - path), path);
		if (access(partial, F_OK) != 0 && mkdirat(AT_FDCWD, partial, 0777) != 0 &&
		    errno != EEXIST)
			return fail_errno(err, "cannot create %s", partial);
	}
	return true;
}
