#include "code/bundle/ccob.h"

#include "base/crypto.h"

#define HASH_SIZE 8
/* A masked path can cost a tiny bundle more than 5%, and no effort wins that back. */
#define SMALL_GROWTH 32
/* How far back EFFORT_QUICK looks, and what zstd needs beside that to decompress in pieces. */
#define QUICK_WINDOW (2 * MIB)
#define DECODER_MEMORY (512 * KIB)

/* Widths of the total size and payload size fields, by version. */
static const size_t total_width[] = { 0, 0, 4, 8 }, payload_width[] = { 0, 4, 4, 8 };

bool ccob_probe(struct span head)
{
	return span_starts(head, "CCOB");
}

bool ccob_parse(struct span bytes, struct ccob *ccob_ret, struct error *err)
{
	struct cursor c = { bytes };

	cursor_take(&c, 4);
	unsigned version = (unsigned)cursor_le(&c, 2), method = (unsigned)cursor_le(&c, 2);
	if (!c.overrun && (version < 1 || version >= COUNT_OF(total_width) || method > METHOD_ZSTD))
		return fail(err, ST_CORRUPT,
			    "a compressed bundle of unknown version %u or method %u", version,
			    method);

	*ccob_ret = (struct ccob){ .version = c.overrun ? 1 : version, .stream.method = method };
	ccob_ret->total = cursor_le(&c, total_width[ccob_ret->version]);
	ccob_ret->stream.claimed = cursor_le(&c, payload_width[ccob_ret->version]);
	ccob_ret->hash = cursor_le(&c, HASH_SIZE);
	ccob_ret->header_len = bytes.len - c.rest.len;
	ccob_ret->stream.bytes = c.rest;
	return !c.overrun || fail(err, ST_CORRUPT, "a compressed bundle's header is cut short");
}

bool ccob_is_likely(struct span head)
{
	struct error ignored;
	struct ccob ccob;

	if (!ccob_probe(head) || !ccob_parse(head, &ccob, &ignored))
		return false;

	struct span start = ccob.stream.bytes;
	if (ccob.stream.method == METHOD_ZSTD)
		return span_starts(start, "\x28\xb5\x2f\xfd");
	return start.len > 1 && (start.data[0] & 15) == 8 &&
	       (start.data[0] << 8 | start.data[1]) % 31 == 0;
}

static bool fits(const struct ccob *like, struct ccob_fit fit, size_t len)
{
	if (len > fit.room || (like->version == 2 && len > UINT32_MAX))
		return false;
	return !fit.fill_room || like->stream.method == METHOD_ZLIB || len == fit.room ||
	       fit.room - len >= ZSTD_PADDING_MIN;
}

/* Long matching may look back over the whole payload. A sealer would then have to hold it all,
 * and would win no time. */
static bool suits_sealer(enum effort effort, size_t plain_len, size_t packed_len, size_t room)
{
	return (effort == EFFORT_QUICK || plain_len <= QUICK_WINDOW) &&
	       packed_len + min_size(plain_len, QUICK_WINDOW) + DECODER_MEMORY <= room;
}

static void write_header(const struct ccob *like, struct span plain, struct span packed)
{
	uint8_t *at = packed.data;

	put_le(at, 4, le32((const uint8_t *)"CCOB"));
	put_le(at + 4, 2, like->version);
	put_le(at + 6, 2, like->stream.method);
	put_le(at += 8, total_width[like->version], packed.len);
	put_le(at + total_width[like->version], payload_width[like->version], plain.len);
}

void ccob_set_hash(struct span packed, uint64_t hash)
{
	unsigned version = le16(packed.data + 4);

	put_le(packed.data + 8 + total_width[version] + payload_width[version], HASH_SIZE, hash);
}

bool ccob_pack(struct codec *codec, const struct ccob *like, struct span plain, struct ccob_fit fit,
	       struct buf *packed_ret, bool *unsealed_ret, struct error *err)
{
	enum method method = like->stream.method;
	enum effort effort = fit.much_zeroed && method == METHOD_ZSTD ? EFFORT_QUICK : EFFORT_USUAL;
	size_t aim = ccob_len(like) + max_size(ccob_len(like) / 20, SMALL_GROWTH);
	uint64_t hash = 0;

	*unsealed_ret = false;
	for (;; effort++) {
		if (!stream_pack(codec, method, effort, plain, like->header_len, packed_ret, err))
			return false;
		if (fits(like, fit, packed_ret->len) &&
		    (packed_ret->len <= aim || effort == EFFORT_MOST))
			break;
		if (effort == EFFORT_MOST) {
			packed_ret->len = 0;
			return true;
		}
	}
	if (fit.fill_room) {
		size_t len = packed_ret->len;

		if (!vec_grow(&packed_ret->data, &packed_ret->cap, fit.room, 1, err))
			return false;
		packed_ret->len = fit.room;
		stream_pad(method, span_from(buf_span(packed_ret), len));
	}
	*unsealed_ret = method == METHOD_ZSTD &&
			suits_sealer(effort, plain.len, packed_ret->len, fit.seal_room);
	if (!*unsealed_ret && !md5_prefix(plain, &hash, err))
		return false;
	write_header(like, plain, buf_span(packed_ret));
	ccob_set_hash(buf_span(packed_ret), hash);
	return true;
}
