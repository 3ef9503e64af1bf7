#include "engine/image_trimming.h"

static bool give_up(struct detections *detections, const struct ranges *ranges, struct error *err)
{
	vec_each(range, ranges)
		if (!vec_push(&detections->given_up, err, *range))
			return false;
	return true;
}

bool trimming_report(const struct detector *d, const struct trim *trim,
		     struct detections *detections, struct findings *found)
{
	static const enum choice_type types[TRIMMED_SORTS] = { [TRIMMED_KERNELS] = CHOICE_KERNELS,
							       [TRIMMED_FUNCTIONS] =
								       CHOICE_FUNCTIONS,
							       [TRIMMED_DATA] = CHOICE_DATA };

	found->trusts_an_index |= trim->trusts_an_index;
	for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
		if (trim->in_doubt[doubt])
			amount_add(&found->in_doubt[doubt], trim->in_doubt[doubt]);
	for (enum trimmed_sort sort = 0; sort < TRIMMED_SORTS; sort++) {
		const struct trimmed *trimmed = &trim->trimmed[sort];
		struct choice choice = { .type = types[sort],
					 .offset = trimmed->first_at,
					 .size = trimmed->amount.bytes,
					 .count = (uint32_t)min_size(trimmed->amount.count,
								     UINT32_MAX) };

		if (choice.count &&
		    !detections_add_choice(d, NULL, choice, trimmed->first_name, detections))
			return false;
	}

	bool ok = give_up(detections, &trim->zeroed, d->err) &&
		  give_up(detections, &trim->entries, d->err);
	ranges_join(&detections->given_up);
	return ok;
}

bool trimming_apply(const struct detector *d, const struct trim *trim, const struct image *image,
		    struct mut_span bytes)
{
	struct origin origin = image->origin;

	origin.keeps_all_data = trim->keeps_all_data;
	origin.paths += image->paths_given_up;
	origin.matches += image->matches_given_up;
	if (!origin_is_known(&origin) && !code_tag_of(image->code_hash, &origin.code_tag, d->err))
		return false;
	origin.identity = image_identity(image);
	return trim_apply(trim, &origin, d->limits, bytes, d->err);
}
