/* Decides what becomes of one code file. */
#ifndef ENGINE_CODE_FILE_H
#define ENGINE_CODE_FILE_H

#include "engine/plan.h"

/* One thread's memory, kept from file to file; valid when zeroed. */
struct desk {
	struct workspace work;
	struct buf file;
	size_t seal_room; /* set by the caller, and */
	bool unsealed;    /* by code_file_judge: as in struct inspection */
};

/* desk->file holds the file, and comes out scrubbed if the fate is FATE_CHANGED and the plan
 * edits. Sets the file's `code`, which stays NULL if it turns out to be data, and its `fate`. */
bool code_file_judge(struct plan *plan, size_t file, struct desk *desk, struct error *err);
/* Whether only its content can tell that a stored file is code. */
bool code_file_is_doubtful(const struct plan *plan, size_t file);

#endif
