/* The strings in bitcode and SPIR-V that only debuggers read. They are masked, since a NUL would
 * change their length. */
#ifndef DETECT_DEBUG_STRINGS_H
#define DETECT_DEBUG_STRINGS_H

#include "detect/detect.h"

/* The hex digits of a source file's checksum, or nothing. */
struct span checksum_in(struct span text);
bool detect_debug_string(const struct detector *d, const struct region *region,
			 struct detections *found);
/* The names of variables, functions and types are one finding per image. LLVM merges debug nodes
 * that are equal, so each name gets a mask of its own, such as "xxxx.1f". */
bool detect_debug_name(const struct detector *d, const struct region *region,
		       struct detections *found);

#endif
