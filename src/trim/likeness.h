/* Tells whether the copies of a kernel in two images are the same, wherever each lies. */
#ifndef TRIM_LIKENESS_H
#define TRIM_LIKENESS_H

#include "trim/linked_image.h"

struct likeness {
	bool is_known;  /* else the kernel is like no other */
	bool has_state; /* it reaches a variable that it or the host can change */
	struct digest
		digest; /* of the target, the metadata, and all that the descriptor leads to */
};

/* `kernel` is a name that the image defines. */
bool likeness_of(const struct linked_image *image, struct span kernel,
		 struct likeness *likeness_ret, struct error *err);

#endif
