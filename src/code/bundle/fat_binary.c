#include "code/bundle/fat_binary.h"

#include "code/bundle/ccob.h"
#include "code/code.h"
#include "code/bundle/members.h"
#include "code/inspect_region.h"

struct walk {
	struct inspection *ins;
	struct span bytes;
	struct buf *file; /* NULL if the length is fixed */
	size_t at;
};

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
	size_t at = span_zeros(bytes);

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

static bool inspect_payload(struct inspection *ins, const struct ccob *ccob, struct span plain,
			    size_t offset)
{
	static const char *const names[][2] = { { "ccob v1 zlib", "ccob v1 zstd" },
						{ "ccob v2 zlib", "ccob v2 zstd" },
						{ "ccob v3 zlib", "ccob v3 zstd" } };
	struct sighting hidden = { KIND_LEFTOVER, REMEDY_SAFE, offset, ccob_len(ccob),
				   .why = "bytes in a skippable zstd frame" };
	bool edit;

	ins->unpacked = (ins->packed_depth ? ins->unpacked : 0) + plain.len;
	ins->packed_depth++;
	bool ok = limit_check(&ins->rules->limits, LIMIT_BUNDLE_SIZE, ins->unpacked, ins->err) &&
		  code_inspect_member(ins, plain, names[ccob->version - 1][ccob->stream.method],
				      NULL) &&
		  (!ccob->stream.hides_bytes || inspection_report(ins, hidden, &edit));
	ins->packed_depth--;
	return ok;
}

/* Puts the edited payload back in the place of the bundle at w->at, and steps past it. */
static bool repack(struct walk *w, const struct ccob *ccob, struct span plain, bool much_zeroed)
{
	struct inspection *ins = w->ins;
	struct buf *packed = &ins->work->packed;
	struct span rest = span_from(w->bytes, w->at);
	size_t old_len = ccob_len(ccob), room = old_len + span_zeros(span_from(rest, old_len));
	bool may_resize = w->file && room == rest.len;
	struct ccob_fit fit = { may_resize ? SIZE_MAX : room, !may_resize && old_len == rest.len,
				much_zeroed, may_resize && !w->at ? ins->seal_room : 0 };

	if (!ccob_pack(&ins->work->codec, ccob, plain, fit, packed, &ins->unsealed, ins->err))
		return false;
	if (!packed->len) {
		error_set(ins->err, ST_CORRUPT, "the scrubbed bundle does not fit its old place");
		w->at += old_len;
		return inspection_unreadable(ins, w->at - old_len, old_len);
	}
	if (may_resize) {
		w->file->len = w->at;
		if (!buf_append(w->file, buf_span(packed), ins->err))
			return false;
		w->bytes = buf_span(w->file);
	} else {
		span_fill(span_cut(rest, 0, old_len), 0);
		memcpy(rest.data, packed->data, packed->len);
	}
	w->at += packed->len;
	return true;
}

static bool inspect_compressed(struct walk *w)
{
	struct inspection *ins = w->ins;
	struct buf nested = { 0 }, *plain = ins->packed_depth ? &nested : &ins->work->plain;
	const struct inspection before = *ins;
	struct ccob ccob;
	bool ok = ccob_parse(span_from(w->bytes, w->at), &ccob, ins->err) &&
		  stream_unpack(&ins->work->codec, &ccob.stream, &ins->rules->limits, plain,
				ins->err) &&
		  inspect_payload(ins, &ccob, buf_span(plain), w->at);

	if (ok && ins->edits > before.edits && !ins->dry)
		ok = repack(w, &ccob, buf_span(plain),
			    ins->zeroed - before.zeroed > plain->len / 8);
	else if (ok)
		w->at += ccob_len(&ccob);
	buf_free(&nested);
	return ok;
}

static bool inspect_plain(struct walk *w)
{
	struct inspection *ins = w->ins;
	const char *container = ins->packed_depth ? ins->container : "bundle";
	size_t len;

	if (!members_inspect(ins, span_from(w->bytes, w->at), bundle_parse, container, &len))
		return false;
	w->at += len;
	return true;
}

static bool walk_bundles(struct walk *w)
{
	while (w->at < w->bytes.len) {
		struct span rest = span_from(w->bytes, w->at);

		if (!(ccob_probe(rest) ? inspect_compressed(w) : inspect_plain(w))) {
			/* Earlier bundles may be edited already, so only the rest is unreadable. */
			return w->at && w->ins->err->status == ST_CORRUPT &&
			       code_inspect_member(w->ins, rest, w->ins->container, NULL);
		}
		rest = span_from(w->bytes, w->at);
		rest.len = bundles_find(rest);
		if (!region_unowned(w->ins, rest, w->at, KIND_LEFTOVER))
			return false;
		w->at += rest.len;
	}
	return true;
}

bool bundles_inspect(struct inspection *ins, struct span bytes)
{
	return walk_bundles(&(struct walk){ ins, bytes });
}

bool bundles_inspect_file(struct inspection *ins, struct buf *file)
{
	return walk_bundles(&(struct walk){ ins, buf_span(file), file });
}
