#include "code/bundle/ccob.h"

#include "base/crypto.h"
#include "base/spill.h"
#include "base/workers.h"

#define SIZES_AT 8
#define HASH_SIZE 8
#define PAYLOAD_STEP ((size_t)8)
#define MOST_STEPS 4
/* A masked path can cost a tiny bundle more than 5%, and no effort wins that back. */
#define SMALL_GROWTH 32

/* Widths of the total size and payload size fields, by version. */
static const size_t total_width[] = { 0, 0, 4, 8 }, payload_width[] = { 0, 4, 4, 8 };

bool ccob_probe(struct span head)
{
	return span_starts(head, CCOB_MAGIC);
}

bool ccob_parse(struct span bytes, struct ccob *ccob_ret, struct error *err)
{
	struct cursor c = { .rest = bytes };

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

static size_t hash_offset(unsigned version)
{
	return SIZES_AT + total_width[version] + payload_width[version];
}

static void write_header(const struct ccob *like, struct span plain, uint64_t hash,
			 struct mut_span packed)
{
	unsigned version = like->version;

	put_le(packed.data, 4, le32((const uint8_t *)CCOB_MAGIC));
	put_le(packed.data + 4, 2, version);
	put_le(packed.data + 6, 2, like->stream.method);
	put_le(packed.data + SIZES_AT, total_width[version], packed.len);
	put_le(packed.data + SIZES_AT + total_width[version], payload_width[version], plain.len);
	put_le(packed.data + hash_offset(version), HASH_SIZE, hash);
}

/* stream_pack keeps the magic out of the stream. The header's numbers can still spell it, alone or
 * with the stream's first bytes. */
static bool header_spells_magic(struct span packed)
{
	size_t end = hash_offset(le16(packed.data + 4)) + HASH_SIZE + strlen(CCOB_MAGIC) - 1;

	return span_has(span_cut(packed, 1, min_size(end, packed.len) - 1), CCOB_MAGIC);
}

static bool pack_stream(struct codec *codec, const struct ccob *like, struct span plain,
			struct ccob_fit fit, struct buf *packed_ret, struct error *err)
{
	static const enum effort harder[] = { [EFFORT_QUICK] = EFFORT_USUAL,
					      [EFFORT_USUAL] = EFFORT_HIGH,
					      [EFFORT_HIGH] = EFFORT_MOST };
	size_t aim = ccob_len(like) + max_size(ccob_len(like) / 20, SMALL_GROWTH);
	bool is_quick = fit.much_zeroed && like->stream.method == METHOD_ZSTD;

	for (enum effort effort = is_quick ? EFFORT_QUICK : EFFORT_USUAL;;
	     effort = harder[effort]) {
		if (!stream_pack(codec, like->stream.method, effort, plain, like->header_len,
				 packed_ret, err))
			return false;
		if (fits(like, fit, packed_ret->len) &&
		    (packed_ret->len <= aim || effort == EFFORT_MOST))
			return true;
		if (effort == EFFORT_MOST)
			return fail(err, ST_CORRUPT,
				    "the scrubbed bundle does not fit its old place");
	}
}

struct packing {
	struct codec *codec;
	const struct ccob *like;
	struct span plain;
	struct ccob_fit fit;
	struct buf *packed;
	uint64_t hash;
};

static bool pack_or_hash(struct task task, struct error *err)
{
	struct packing *p = task.context;

	return task.index ? md5_prefix(p->plain, &p->hash, err)
			  : pack_stream(p->codec, p->like, p->plain, p->fit, p->packed, err);
}

static bool pack_once(struct packing *p, struct error *err)
{
	unsigned threads = p->plain.len > CODEC_AT_ONCE ? p->codec->threads : 1;

	if (!workers_run(threads, 2, pack_or_hash, NULL, p, err))
		return false;
	if (p->fit.fill_room) {
		size_t len = p->packed->len;

		if (!buf_resize_large(p->packed, p->fit.room, err))
			return false;
		stream_pad(p->like->stream.method, mut_from(buf_mut(p->packed), len));
	}
	write_header(p->like, p->plain, p->hash, buf_mut(p->packed));
	return true;
}

/* Zeros after a payload mean nothing to its readers, and change its size and its MD5. */
static bool pack_longer(struct packing *p, struct mut_span padded, struct error *err)
{
	spill_put(padded, p->plain);
	mut_fill(mut_from(padded, p->plain.len), 0);
	while (p->plain.len < padded.len) {
		p->plain = span_cut(mut_view(padded), 0, p->plain.len + PAYLOAD_STEP);
		if (!pack_once(p, err))
			return false;
		if (!header_spells_magic(buf_span(p->packed)))
			return true;
	}
	return fail(err, ST_CORRUPT, "the scrubbed bundle's header spells a bundle's magic");
}

bool ccob_pack(struct codec *codec, const struct ccob *like, struct span plain, struct ccob_fit fit,
	       struct buf *packed_ret, struct error *err)
{
	struct packing p = {
		.codec = codec, .like = like, .plain = plain, .fit = fit, .packed = packed_ret
	};

	if (!pack_once(&p, err))
		return false;
	if (!header_spells_magic(buf_span(packed_ret)))
		return true;

	struct buf copy = { 0 };
	bool ok = buf_reset_large(&copy, plain.len + MOST_STEPS * PAYLOAD_STEP, err) &&
		  pack_longer(&p, buf_mut(&copy), err);

	buf_free(&copy);
	return ok;
}
