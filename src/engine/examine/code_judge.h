/* What the findings in a code file mean, given how the records use it. */
#ifndef ENGINE_EXAMINE_CODE_JUDGE_H
#define ENGINE_EXAMINE_CODE_JUDGE_H

#include "engine/code_queue.h"
#include "engine/examine/examination.h"

struct judged_code {
	struct findings *found; /* the caller's; NULL if the file turned out to be data */
	bool changes, goes;
	bool unsealed; /* the bundle's MD5 is still zero; pass it to sealer_add */
};

/* Leaves the scrubbed file in turn->bytes if it changes and `edit` is set. */
bool judge_code(const struct examination *e, struct code_turn *turn, bool edit, size_t seal_room,
		struct judged_code *judged_ret, struct error *err);

#endif
