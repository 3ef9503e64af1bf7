/* Detectors of what is removed by writing zeros over it, one for each role of a region. */
#ifndef DETECT_BUILD_INFO_H
#define DETECT_BUILD_INFO_H

#include "detect/detect.h"

bool detect_build_info(const struct detector *d, const struct region *region,
		       struct detections *found);
bool detect_padding(const struct detector *d, const struct region *region,
		    struct detections *found);
bool detect_arguments(const struct detector *d, const struct region *region,
		      struct detections *found);

#endif
