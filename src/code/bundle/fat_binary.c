#include "code/bundle/fat_binary.h"

#include "base/spill.h"
#include "code/reading.h"

bool bundles_probe(struct span head)
{
	return span_starts(head, BUNDLE_MAGIC) || ccob_probe(head);
}

bool bundles_are_likely(struct span head)
{
	return span_starts(head, BUNDLE_MAGIC) || ccob_is_likely(head);
}

size_t bundles_find(struct span bytes)
{
	size_t at = spill_zeros(bytes);

	if (bundles_probe(span_from(bytes, at)))
		return at;
	while (at < bytes.len && !bundles_are_likely(span_from(bytes, at)))
		at++;
	return at;
}

uint64_t bundles_claimed_size(struct span head)
{
	struct error ignored;
	struct ccob ccob;

	return ccob_probe(head) && ccob_parse(head, &ccob, &ignored) ? ccob.stream.claimed : 0;
}

/* A bundle, plain or compressed, is a part of its own. Call this once it is known to parse. */
static struct reading reading_of_bundle(const struct reading *r, struct bundle_place *place,
					size_t len)
{
	struct span rest = span_from(r->part.bytes, place->at);

	place->room = len + spill_zeros(span_from(rest, len));
	place->is_last = place->room == rest.len;
	return reading_within(r, (struct code_part){ .format = CODE_BUNDLES,
						     .bytes = span_cut(rest, 0, len),
						     .container = r->part.container,
						     .bundle = place });
}

static bool read_payload(struct reading *r)
{
	static const char *const names[][2] = { { "ccob v1 zlib", "ccob v1 zstd" },
						{ "ccob v2 zlib", "ccob v2 zstd" },
						{ "ccob v3 zlib", "ccob v3 zstd" } };
	const struct bundle_place *place = r->part.bundle;
	const struct ccob *ccob = place->ccob;
	struct span frames = span_cut(ccob->stream.bytes, 0, ccob->stream.len);
	struct code_part payload = { .bytes = mut_view(place->payload),
				     .copy = place->payload,
				     .container = names[ccob->version - 1][ccob->stream.method] };

	if (!reading_member(r, payload))
		return false;
	while (ccob->stream.hides_bytes && frames.len)
		if (!reading_padding(r, frame_take(&frames)))
			return false;
	return true;
}

static bool unpack(struct reading *r, struct ccob *ccob, struct buf *payload)
{
	uint64_t claimed = ccob->stream.claimed;

	if (!limit_check(r->limits, LIMIT_BUNDLE_SIZE, claimed, r->err))
		return false;
	if (r->memory->room && r->held + claimed > r->memory->room) {
		r->memory->needed = r->held + claimed;
		return fail(r->err, ST_LIMIT, "more memory is needed");
	}
	if (!stream_unpack(&r->memory->codec, &ccob->stream, r->limits, payload, r->err))
		return false;
	*r->unpacked = (r->held ? *r->unpacked : 0) + payload->len;
	return limit_check(r->limits, LIMIT_BUNDLE_SIZE, *r->unpacked, r->err);
}

static bool read_compressed(struct reading *r, struct bundle_place *place)
{
	struct buf nested = { 0 }, *payload = r->held ? &nested : &r->memory->payload;
	struct ccob ccob;
	bool ok = ccob_parse(span_from(r->part.bytes, place->at), &ccob, r->err) &&
		  unpack(r, &ccob, payload);

	if (ok) {
		struct reading inner = reading_of_bundle(r, place, ccob_len(&ccob));

		place->ccob = &ccob;
		place->payload = buf_mut(payload);
		inner.held += payload->len;
		ok = reading_run(&inner, read_payload);
		place->ccob = NULL;
	}
	buf_free(&nested);
	return ok;
}

bool bundles_read_data(struct reading *r, const struct region *data)
{
	struct buf payload = { 0 };
	struct ccob ccob;

	if (!reading_wants_regions(r) || !ccob_is_likely(data->bytes))
		return true;

	bool ok = ccob_parse(data->bytes, &ccob, r->err) && unpack(r, &ccob, &payload);
	if (ok) {
		struct decoded text = reading_decode(r, buf_span(&payload), region_stored_at(data));
		struct region region = region_of_decoded(&text);

		region.symbol = data->symbol;
		region.fixed = "it is in a compressed bundle that the program holds as data";
		ok = reading_region(r, &region);
	} else {
		ok = r->err->status == ST_CORRUPT; /* it only starts like one */
	}
	buf_free(&payload);
	return ok;
}

static bool read_entries(struct reading *r)
{
	return members_read(r, &r->part.bundle->members, r->held ? r->part.container : "bundle");
}

static bool is_for_gpu(const struct bundle_entry *entry)
{
	return entry->size && !span_starts(entry->id, "host-");
}

static void choose_entries(const struct code_visitor *visitor, struct bundle_entries *entries)
{
	bool any_left = false;

	if (!visitor->wants_entry)
		return;
	vec_each(entry, entries) {
		entry->skipped =
			is_for_gpu(entry) && !visitor->wants_entry(visitor->context, entry->id);
		any_left |= is_for_gpu(entry) && !entry->skipped;
	}
	vec_each(entry, entries)
		entry->skipped &= any_left;
}

static bool read_plain(struct reading *r, struct bundle_place *place)
{
	bool ok = bundle_parse_entries(span_from(r->part.bytes, place->at), r->limits,
				       &place->entries, r->err);

	if (ok) {
		choose_entries(r->visitor, &place->entries);
		ok = bundle_members(&place->entries, &place->members, r->err);
	}
	if (ok) {
		struct reading inner = reading_of_bundle(r, place, place->members.len);

		ok = reading_run(&inner, read_entries);
	}
	free(place->entries.at);
	free(place->members.list.at);
	return ok;
}

bool bundles_read(struct reading *r)
{
	if (!reading_begin(r))
		return false;
	for (size_t at = 0; at < r->part.bytes.len;) {
		struct span rest = span_from(r->part.bytes, at);
		struct bundle_place place = { .at = at };

		if (!(ccob_probe(rest) ? read_compressed(r, &place) : read_plain(r, &place)))
			return reading_damaged(r, rest);
		rest = span_from(rest, place.room);
		rest.len = bundles_find(rest);
		if (!reading_padding(r, rest))
			return false;
		at += place.room + rest.len;
	}
	return true;
}
