#include "detect/detect.h"

#include "detect/build_info.h"
#include "detect/debug_strings.h"
#include "detect/hits.h"
#include "detect/paths.h"
#include "detect/region_paths.h"
#include "detect/renamed.h"

static bool detect_compiler_strings(const struct detector *d, const struct region *region,
				    struct detections *found)
{
	struct span bytes = region->bytes, needle = span_of("clang version ");

	for (size_t at = 0; (at += span_find(span_from(bytes, at), needle)) < bytes.len;) {
		struct range text = { .from = at, .to = at + needle.len };

		while (text.to < bytes.len && bytes.data[text.to] - 0x20u < 0x5f)
			text.to++;

		struct detection detection = detection_in(region, KIND_COMPILER_ID, text);
		if (region->loaded && !why_not_maskable(region, text, &detection.why))
			return false;
		if (!detection.why) {
			detection.remedy = region->loaded ? REMEDY_ON_REQUEST : REMEDY_SAFE;
			detection.why = region->loaded ? "it is in loaded data" : NULL;
		}
		if (!detections_add_mask(d, region, detection, text, found))
			return false;
		at = text.to;
	}
	return true;
}

static bool detect_unreadable(const struct detector *d, const struct region *region,
			      struct detections *found)
{
	struct detection detection =
		detection_in(region, KIND_UNREADABLE, (struct range){ .to = region->bytes.len });

	/* The remedy is to leave the whole file out, which is no edit of its bytes. */
	detection.remedy = REMEDY_ON_REQUEST;
	detection.why = arena_copy(&found->text, span_of(region->why), d->err);
	return detection.why && detections_add(d, region, detection, (struct span){ 0 }, found);
}

bool detect_contents(const struct detector *d, const struct region *region,
		     struct detections *found)
{
	switch (region->role) {
	case REGION_NUMBERS:
	case REGION_DATA:
	case REGION_OBJECT:
	case REGION_TEXT:
		if (!region->names_only && !region->host &&
		    !detect_compiler_strings(d, region, found))
			return false;
		return detect_paths(d, region, found);
	case REGION_INSTRUCTIONS:
		return detect_paths(d, region, found);
	case REGION_UNREADABLE:
		return detect_unreadable(d, region, found);
	case REGION_FILE_NAME:
	case REGION_FOLDER_NAME:
		return detect_folders(d, region, found);
	case REGION_BUILD_INFO:
		return detect_build_info(d, region, found);
	case REGION_PADDING:
		return detect_padding(d, region, found);
	case REGION_ARGUMENTS:
		return detect_arguments(d, region, found);
	case REGION_DEBUG_STRING:
		return detect_debug_string(d, region, found);
	case REGION_DEBUG_NAME:
		return detect_debug_name(d, region, found);
	}
	return true;
}

bool detect_region(const struct detector *d, const struct region *region, struct detections *found)
{
	if (!region->bytes.len && region->role != REGION_UNREADABLE &&
	    region->role != REGION_DEBUG_NAME)
		return true;
	return detect_contents(d, region, found) && detect_patterns(d, region, found) &&
	       detect_renamed(d, region, found);
}

bool detect_misfit(const struct detector *d, const struct code_part *part, struct detections *found)
{
	struct error cause = *d->err;
	struct region region = { .bytes = part->bytes,
				 .role = REGION_UNREADABLE,
				 .why = cause.text };

	return cause.status == ST_CORRUPT && detect_contents(d, &region, found);
}
