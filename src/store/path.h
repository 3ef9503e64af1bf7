/* File names, as text. */
#ifndef STORE_PATH_H
#define STORE_PATH_H

#include "base/memory.h"

const char *path_base(const char *path);
/* What comes before the last slash; empty if there is none. */
struct span path_parent(const char *path);
/* path_base and path_parent for a span. */
struct span span_base(struct span path);
struct span span_parent(struct span path);
/* Whether `path` is `folder` or lies below it. Everything lies below "". */
bool path_within(const char *path, struct span folder);
/* With a slash between them, unless `folder` is empty. */
char *path_join(struct arena *arena, const char *folder, const char *name, struct error *err);
/* The absolute path without links, of something that need not exist. */
char *path_resolve(struct arena *arena, const char *path, struct error *err);
/* Resolves `path`, and returns its folder, with its last name in *base_ret. Links are followed, so
 * that writing there replaces a link's target and not the link. */
const char *path_split(struct arena *arena, const char *path, const char **base_ret,
		       struct error *err);

#endif
