/* Flang names the symbol of a short string constant after its content, in hex: _QQclX2F746D70.
 * Older versions have a dot for the X. */
#ifndef DETECT_HEX_NAMES_H
#define DETECT_HEX_NAMES_H

#include "detect/detect.h"

/* The paths that such names spell, in a region of names. */
bool detect_hex_names(const struct detector *d, const struct region *region,
		      struct detections *found);

#endif
