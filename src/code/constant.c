#include "code/constant.h"

#include "base/text.h"
#include "code/code.h"
#include "code/coverage.h"
#include "code/paths.h"

/* How the SPIR-V translator carries a file's checksum. */
#define CHECKSUM_PREFIX "//__CSK_"
#define SHORTEST_CHECKSUM 32

bool constant_is_command_line(struct span bytes)
{
	static uint8_t triple[] = "\0-triple";

	return span_starts(bytes, "-") &&
	       span_find(bytes, (struct span){ triple, sizeof triple }) < bytes.len;
}

bool constant_inspect(struct inspection *ins, struct span bytes, uint64_t offset)
{
	struct region region = { bytes, offset, .decoded = true, .loaded = true };
	struct name_table table;

	if (constant_is_command_line(bytes)) {
		struct sighting seen = { KIND_COMMAND_LINE, REMEDY_SAFE, offset, bytes.len, bytes };

		return region_strip(ins, &region, seen, 0, NULL);
	}
	if (code_is_likely(bytes))
		return code_inspect_member(ins, bytes, "constant", NULL);
	if (coverage_is_table(bytes, &table))
		return coverage_inspect_table(ins, &region, &table, NULL);
	return region_inspect(ins, &region);
}

bool constant_not_rewritable(struct inspection *ins, uint64_t offset, uint64_t size)
{
	error_set(ins->err, ST_CORRUPT, "a string's encoding has no room for its mask");
	return inspection_unreadable(ins, offset, size);
}

/* The hex digits of a checksum, or nothing. */
static struct span checksum_in(struct span text)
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

bool debug_string_is_masked(struct span text)
{
	struct span checksum = checksum_in(text);

	return checksum.len ? leading(checksum, '0') == checksum.len
			    : leading(text, MASK) == text.len;
}

bool debug_string_inspect(struct inspection *ins, struct span text, uint64_t offset, enum kind kind)
{
	struct span checksum = checksum_in(text), folder = text;
	struct region region = { checksum.len ? checksum : text, offset };
	struct sighting seen = { kind, REMEDY_SAFE, offset, text.len, text };

	if (debug_string_is_masked(text))
		return true;
	if (checksum.len)
		region.looked_up = "it is in a checksum";
	if (has_source_suffix(text))
		folder.len = path_folders(text).to;
	return (kind != KIND_DEBUG_INFO || checksum.len || path_root(text) == 0 ||
		span_has(text, "\n") || inspection_add_folder(ins, folder)) &&
	       region_strip(ins, &region, seen, checksum.len ? '0' : MASK, NULL);
}

bool debug_name_is_masked(struct span text)
{
	size_t at = leading(text, MASK);

	if (at + 1 >= text.len || text.data[at] != '.' || text.len - at > 8)
		return false;
	while (++at < text.len)
		if (!is_alnum(text.data[at]))
			return false;
	return true;
}

bool debug_name_inspect(struct inspection *ins, struct debug_names *names, struct span text,
			uint64_t offset)
{
	static const char digits[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	struct region region = { text, offset };
	struct hits hits = { 0 };
	uint8_t tail[16];
	size_t len = 0;

	for (size_t n = names->next++; !len || n; n /= sizeof digits - 1)
		tail[len++] = (uint8_t)digits[n % (sizeof digits - 1)];
	if (!text.len || debug_name_is_masked(text))
		return true;
	if (text.len <= len) {
		inspection_image(ins)->debug_names++;
		return region_inspect(ins, &region);
	}

	struct sighting seen = {
		KIND_DEBUG_INFO, REMEDY_SAFE, offset,
		text.len,        text,        "names of variables, functions and types"
	};
	bool ok = hits_gather(ins, text, &hits) &&
		  (names->reported || inspection_report(ins, seen, &names->edit));
	names->reported = true;
	if (ok && names->edit) {
		span_fill(text, MASK);
		text.data[text.len - len - 1] = '.';
		memcpy(text.data + text.len - len, tail, len);
	}
	return hits_settle(ins, &region, &hits, ok);
}
