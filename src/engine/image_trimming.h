/* How trimming takes part in the pass over a code file. An image is searched whole, so that its
 * fingerprints are those of the original, and loses what goes only after its other edits. */
#ifndef ENGINE_IMAGE_TRIMMING_H
#define ENGINE_IMAGE_TRIMMING_H

#include "detect/detect.h"
#include "trim/trim.h"

/* Adds the choices and the doubts, and tells `detections` which bytes go. */
bool trimming_report(const struct detector *d, const struct trim *trim,
		     struct detections *detections, struct findings *found);
/* After the detections have been resolved. `image` describes `bytes` as they were. */
bool trimming_apply(const struct detector *d, const struct trim *trim, const struct image *image,
		    struct mut_span bytes);

#endif
