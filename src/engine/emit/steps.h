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
bool sign_items(struct staging *staging, struct error *err);

#endif
