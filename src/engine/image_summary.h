/* What the findings of a file say of each image in it. Names from the input are hidden unless they
 * are known to be harmless or values are wanted. */
#ifndef ENGINE_IMAGE_SUMMARY_H
#define ENGINE_IMAGE_SUMMARY_H

#include "detect/detect.h"

/* Appends it to found->images. */
bool image_begin(const struct detector *d, const struct code_part *part, struct findings *found);
bool image_add_kernel(const struct detector *d, struct span name, uint32_t index,
		      struct findings *found);
bool image_finish(const struct detector *d, const struct image_facts *facts, uint32_t index,
		  struct findings *found);

#endif
