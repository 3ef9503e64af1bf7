#include "store/path.h"

#include <errno.h>
#include <limits.h>

struct span span_base(struct span path)
{
	size_t at = path.len;

	while (at && path.data[at - 1] != '/')
		at--;
	return span_from(path, at);
}

struct span span_parent(struct span path)
{
	return span_cut(path, 0, path.len - min_size(path.len, span_base(path).len + 1));
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

struct span path_parent(const char *path)
{
	return span_parent(span_of(path));
}

bool path_within(const char *path, struct span folder)
{
	if (span_ends(folder, "/"))
		folder.len--;
	return !folder.len || (strncmp(path, (const char *)folder.data, folder.len) == 0 &&
			       (!path[folder.len] || path[folder.len] == '/'));
}

char *path_join(struct arena *arena, const char *folder, const char *name, struct error *err)
{
	bool slash = *folder && *name && !span_ends(span_of(folder), "/");

	return arena_printf(arena, err, "%s%s%s", folder, slash ? "/" : "", name);
}

char *path_resolve(struct arena *arena, const char *path, struct error *err)
{
	char resolved[PATH_MAX];
	char *known = arena_copy(arena, span_of(path), err);
	size_t len = strlen(path);

	if (!known)
		return NULL;
	/* Takes names off the end until the rest exists. */
	while (!realpath(len ? known : ".", resolved)) {
		if (errno != ENOENT || !len) {
			error_set_errno(err, "%s", *path ? path : ".");
			return NULL;
		}
		for (len--; len && known[len - 1] != '/';)
			len--;
		known[len] = '\0';
	}

	char *whole = path_join(arena, resolved, path + len, err);
	for (len = whole ? strlen(whole) : 0; len > 1 && whole[len - 1] == '/';)
		whole[--len] = '\0';
	return whole;
}

const char *path_split(struct arena *arena, const char *path, const char **base_ret,
		       struct error *err)
{
	const char *whole = path_resolve(arena, path, err);

	if (!whole)
		return NULL;
	*base_ret = path_base(whole);
	return arena_copy(arena, span_cut(span_of(whole), 0, max_size(1, path_parent(whole).len)),
			  err);
}
