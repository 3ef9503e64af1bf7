#include "detect/debug_strings.h"

#include "base/text.h"
#include "detect/paths.h"

/* How the SPIR-V translator carries a file's checksum. */
#define CHECKSUM_PREFIX "//__CSK_"
#define SHORTEST_CHECKSUM 32
/* A debug name's mask ends in a dot and a serial number, of this many bytes at most. */
#define LONGEST_TAIL 8

struct span checksum_in(struct span text)
{
	if (span_starts(text, CHECKSUM_PREFIX))
		text = span_from(text, min_size(span_find_byte(text, ':') + 1, text.len));
	for (size_t i = 0; i < text.len; i++)
		if (hex_value(text.data[i]) < 0)
			return (struct span){ 0 };
	return span_cut(text, 0, text.len >= SHORTEST_CHECKSUM ? text.len : 0);
}

static size_t leading(struct span text, uint8_t byte)
{
	size_t len = 0;

	while (len < text.len && text.data[len] == byte)
		len++;
	return len;
}

bool detect_debug_string(const struct detector *d, const struct region *region,
			 struct detections *found)
{
	struct span text = region->bytes, checksum = checksum_in(text);
	struct region secret = region_part(region, checksum.len ? checksum : text);
	struct detection detection =
		detection_in(region, region->kind, (struct range){ .to = text.len });
	uint8_t fill = checksum.len ? '0' : MASK;

	if (leading(secret.bytes, fill) == secret.bytes.len)
		return true;
	if (region->kind == KIND_DEBUG_INFO && !checksum.len && !span_has(text, "\n") &&
	    !detections_add_debug_path(d, text, found))
		return false;
	detection.remedy = REMEDY_SAFE;
	return detections_add(d, region, detection, text, found) &&
	       edits_fill(&found->edits, secret.offset, secret.bytes.len, fill, d->err);
}

static bool name_is_masked(struct span text)
{
	size_t at = leading(text, MASK);

	if (at + 1 >= text.len || text.data[at] != '.' || text.len - at > LONGEST_TAIL)
		return false;
	while (++at < text.len)
		if (!is_alnum(text.data[at]))
			return false;
	return true;
}

bool detect_debug_name(const struct detector *d, const struct region *region,
		       struct detections *found)
{
	static const char digits[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	struct span text = region->bytes;
	struct detection detection =
		detection_in(region, KIND_DEBUG_INFO, (struct range){ .to = text.len });
	uint8_t bytes[16] = ".";
	struct span tail = { .data = bytes, .len = 1 };

	for (size_t n = found->debug_names++; tail.len == 1 || n; n /= sizeof digits - 1)
		bytes[tail.len++] = (uint8_t)digits[n % (sizeof digits - 1)];
	if (!text.len || name_is_masked(text))
		return true;
	if (text.len < tail.len) {
		found->debug_names_left++;
		return true;
	}

	size_t masked = text.len - tail.len;
	detection.remedy = REMEDY_SAFE;
	detection.why = "names of variables, functions and types";
	detection.is_sample = true;
	detection.part_of = found->first_debug_name;
	if (found->first_debug_name)
		text.len = 0;
	else
		found->first_debug_name = found->list.len + 1;
	return detections_add(d, region, detection, text, found) &&
	       edits_fill(&found->edits, region->offset, masked, MASK, d->err) &&
	       edits_put(&found->edits, region->offset + masked, tail, d->err);
}
