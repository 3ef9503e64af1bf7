#include "store/path.h"

#include <errno.h>
#include <limits.h>

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

struct span path_parent(const char *path)
{
	const char *slash = strrchr(path, '/');

	return span_cut(span_of(path), 0, slash ? (size_t)(slash - path) : 0);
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
			error_set_errno(err, "%s", path);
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
