#include "code/bundle/repack.h"

#include "base/spill.h"

bool fat_binary_may_shrink(const struct code_part *part)
{
	const struct code_part *parent = part->parent;

	if (part->format != CODE_BUNDLES || part->bundle)
		return false;
	return !parent || (parent->bundle && parent->bundle->ccob);
}

static bool repack_plain(const struct code_part *bundle, struct mut_span bytes,
			 struct repacked *result, struct error *err)
{
	const struct bundle_place *place = bundle->bundle;
	bool any_skipped = false;
	size_t len;

	vec_each(entry, &place->entries)
		any_skipped |= entry->skipped;
	if (!any_skipped)
		return true;
	if (!bundle_compact(bytes, &place->entries, &place->members, &len, err))
		return false;
	if (place->is_last && fat_binary_may_shrink(bundle->parent))
		result->fat_binary_len = place->at + len;
	return true;
}

bool bundle_repack(const struct code_part *bundle, const struct repack_request *request,
		   struct codec *codec, struct buf *packed, struct repacked *result_ret,
		   struct error *err)
{
	const struct bundle_place *place = bundle->bundle;
	const struct code_part *fat_binary = bundle->parent;
	bool ends_file = place->is_last && !fat_binary->parent;
	struct ccob_fit fit = { .room = ends_file ? SIZE_MAX : place->room,
				.fill_room = !ends_file && place->is_last &&
					     place->room == bundle->bytes.len,
				.much_zeroed = request->much_zeroed };
	struct mut_span bytes = mut_part(request->fat_binary, bundle->bytes);

	*result_ret = (struct repacked){ .fat_binary_len = fat_binary->bytes.len };
	if (!place->ccob)
		return repack_plain(bundle, bytes, result_ret, err);
	if (!ccob_pack(codec, place->ccob,
		       span_cut(mut_view(place->payload), 0, request->payload_len), fit, packed,
		       err))
		return false;
	if (ends_file) {
		result_ret->fat_binary_len = place->at;
		result_ret->new_tail = true;
		return true;
	}
	spill_clear(bytes);
	spill_put(mut_from(request->fat_binary, place->at), buf_span(packed));
	return true;
}
