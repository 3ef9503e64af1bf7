/* Copies of known values, such as the capture's GPU identifiers, in plain text. */
#ifndef DETECT_IDENTIFIERS_H
#define DETECT_IDENTIFIERS_H

#include "base/needles.h"
#include "detect/detect.h"

/* Adds a detection for each copy, with a mask unless the region is fixed. */
bool detect_known_values(const struct detector *d, const struct needles *values,
			 const struct region *region, struct detections *found);

#endif
