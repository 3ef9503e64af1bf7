#include "store/zip_directory.h"

#define END_SIZE 22
#define LOCATOR_SIZE 20
#define END64_SIZE 56
#define ENTRY_SIZE 46
#define HEADER_SIZE 30
#define FIELD_MOST UINT16_MAX
#define ZIP64_FIELD 1

struct directory {
	const struct reader *zip;
	uint64_t count, next;
	struct buf entry, header;
	struct error *err;
};

static bool damaged(const struct directory *d)
{
	return fail(d->err, ST_CORRUPT,
		    "the zip archive is damaged (its directory does not match its members)");
}

static bool load(struct directory *d, uint64_t offset, size_t len, const char *magic,
		 struct buf *into)
{
	if (!span_holds((struct span){ NULL, d->zip->size }, offset, len))
		return damaged(d);
	return buf_reset(into, len, d->err) &&
	       reader_read(d->zip, offset, buf_span(into), d->err) &&
	       (span_starts(buf_span(into), magic) || damaged(d));
}

static bool find_start(struct directory *d)
{
	size_t len = min_size(d->zip->size, LOCATOR_SIZE + END_SIZE + FIELD_MOST);

	if (!load(d, d->zip->size - len, len, "", &d->entry))
		return false;
	for (size_t back = END_SIZE; back <= len; back++) {
		const uint8_t *end = d->entry.data + len - back;

		if (memcmp(end, "PK\5\6", 4) != 0)
			continue;
		d->count = le16(end + 10);
		d->next = le32(end + 16);
		if (len - back < LOCATOR_SIZE || memcmp(end - LOCATOR_SIZE, "PK\6\7", 4) != 0)
			return true;
		if (!load(d, le64(end - LOCATOR_SIZE + 8), END64_SIZE, "PK\6\6", &d->header))
			return false;
		d->count = le64(d->header.data + 32);
		d->next = le64(d->header.data + 48);
		return true;
	}
	return damaged(d);
}

/* Past 4 GiB it is in an extra field, behind those of the two sizes that overflowed too. */
static uint64_t header_offset(const uint8_t *entry, struct span extra)
{
	struct cursor fields = { extra };

	while (le32(entry + 42) == UINT32_MAX && fields.rest.len && !fields.overrun) {
		uint64_t id = cursor_le(&fields, 2);
		struct cursor field = { cursor_take(&fields, cursor_le(&fields, 2)) };

		if (id != ZIP64_FIELD)
			continue;
		cursor_take(&field, le32(entry + 24) == UINT32_MAX ? 8 : 0);
		cursor_take(&field, le32(entry + 20) == UINT32_MAX ? 8 : 0);
		return cursor_le(&field, 8);
	}
	return le32(entry + 42);
}

static bool check_entry(struct directory *d)
{
	if (!load(d, d->next, ENTRY_SIZE, "PK\1\2", &d->entry))
		return false;

	size_t name_len = le16(d->entry.data + 28), extra_len = le16(d->entry.data + 30);
	size_t len = ENTRY_SIZE + name_len + extra_len + le16(d->entry.data + 32);
	if (!load(d, d->next, len, "", &d->entry))
		return false;
	d->next += len;

	struct span name = span_cut(buf_span(&d->entry), ENTRY_SIZE, name_len);
	struct span extra = span_cut(buf_span(&d->entry), ENTRY_SIZE + name_len, extra_len);
	return load(d, header_offset(d->entry.data, extra), HEADER_SIZE + name_len, "PK\3\4",
		    &d->header) &&
	       ((le16(d->header.data + 26) == name_len &&
		 span_equal(span_from(buf_span(&d->header), HEADER_SIZE), name)) ||
		damaged(d));
}

bool zip_directory_check(const struct reader *zip, uint64_t members, struct error *err)
{
	struct directory d = { zip, .err = err };
	/* Writers that know no zip64 let the count wrap. */
	bool ok = find_start(&d) &&
		  (d.count == members || d.count == (uint16_t)members || damaged(&d));

	for (uint64_t i = 0; ok && i < members; i++)
		ok = check_entry(&d);
	buf_free(&d.entry);
	buf_free(&d.header);
	return ok;
}
