#include "detect/build_info.h"

#include "base/text.h"

#define SHORTEST_FOLDER 4
#define DW_FORM_STRING 0x08
#define DWARF_64 0xffffffff

static bool is_printable(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (text.data[i] < ' ')
			return false;
	return is_utf8(text);
}

static bool gather_from_strings(const struct detector *d, struct span strings,
				struct detections *found)
{
	for (size_t at = 0; at < strings.len; at++) {
		struct span text = span_string(span_from(strings, at));

		at += text.len;
		if (text.len >= SHORTEST_FOLDER && is_printable(text) &&
		    !detections_add_debug_path(d, text, found))
			return false;
	}
	return true;
}

/* Takes a line table off `tables`, and returns the part of its header that has names, if any does.
 * The rest is numbers and checksums, which spell paths by chance. */
static struct span next_line_table_names(struct cursor *tables)
{
	uint64_t len = cursor_le(tables, sizeof(uint32_t));
	size_t width = len == DWARF_64 ? sizeof(uint64_t) : sizeof(uint32_t);
	struct cursor table = { .rest = cursor_take(
					tables, len == DWARF_64 ? cursor_le(tables, width) : len) };
	uint64_t version = cursor_le(&table, sizeof(uint16_t));
	bool has_strings = version < 5;

	cursor_take(&table, version >= 5 ? 2 : 0); /* the sizes of an address and of a segment */

	struct cursor header = { .rest = cursor_take(&table, cursor_le(&table, width)) };
	cursor_take(&header, version >= 4 ? 5 : 4);                   /* how lines advance */
	cursor_take(&header, max_size(cursor_le(&header, 1), 1) - 1); /* the opcodes' lengths */
	if (version >= 5) {
		for (uint64_t fields = cursor_le(&header, 1); fields--;) {
			cursor_uleb(&header); /* what the field means; then its form */
			has_strings |= cursor_uleb(&header) == DW_FORM_STRING;
		}
		cursor_uleb(&header); /* the count of folders */
	}
	return has_strings ? header.rest : (struct span){ 0 };
}

/* Notes the build folders that DWARF's strings and line tables name. */
static bool gather_folders(const struct detector *d, const struct region *region,
			   struct detections *found)
{
	struct span section = span_of(region->section.name ? region->section.name : "");
	struct cursor tables = { .rest = region->bytes };

	if (!d->want_folders || span_has(section, "_str_offsets"))
		return true;
	if (span_has(section, "_str"))
		return gather_from_strings(d, region->bytes, found);
	while (span_has(section, "_line") && tables.rest.len)
		if (!gather_from_strings(d, next_line_table_names(&tables), found))
			return false;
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
