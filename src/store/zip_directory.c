#include "store/zip_directory.h"

#include <zlib.h>

#define LOCATOR_SIZE 20
#define END64_SIZE 56
#define HEADER_SIZE 30
#define DESCRIPTOR_MOST 24
#define STRUCTURAL_FIELD_MOST 32
#define FIELD_MOST UINT16_MAX
#define ZIP64_FIELD 1
#define UNICODE_NAME_FIELD 0x7075
#define ENCRYPTED 1
#define HAS_DESCRIPTOR 8
#define DEFLATE64 9
#define UNPACK_IT "; unpack it with `7z x FILE`, and name what comes out"

struct zip_scan {
	const struct input_stream *zip;
	struct zip_directory *found;
	uint64_t stated_members, start, next;
	struct buf entry, header;
	struct ranges used;
	struct error *err;
};

static bool damaged(const struct zip_scan *s)
{
	return fail(s->err, ST_CORRUPT,
		    "the zip archive is damaged (its directory does not match its members)");
}

static bool load(struct zip_scan *s, uint64_t offset, size_t len, const char *magic,
		 struct buf *into)
{
	if (!span_holds((struct span){ .len = s->zip->len }, offset, len))
		return damaged(s);
	return stream_load(s->zip, offset, len, into) &&
	       (span_starts(buf_span(into), magic) || damaged(s));
}

static bool note(const struct zip_scan *s, enum text_type type, struct span text)
{
	return texts_add(&s->zip->job->tree->texts, type, text, s->err);
}

/* Leaves the zip's last bytes in s->entry. *end_ret points at the end record there, or is NULL. */
static bool find_end(struct zip_scan *s, const uint8_t **end_ret)
{
	size_t len = min_size(s->zip->len, LOCATOR_SIZE + ZIP_END_SIZE + FIELD_MOST);

	*end_ret = NULL;
	if (!load(s, s->zip->len - len, len, "", &s->entry))
		return false;
	for (size_t back = ZIP_END_SIZE; back <= len && !*end_ret; back++) {
		const uint8_t *end = s->entry.data + len - back;

		if (memcmp(end, "PK\5\6", 4) == 0) {
			*end_ret = end;
			s->found->end = s->zip->len - back + ZIP_END_SIZE;
		}
	}
	return true;
}

static bool is_split(const struct zip_scan *s)
{
	return fail(s->err, ST_UNOPENED, SPLIT_ZIP_REFUSAL);
}

static bool read_end64(struct zip_scan *s, const uint8_t *locator)
{
	uint32_t disks = le32(locator + 16);

	if (disks > 1)
		return is_split(s);
	if (!disks)
		s->found->disk_count_at = s->found->end - ZIP_END_SIZE - 4;
	if (!load(s, le64(locator + 8), END64_SIZE, "PK\6\6", &s->header))
		return false;
	s->stated_members = le64(s->header.data + 32);
	s->start = le64(s->header.data + 48);
	return ranges_add(&s->used, le64(locator + 8), END64_SIZE, s->err) &&
	       ranges_add(&s->used, s->found->end - ZIP_END_SIZE - LOCATOR_SIZE, LOCATOR_SIZE,
			  s->err);
}

static bool read_end(struct zip_scan *s)
{
	const uint8_t *end;

	if (!find_end(s, &end))
		return false;
	if (!end) {
		if (load(s, 0, 4, "PK\7\10", &s->header))
			return is_split(s);
		return s->err->status == ST_CORRUPT &&
		       fail(s->err, ST_CORRUPT,
			    "the zip archive is damaged or cut short (it has no directory)");
	}

	size_t before = (size_t)(end - s->entry.data);
	if (!note(s, TEXT_COMMENT, span_from(buf_span(&s->entry), before + ZIP_END_SIZE)))
		return false;
	if (before >= LOCATOR_SIZE && memcmp(end - LOCATOR_SIZE, "PK\6\7", 4) == 0)
		return read_end64(s, end - LOCATOR_SIZE);
	s->stated_members = le16(end + 10);
	s->start = le32(end + 16);
	return !le16(end + 4) || is_split(s);
}

/* Sizes, times and numeric owners. */
static bool is_structural(uint64_t id)
{
	static const uint16_t ids[] = {
		ZIP64_FIELD, 0x000a, 0x5455, 0x5855, 0x6c78, 0x7855, 0x7875
	};

	for (size_t i = 0; i < COUNT_OF(ids); i++)
		if (id == ids[i])
			return true;
	return false;
}

/* What the extra fields of a header say. */
struct extras {
	struct cursor zip64;
	struct span name; /* in UTF-8, where the header has another encoding */
};

/* A Unicode name field holds a version, the CRC of the header's name, and the name in UTF-8. The
 * CRC no longer fits if a tool has renamed the member since. */
static bool spells_name(struct span field, struct span name)
{
	return field.len > 5 && le32(field.data + 1) == crc32(0, name.data, (uInt)name.len);
}

static bool read_fields(const struct zip_scan *s, struct span extra, struct span name,
			struct extras *extras_ret)
{
	struct cursor fields = { .rest = extra };

	*extras_ret = (struct extras){ .name = name };
	while (fields.rest.len) {
		struct span rest = fields.rest;
		uint64_t id = cursor_le(&fields, 2);
		struct span field = cursor_take(&fields, cursor_le(&fields, 2));

		if (fields.overrun)
			return note(s, TEXT_ATTRIBUTE, rest);
		if (id == ZIP64_FIELD)
			extras_ret->zip64 = (struct cursor){ .rest = field };
		if (id == UNICODE_NAME_FIELD && spells_name(field, name))
			extras_ret->name = span_from(field, 5);
		else if ((!is_structural(id) || field.len > STRUCTURAL_FIELD_MOST) &&
			 !note(s, TEXT_ATTRIBUTE, field))
			return false;
	}
	return true;
}

/* A number that does not fit 32 bits is in the zip64 field, after the earlier numbers that did not
 * fit either. */
static uint64_t wide(const uint8_t *narrow, struct cursor *zip64)
{
	return le32(narrow) == UINT32_MAX && zip64->rest.len ? cursor_le(zip64, 8) : le32(narrow);
}

static bool check_method(const struct zip_scan *s, unsigned flags, unsigned method)
{
	/* Stored, deflate, bzip2, LZMA, zstd, xz and PPMd. */
	static const uint8_t known[] = { 0, 8, 12, 14, 93, 95, 98 };

	if (flags & ENCRYPTED)
		return fail(s->err, ST_UNOPENED, "an encrypted zip cannot be read" UNPACK_IT);
	if (method == DEFLATE64)
		return fail(
			s->err, ST_UNOPENED,
			"Deflate64, which Windows uses for large zips, cannot be read" UNPACK_IT);
	return (method <= UINT8_MAX && memchr(known, (int)method, sizeof known)) ||
	       fail(s->err, ST_UNOPENED, "zip compression method %u cannot be read" UNPACK_IT,
		    method);
}

static bool read_header(struct zip_scan *s, uint64_t offset, struct span name, uint64_t packed_size)
{
	struct extras unwanted;

	if (!load(s, offset, HEADER_SIZE, "PK\3\4", &s->header))
		return false;

	size_t len = HEADER_SIZE + name.len + le16(s->header.data + 28);
	if (le16(s->header.data + 26) != name.len || packed_size > s->zip->len)
		return damaged(s);
	if (!load(s, offset, len, "", &s->header))
		return false;
	if (!span_equal(span_cut(buf_span(&s->header), HEADER_SIZE, name.len), name))
		return damaged(s);

	size_t descriptor = le16(s->header.data + 6) & HAS_DESCRIPTOR ? DESCRIPTOR_MOST : 0;
	return check_method(s, le16(s->header.data + 6), le16(s->header.data + 8)) &&
	       read_fields(s, span_from(buf_span(&s->header), HEADER_SIZE + name.len), name,
			   &unwanted) &&
	       ranges_add(&s->used, offset, len + packed_size + descriptor, s->err);
}

static bool add_member(struct zip_scan *s, uint64_t offset, struct span name)
{
	char *copy = arena_copy(&s->zip->job->tree->text, name, s->err);

	if (!copy || !note(s, TEXT_HEADER_BYTES, span_from(name, span_string(name).len)))
		return false;
	/* Some programs for Windows separate folders with backslashes. */
	for (char *c = copy; !span_has(name, "/") && (c = strchr(c, '\\'));)
		*c = '/';
	s->found->has_wanted_name |= span_ends(name, s->zip->job->rules->wanted_name);
	return vec_push(&s->found->members, s->err,
			(struct zip_member){ .offset = offset, .name = copy });
}

/* Reads one entry of the directory. s->entry holds its fixed part already. */
static bool read_entry(struct zip_scan *s)
{
	size_t name_len = le16(s->entry.data + 28), extra_len = le16(s->entry.data + 30);
	size_t len = ZIP_ENTRY_SIZE + name_len + extra_len + le16(s->entry.data + 32);
	struct extras extras;

	if (!load(s, s->next, len, "", &s->entry))
		return false;
	s->next += len;

	struct cursor entry = { .rest = span_from(buf_span(&s->entry), ZIP_ENTRY_SIZE) };
	struct span name = cursor_take(&entry, name_len);
	if (!read_fields(s, cursor_take(&entry, extra_len), name, &extras) ||
	    !note(s, TEXT_COMMENT, entry.rest))
		return false;
	wide(s->entry.data + 24, &extras.zip64);

	uint64_t packed_size = wide(s->entry.data + 20, &extras.zip64);
	uint64_t offset = wide(s->entry.data + 42, &extras.zip64);
	return add_member(s, offset, extras.name) && read_header(s, offset, name, packed_size);
}

static bool read_entries(struct zip_scan *s)
{
	for (s->next = s->start;
	     span_holds((struct span){ .len = s->found->end }, s->next, ZIP_ENTRY_SIZE);) {
		if (!load(s, s->next, ZIP_ENTRY_SIZE, "", &s->entry))
			return false;
		if (!span_starts(buf_span(&s->entry), "PK\1\2"))
			break;
		if (!limit_check(s->zip->job->rules->limits, LIMIT_MEMBERS, s->found->members.len,
				 s->err) ||
		    !read_entry(s))
			return false;
	}
	/* Writers that know no zip64 let the count wrap. */
	if (s->stated_members != s->found->members.len &&
	    s->stated_members != (uint16_t)s->found->members.len)
		return damaged(s);
	return ranges_add(&s->used, s->start, s->next - s->start, s->err);
}

/* Some programs delete a member by dropping it from the directory alone. */
static bool note_gaps(struct zip_scan *s)
{
	struct range gap = { .from = s->zip->lead };

	if (!ranges_add(&s->used, s->found->end - ZIP_END_SIZE, ZIP_END_SIZE, s->err))
		return false;
	ranges_join(&s->used);
	vec_each(used, &s->used) {
		gap.to = used->from;
		if (gap.to <= s->zip->len && !stream_note_text(s->zip, TEXT_HEADER_BYTES, gap))
			return false;
		gap.from = used->to;
	}
	return true;
}

static int by_offset(const void *a, const void *b)
{
	return order_of(((const struct zip_member *)a)->offset,
			((const struct zip_member *)b)->offset);
}

bool zip_directory_read(const struct input_stream *zip, struct zip_directory *directory_ret)
{
	struct zip_scan s = { .zip = zip, .found = directory_ret, .err = zip->job->err };

	*directory_ret = (struct zip_directory){ 0 };

	bool ok = read_end(&s) && read_entries(&s) && note_gaps(&s);
	buf_free(&s.entry);
	buf_free(&s.header);
	free(s.used.at);
	vec_sort(&directory_ret->members, by_offset);
	return ok;
}

bool zip_check_not_last_part(const struct input_stream *stream)
{
	struct zip_directory found = { 0 };
	struct zip_scan s = { .zip = stream, .found = &found, .err = stream->job->err };
	const uint8_t *end;
	bool ok = find_end(&s, &end) && (!end || !le16(end + 4) || is_split(&s));

	buf_free(&s.entry);
	return ok;
}
