/* Turns the hits of the user's patterns into detections. */
#ifndef DETECT_HITS_H
#define DETECT_HITS_H

#include "detect/detect.h"

/* Searches the region's bytes, and each C++ name in it as it reads when demangled. A hit in bytes
 * that another detection's edit changes is removed by that edit, whichever is found first. */
bool detect_patterns(const struct detector *d, const struct region *region,
		     struct detections *found);
/* A quick test. If it is false, detect_patterns finds nothing in any part of `bytes`. */
bool may_have_hits(const struct detector *d, struct span bytes);

/* Adds a hit that nothing can mask, for the reason `why`. */
bool detections_add_hit(const struct detector *d, const struct region *region,
			struct pattern_hit hit, const char *why, struct detections *found);

/* Sets *why_ret to why a mask over `r` would harm the program, or to NULL. */
bool why_not_maskable(const struct region *region, struct range r, const char **why_ret);

#endif
