#include "detect/build_info.h"

#include "base/text.h"

#define SHORTEST_FOLDER 4

static bool is_printable(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (text.data[i] < ' ')
			return false;
	return true;
}

/* Notes the build folders that DWARF's strings and line tables name. */
static bool gather_folders(const struct detector *d, const struct region *region,
			   struct detections *found)
{
	const char *section = region->section.name;

	if (!d->want_folders || !section || (!strstr(section, "_str") && !strstr(section, "_line")))
		return true;
	for (size_t at = 0; at < region->bytes.len; at++) {
		struct span text = span_string(span_from(region->bytes, at));

		at += text.len;
		if (text.len >= SHORTEST_FOLDER && is_printable(text) &&
		    !detections_add_debug_path(d, text, found))
			return false;
	}
	return true;
}

static bool add_zeros(const struct detector *d, const struct region *region,
		      struct detection detection, struct span value, struct detections *found)
{
	detection.why = region->fixed ? region->fixed : region->why;
	if (region->fixed)
		return detections_add(d, region, detection, value, found);
	detection.remedy = region->loaded ? REMEDY_ON_REQUEST : REMEDY_SAFE;
	if (!detections_add(d, region, detection, value, found) ||
	    !edits_fill(&found->edits, region->offset, region->bytes.len, 0, d->err))
		return false;
	return !region->with || edits_append(&found->edits, region->with, d->err);
}

bool detect_build_info(const struct detector *d, const struct region *region,
		       struct detections *found)
{
	char hex[2 * BUILD_ID_SHOWN + 1];
	struct span value = region->bytes;
	struct detection detection =
		detection_in(region, region->kind, (struct range){ .to = value.len });

	if (span_is_zero(region->bytes))
		return true;
	if (region->kind == KIND_DEBUG_INFO)
		value.len = 0;
	if (region->kind == KIND_BUILD_ID) {
		hex_encode(span_cut(value, 0, min_size(value.len, BUILD_ID_SHOWN)), hex);
		value = span_of(hex);
	}
	/* The decoded content of a compressed section is decided with the section's stored
	 * bytes. */
	if (region->decoded)
		detection.part_of = found->last_build_info;
	else
		found->last_build_info = found->list.len + 1;
	return gather_folders(d, region, found) && add_zeros(d, region, detection, value, found);
}

bool detect_padding(const struct detector *d, const struct region *region, struct detections *found)
{
	struct region rest =
		region_part(region, span_from(region->bytes, span_zeros(region->bytes)));

	if (!rest.bytes.len)
		return true;
	if (!rest.why)
		rest.why = "bytes that nothing owns";

	struct detection detection =
		detection_in(&rest, rest.kind, (struct range){ .to = rest.bytes.len });
	struct span text = span_string(rest.bytes);

	detection.is_sample = !span_is_zero(span_from(rest.bytes, text.len));
	return add_zeros(d, &rest, detection, text, found);
}
