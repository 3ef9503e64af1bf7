#include "engine/image_summary.h"

#include "base/text.h"

/* A copy of a name from the input, or "(hidden)" if a pattern hits it. NULL on error. */
static const char *label_for(const struct detector *d, struct span name, struct arena *text)
{
	bool hidden = false;

	if (!d->want_values &&
	    !patterns_match(d->patterns, d->matcher, d->limits, name, &hidden, d->err))
		return NULL;
	return hidden ? "(hidden)"
		      : arena_copy(text, span_cut(name, 0, min_size(name.len, VALUE_SHOWN)),
				   d->err);
}

/* An id that names a GPU target is safe to show; any other could be anything. */
static bool names_a_target(struct span id)
{
	for (size_t i = 0; i < id.len; i++)
		if (!is_alnum(id.data[i]) && !is_one_of(id.data[i], "-_:+."))
			return false;
	return span_starts(id, "hip") || span_starts(id, "host-") || span_starts(id, "openmp-") ||
	       span_starts(id, "amdgcn-") || span_starts(id, "spirv64-");
}

static bool name_entry(const struct detector *d, const struct code_part *part, struct arena *text,
		       const char **entry_ret)
{
	if (part->id.len && (d->want_values || names_a_target(part->id)))
		*entry_ret = label_for(d, part->id, text);
	else if (part->section.name)
		*entry_ret = section_text(part->section, d->want_values, text, d->err);
	else if (part->number)
		*entry_ret = arena_printf(text, d->err, "member %zu", part->number);
	else
		return true;
	return *entry_ret != NULL;
}

bool image_begin(const struct detector *d, const struct code_part *part, struct findings *found)
{
	struct image image = { .format = code_format_name(part->format),
			       .container = part->container,
			       .size = part->bytes.len };

	return name_entry(d, part, &found->text, &image.entry) &&
	       vec_push(&found->images, d->err, image);
}

bool image_add_kernel(const struct detector *d, struct span name, uint32_t index,
		      struct findings *found)
{
	struct image *image = &found->images.at[index];

	image->kernel_names_hash += le64(digest_of(name).bytes);
	if (image->kernels++ || !d->want_values)
		return true;
	image->first_kernel = findings_shown_value(found, name, d->err);
	return image->first_kernel != NULL;
}

bool image_finish(const struct detector *d, const struct image_facts *facts, uint32_t index,
		  struct findings *found)
{
	struct image *image = &found->images.at[index];
	struct span id = facts->build_id;
	char hex[2 * BUILD_ID_SHOWN + 1];

	image->code_hash = facts->code_hash;
	image->origin = facts->origin;
	image->staying_paths = facts->origin.paths;
	image->staying_matches = facts->origin.matches;
	image->zero_bytes = facts->zero_bytes;
	image->variable_bytes = facts->variable_bytes;
	image->name_bytes = facts->name_bytes;
	image->debug_names = facts->debug_names;
	image->for_gpu = facts->for_gpu;
	image->coverage = facts->coverage;
	if (facts->target.len) {
		image->target = label_for(d, facts->target, &found->text);
		if (!image->target)
			return false;
	}
	if (span_is_zero(id))
		return true;
	hex_encode(span_cut(id, 0, min_size(id.len, BUILD_ID_SHOWN)), hex);
	image->build_id = arena_copy(&found->text, span_of(hex), d->err);
	return image->build_id != NULL;
}
