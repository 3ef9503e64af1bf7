/* Lets the detectors link before region_paths.c does. */
#include "detect/region_paths.h"

__attribute__((weak)) bool detect_paths(const struct detector *d, const struct region *region,
					struct detections *found)
{
	(void)region;
	(void)found;
	return fail(d->err, ST_SYSTEM, "the path detector is missing");
}

__attribute__((weak)) bool detect_folders(const struct detector *d, const struct region *region,
					  struct detections *found)
{
	return detect_paths(d, region, found);
}

__attribute__((weak)) bool region_is_string(const struct region *region, struct range r,
					    bool *is_string_ret)
{
	(void)region;
	(void)r;
	*is_string_ret = false;
	return true;
}
