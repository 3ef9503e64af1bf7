#include "store/tar_text.h"

#include "base/text.h"

#include <stdio.h>

enum {
	NAME_AT = 0,
	NAME_SIZE = 100,
	SIZE_AT = 124,
	SIZE_SIZE = 12,
	SUM_AT = 148,
	SUM_SIZE = 8,
	TYPE_AT = 156,
	LINK_AT = 157,
	OWNER_AT = 265,
	GROUP_AT = 297,
	OWNER_SIZE = 32,
	MAGIC_AT = 257,
	PREFIX_AT = 345,
	PREFIX_SIZE = 155,
};

static bool note(const struct stream *tar, enum text_type type, struct span text)
{
	return texts_add(&tar->job->tree->texts, type, text, tar->job->err);
}

/* A careless writer leaves old bytes behind a name's end. */
static bool note_rest(const struct stream *tar, struct span field)
{
	return note(tar, TEXT_HEADER_BYTES, span_from(field, span_string(field).len));
}

static bool note_owner(const struct stream *tar, struct span field)
{
	return note(tar, TEXT_OWNER, span_string(field)) && note_rest(tar, field);
}

/* Behind the names of the owners, POSIX has the name's first folders, and GNU tar has numbers. */
static bool note_header_end(const struct stream *tar, struct span header)
{
	bool has_prefix = span_is(span_string(span_from(header, MAGIC_AT)), "ustar");

	return (!has_prefix || note_rest(tar, span_cut(header, PREFIX_AT, PREFIX_SIZE))) &&
	       note(tar, TEXT_HEADER_BYTES, span_from(header, PREFIX_AT + PREFIX_SIZE));
}

static bool note_header(const struct stream *tar, struct span header)
{
	struct span name = span_cut(header, NAME_AT, NAME_SIZE);
	struct span link = span_cut(header, LINK_AT, NAME_SIZE);
	uint8_t type = header.data[TYPE_AT];

	if (type == 'V' && !note(tar, TEXT_COMMENT, span_string(name)))
		return false;
	return note_rest(tar, name) &&
	       (is_one_of(type, "12") ? note_rest(tar, link)
				      : note(tar, TEXT_HEADER_BYTES, link)) &&
	       note_owner(tar, span_cut(header, OWNER_AT, OWNER_SIZE)) &&
	       note_owner(tar, span_cut(header, GROUP_AT, OWNER_SIZE)) &&
	       note_header_end(tar, header);
}

/* Numbers, and the names that the tree has anyway. */
static bool is_structural(struct span key)
{
	static const char *const keys[] = { "path",
					    "linkpath",
					    "size",
					    "uid",
					    "gid",
					    "mtime",
					    "atime",
					    "ctime",
					    "SCHILY.dev",
					    "SCHILY.ino",
					    "SCHILY.nlink",
					    "hdrcharset",
					    "LIBARCHIVE.creationtime" };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (span_is(key, keys[i]))
			return true;
	return span_starts(key, "GNU.sparse.");
}

/* libarchive writes an attribute's value in base64. */
static struct span decode_base64(struct mut_span text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	unsigned bits = 0, held = 0;
	size_t len = 0;

	for (size_t i = 0; i < text.len; i++) {
		if (!is_one_of(text.data[i], digits))
			continue;
		bits = bits << 6 | (unsigned)(strchr(digits, text.data[i]) - digits);
		held += 6;
		if (held >= 8) {
			held -= 8;
			text.data[len++] = (uint8_t)(bits >> held);
		}
	}
	return span_cut(mut_view(text), 0, len);
}

static bool note_record(const struct stream *tar, struct mut_span bytes)
{
	struct span record = mut_view(bytes);
	struct span key = span_cut(record, 0, span_find_byte(record, '='));
	struct span value = span_from(record, min_size(key.len + 1, record.len));

	if (is_structural(key))
		return true;
	if (span_is(key, "uname") || span_is(key, "gname"))
		return note(tar, TEXT_OWNER, value);
	if (span_is(key, "comment"))
		return note(tar, TEXT_COMMENT, value);
	if (!note(tar, TEXT_ATTRIBUTE, key) || !note(tar, TEXT_ATTRIBUTE, value))
		return false;
	return !span_starts(key, "LIBARCHIVE.xattr.") ||
	       note(tar, TEXT_ATTRIBUTE, decode_base64(mut_part(bytes, value)));
}

/* Each is "<length> <key>=<value>\n". */
static bool note_records(const struct stream *tar, struct mut_span records)
{
	for (struct span rest = mut_view(records);;) {
		size_t digits = span_find_byte(rest, ' ');
		uint64_t len;

		if (!parse_decimal(span_cut(rest, 0, digits), &len) || len > rest.len ||
		    len < digits + 2)
			return note(tar, TEXT_ATTRIBUTE, rest);
		if (!note_record(tar,
				 mut_part(records, span_cut(rest, digits + 1, len - digits - 2))))
			return false;
		rest = span_from(rest, len);
	}
}

static size_t stated_size(struct span header)
{
	size_t size = 0;

	for (size_t i = SIZE_AT; i < SIZE_AT + SIZE_SIZE; i++)
		if (is_digit(header.data[i]))
			size = 8 * size + header.data[i] - '0';
	return size;
}

/* The data of a header that only describes the next one. `body` is padded to whole blocks. */
static bool note_extension(const struct stream *tar, uint8_t type, struct mut_span body,
			   size_t size)
{
	if (is_one_of(type, "LK"))
		return note_rest(tar, mut_view(body));
	return note(tar, TEXT_HEADER_BYTES, span_from(mut_view(body), size)) &&
	       note_records(tar, mut_cut(body, 0, size));
}

bool tar_note_text(const struct stream *tar, struct range between)
{
	size_t at = align_up(between.from, TAR_BLOCK);
	struct buf bytes = { 0 };
	bool ok = stream_note_text(tar, TEXT_HEADER_BYTES,
				   (struct range){ .from = between.from, .to = at });

	while (ok && at + TAR_BLOCK <= between.to) {
		ok = stream_load(tar, at, TAR_BLOCK, &bytes) && note_header(tar, buf_span(&bytes));
		at += TAR_BLOCK;
		if (!ok || span_is_zero(buf_span(&bytes)) || bytes.data[TYPE_AT] == 'V')
			continue;

		uint8_t type = bytes.data[TYPE_AT];
		size_t size = min_size(stated_size(buf_span(&bytes)), between.to - at);
		size_t padded = min_size(align_up(size, TAR_BLOCK), between.to - at);
		if (!is_one_of(type, "xXgLKA"))
			break; /* the member's own header; only a map of its holes may follow */
		ok = stream_load(tar, at, padded, &bytes) &&
		     note_extension(tar, type, buf_mut(&bytes), size);
		at += padded;
	}
	buf_free(&bytes);
	return ok;
}

void tar_drop_owner(struct mut_span block)
{
	unsigned sum = 0;

	if (!span_is(span_string(mut_view(block)), "././@LongLink") ||
	    !is_one_of(block.data[TYPE_AT], "LK"))
		return;
	mut_fill(mut_cut(block, OWNER_AT, 2 * OWNER_SIZE), 0);
	mut_fill(mut_cut(block, SUM_AT, SUM_SIZE), ' ');
	for (size_t i = 0; i < block.len; i++)
		sum += block.data[i];
	snprintf((char *)block.data + SUM_AT, SUM_SIZE, "%06o", sum & 0777777);
}
