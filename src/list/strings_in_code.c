#include "code/region.h"
#include "list/readable.h"
#include "list/string_search.h"

#define LEAST_IN_DATA 4
#define WORTH_REMEMBERING (4 * KIB)

#define MSGPACK_SHORT_STRING 0xa0 /* plus a length below 32 */
#define MSGPACK_STRING_8 0xd9
#define MSGPACK_STRING_16 0xda

struct code_scan {
	struct file_walk walk;
	struct text_scan texts;
	struct table seen; /* digests of large regions, which a bundle's targets have in common */
	bool unreadable;
};

/* The plain MessagePack string whose header starts `s`; empty if there is none. */
static struct span packed_string(struct span s)
{
	struct cursor c = { .rest = s };
	uint64_t type = cursor_le(&c, 1), len = 0;

	if (type >= MSGPACK_SHORT_STRING && type < MSGPACK_SHORT_STRING + 32)
		len = type - MSGPACK_SHORT_STRING;
	if (type == MSGPACK_STRING_8 || type == MSGPACK_STRING_16)
		len = cursor_le(&c, 1);
	if (type == MSGPACK_STRING_16)
		len = len << 8 | cursor_le(&c, 1);

	struct span text = cursor_take(&c, len);
	return is_plain_text(text) ? text : (struct span){ 0 };
}

/* The kernels' metadata is MessagePack, whose lengths and numbers would show as characters around
 * each string. So its strings are taken one by one. The bytes between them are scanned like any
 * data, so damage hides nothing. */
static bool scan_metadata(struct text_scan *scan, struct span note)
{
	size_t scanned = 0;

	for (size_t at = 0; at < note.len; at++) {
		struct span text = packed_string(span_from(note, at));

		if (!text.len)
			continue;
		if (at - scanned >= LEAST_IN_DATA &&
		    !scan_bytes(scan, span_cut(note, scanned, at - scanned), LEAST_IN_DATA))
			return false;
		scanned = (size_t)(text.data - note.data) + text.len;
		at = scanned - 1;
		if (!take_text(scan, text))
			return false;
	}
	return scan_bytes(scan, span_from(note, scanned), LEAST_IN_DATA);
}

static bool is_metadata(const struct region *region)
{
	const char *section = region->section.public_name;

	return section && span_starts(span_of(section), ".note") &&
	       span_has(region->bytes, "amdhsa.");
}

static size_t least_in(const struct region *region)
{
	const char *section = region->section.public_name;
	bool is_debug_table =
		region->role == REGION_BUILD_INFO && region->kind == KIND_DEBUG_INFO && section &&
		strstr(section, "debug") && !span_ends(span_of(region->section.name), "_str");

	if (region->role == REGION_INSTRUCTIONS || is_debug_table)
		return LONG_TEXT;
	return region->role == REGION_TEXT || region->names_only ? LEAST_IN_TEXT : LEAST_IN_DATA;
}

static bool scan_region(void *context, const struct region *region)
{
	struct code_scan *s = context;
	size_t least = least_in(region), known = s->seen.keys.len, number = known;

	if (region->role == REGION_UNREADABLE && s->walk.file->may_be_data)
		return true;
	s->unreadable |= region->role == REGION_UNREADABLE;
	if (is_metadata(region))
		return scan_metadata(&s->texts, region->bytes);
	if (least < LONG_TEXT && region->bytes.len >= WORTH_REMEMBERING) {
		struct digest digest = digest_of(region->bytes);

		if (!table_add(&s->seen, SPAN_OF_OBJECT(digest), &number, s->walk.err))
			return false;
	}
	return number < known ? true : scan_bytes(&s->texts, region->bytes, least);
}

static bool scan_id(void *context, const struct code_part *part)
{
	struct code_scan *s = context;

	return scan_bytes(&s->texts, part->id, LEAST_IN_TEXT);
}

bool scan_code(const struct code_file *file, struct error *err)
{
	struct string_search *search = file->visit->context;
	size_t number = file->turn->first->file;
	struct code_scan s = {
		.walk = { .file = file, .err = err },
		.texts = text_scan_of(search, file->turn->worker, number, TEXT_IN_CODE, err),
	};
	struct code_visitor visitor = { .enter = scan_id,
					.region = scan_region,
					.wants_debug_text = true };

	if (!search->excepted)
		census_take_owners(s.texts.census, search->lister->index, file);

	bool ok = walk_file(&s.walk, visitor);
	if (s.unreadable && !search->excepted)
		search->lister->unreadable[number] = true;
	table_free(&s.seen);
	return ok;
}
