#include "detect/detect.h"

#include "base/activity.h"
#include "detect/build_info.h"
#include "detect/debug_strings.h"
#include "detect/paths.h"
#include "detect/region_paths.h"

#define CUTS_CONVERSION "it cuts into a printf conversion"
#define NO_STRING "it is in data that is no string"

static bool cuts_conversion(struct span bytes, struct range r)
{
	struct range maskable = outside_conversions(bytes, r);

	return maskable.from != r.from || maskable.to != r.to;
}

/* Sets *why_ret to why a mask over `r` would harm the program, or to NULL. */
static bool why_not_maskable(const struct region *region, struct range r, const char **why_ret)
{
	bool is_string;

	if (!region_protects(region, r, why_ret))
		return false;
	if (!*why_ret)
		*why_ret = region->looked_up;
	if (!*why_ret && region->hashed)
		*why_ret = "the instructions hold this printf format's MD5; compile with "
			   "-mprintf-kind=hostcall";
	if (*why_ret || !region->loaded)
		return true;
	if (!region_is_string(region, r, &is_string))
		return false;
	if (!is_string)
		*why_ret = NO_STRING;
	else if (cuts_conversion(region->bytes, r))
		*why_ret = CUTS_CONVERSION;
	return true;
}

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

static bool add_hit(const struct detector *d, const struct region *region, struct pattern_hit hit,
		    struct detections *found)
{
	struct detection detection = detection_in(region, KIND_MATCH, hit.where);
	struct span value = span_range(region->bytes, hit.where);
	bool redact = d->patterns->at[hit.pattern].redact;

	/* What an earlier scrub masked stays masked, whatever the pattern. */
	if (is_masked(value) && (redact || span_has(value, "x")))
		return true;
	if (!why_not_maskable(region, hit.where, &detection.why))
		return false;
	if (!detection.why && region->role == REGION_DEBUG_STRING && checksum_in(region->bytes).len)
		detection.why = "it is in a checksum";
	if (!detection.why && !redact)
		detection.why = "a --deny pattern hits it; --redact would mask it";
	detection.pattern = (uint32_t)hit.pattern + 1;
	if (detection.why)
		return detections_add(d, region, detection, value, found);
	detection.remedy = REMEDY_SAFE;
	return detections_add_mask(d, region, detection, hit.where, found);
}

bool detect_patterns(const struct detector *d, const struct region *region,
		     struct detections *found)
{
	struct haystack subject = { .bytes = region->bytes };

	if (!d->patterns->len || (region->role == REGION_PADDING && span_is_zero(region->bytes)))
		return true;
	if (!patterns_search(d->patterns, d->matcher, d->limits, subject, &found->hits, d->err))
		return false;
	vec_each(hit, &found->hits)
		if (!activity_continue(d->err) || !add_hit(d, region, *hit, found))
			return false;
	return true;
}

bool detect_region(const struct detector *d, const struct region *region, struct detections *found)
{
	if (!region->bytes.len && region->role != REGION_UNREADABLE &&
	    region->role != REGION_DEBUG_NAME)
		return true;
	return detect_contents(d, region, found) && detect_patterns(d, region, found);
}
