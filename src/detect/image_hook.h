/* How renaming takes part in the pass over a code file. */
#ifndef DETECT_IMAGE_HOOK_H
#define DETECT_IMAGE_HOOK_H

#include "detect/detect.h"

/* What replay does with a file of code. If it uses it as data, no byte of it may change. */
enum code_use { USED_AS_CODE, USED_AS_DATA, USED_AS_BOTH };

/* Called on each image and container before it is read. The edits that it adds to found->required
 * are applied at once, in memory and even by `check`, so that the detectors see the new names. */
struct image_hook {
	bool (*detect)(void *context, const struct detector *d, const struct code_part *part,
		       enum code_use use, struct detections *found);
	void *context;
	const struct terms *renamed; /* for the detectors */
};

#endif
