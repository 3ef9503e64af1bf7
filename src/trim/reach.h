/* Which pieces of an image stay: those that replay can reach, and those in doubt. */
#ifndef TRIM_REACH_H
#define TRIM_REACH_H

#include "findings/definitions.h"
#include "trim/linked_image.h"

struct fate {
	bool stays;
	uint8_t doubt; /* if it stays only for that */
};

struct reach {
	struct fate *fates;  /* one for each piece; the caller frees it */
	bool is_obscure;     /* something that stays may refer to any piece, so `fates` is void */
	bool keeps_all_data; /* as in struct origin */
	uint64_t first_indexed; /* as in struct links, over all that stays */
};

/* `roots` are the kernels and variables that replay looks up in the image. */
bool reach_find(const struct linked_image *image, const struct defined_names *roots,
		bool keeps_all_data, struct reach *reach_ret, struct error *err);

#endif
