#include "detect/identifiers.h"

bool detect_known_values(const struct detector *d, const struct needles *values,
			 const struct region *region, struct detections *found)
{
	const struct needle *needle;

	for (size_t at = 0; (needle = needles_find(values, region->bytes, &at));
	     at += needle->len) {
		struct range where = { at, at + needle->len };
		struct detection copy = detection_in(region, needle->tag, where);

		copy.remedy = REMEDY_SAFE;
		if (!detections_add_mask(d, region, copy, where, found))
			return false;
	}
	return true;
}
