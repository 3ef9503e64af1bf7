/* The paths in a region. docs/paths.md states the rule. */
#ifndef DETECT_REGION_PATHS_H
#define DETECT_REGION_PATHS_H

#include "detect/detect.h"

/* For regions of text, data, numbers or instructions. */
bool detect_paths(const struct detector *d, const struct region *region, struct detections *found);
/* For REGION_FILE_NAME and REGION_FOLDER_NAME. */
bool detect_folders(const struct detector *d, const struct region *region,
		    struct detections *found);
/* The paths that flang's symbols spell in hex, in a region of names. */
bool detect_hex_names(const struct detector *d, const struct region *region,
		      struct detections *found);
/* Whether the bytes `r` are proven to lie within one string, so that a mask changes no number. */
bool region_is_string(const struct region *region, struct range r, bool *is_string_ret);

#endif
