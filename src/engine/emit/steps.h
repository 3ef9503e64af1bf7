/* The steps of `emit`, in order. Private to this folder. */
#ifndef ENGINE_EMIT_STEPS_H
#define ENGINE_EMIT_STEPS_H

#include "engine/emit/emit.h"

bool stage_zeros(struct staging *staging, struct error *err);
/* Also counts the stored files of the result. */
bool name_stored_files(struct staging *staging, struct error *err);
bool stage_logs(struct staging *staging, struct error *err);
bool stage_regions(struct staging *staging, struct error *err);
bool stage_manifests(struct staging *staging, struct error *err);
bool list_items(struct staging *staging, struct error *err);
bool add_note(struct staging *staging, struct error *err);
bool sign_items(struct staging *staging, struct error *err);

/* Puts a file into the result, with the mode and the owner of `like`. It replaces one of the same
 * name, unless that has the same bytes. */
bool put_new_item(struct staging *staging, const char *path, const struct entry *like,
		  struct span content, struct error *err);

#endif
