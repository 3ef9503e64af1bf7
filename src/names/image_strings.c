#include "names/image_renaming.h"

#include "base/crypto.h"
#include "code/encode.h"
#include "names/name_parts.h"
#include "names/string_words.h"

struct string_walk {
	struct image_renaming *image;
	unsigned depth; /* the images within this one have their own turn */
	bool keeps_debug;
	struct buf copy;
	struct code_memory memory;
};

struct span coverage_function(struct span name)
{
	size_t from = name.len;

	while (from && !is_one_of(name.data[from - 1], ";:"))
		from--;
	return span_from(name, from);
}

bool is_coverage_name(const struct region *region)
{
	return region->role == REGION_FILE_NAME && region->section.name &&
	       strcmp(region->section.name, COVERAGE_NAMES_SECTION) == 0;
}

static bool note_hash(struct image_renaming *image, struct span old, struct span new)
{
	uint8_t bytes[2][sizeof(uint64_t)];
	uint64_t from, to;

	if (!md5_prefix(old, &from, image->d->err) || !md5_prefix(new, &to, image->d->err))
		return false;
	put_le(bytes[0], sizeof from, from);
	put_le(bytes[1], sizeof to, to);
	return replacements_add(&image->hashes,
				(struct span){ .data = bytes[0], .len = sizeof from },
				(struct span){ .data = bytes[1], .len = sizeof to }, image->d->err);
}

static bool rename_coverage_name(struct string_walk *w, const struct region *region)
{
	struct image_renaming *image = w->image;

	w->copy.len = 0;
	if (!buf_append(&w->copy, region->bytes, image->d->err))
		return false;

	struct span copy = buf_span(&w->copy), function = coverage_function(copy);
	aliases_apply_to_words(image->aliases,
			       mut_cut(buf_mut(&w->copy), 0, copy.len - function.len));
	aliases_apply_to_core(image->aliases, mut_part(buf_mut(&w->copy), symbol_core(function)));
	if (span_equal(copy, region->bytes))
		return true;
	return note_hash(image, region->bytes, copy) &&
	       words_put(image, region, (struct range){ .to = copy.len }, copy);
}

static bool take_region(void *context, const struct region *region)
{
	struct string_walk *w = context;
	bool is_kept = w->image->rules->keep & KIND_BIT(region->kind);

	if (w->depth > 1 || region->names_only)
		return true;
	if (is_coverage_name(region))
		return rename_coverage_name(w, region);
	switch (region->role) {
	case REGION_UNREADABLE:
	case REGION_NUMBERS:
	case REGION_PADDING:
		return true;
	case REGION_INSTRUCTIONS:
		return region->prints ? words_find_in_literals(w->image, region) : true;
	case REGION_BUILD_INFO:
		w->keeps_debug |= is_kept && region->kind == KIND_DEBUG_INFO;
		return true;
	case REGION_ARGUMENTS:
	case REGION_DEBUG_STRING:
	case REGION_DEBUG_NAME:
		return is_kept ? words_rename(w->image, region) : true;
	default:
		return words_rename(w->image, region);
	}
}

static bool descend(void *context, const struct code_part *part)
{
	(void)part;
	((struct string_walk *)context)->depth++;
	return true;
}

static bool ascend(void *context, const struct code_part *part)
{
	struct string_walk *w = context;
	const struct image_renaming *image = w->image;
	const struct detector *d = image->d;

	if (--w->depth || image->use != USED_AS_CODE)
		return true;
	return code_encode(part, d->limits, &w->memory.codec, &image->found->required, d->err) ||
	       detect_misfit(d, part, image->found);
}

bool rename_strings(struct image_renaming *image, bool *keeps_debug_ret)
{
	struct string_walk w = { .image = image };
	struct code_visitor visitor = {
		.prepare = descend, .region = take_region, .leave = ascend, .context = &w
	};
	bool ok =
		code_walk(image->part->bytes, &visitor, image->d->limits, &w.memory, image->d->err);

	*keeps_debug_ret = w.keeps_debug;
	code_memory_free(&w.memory);
	buf_free(&w.copy);
	return ok;
}
