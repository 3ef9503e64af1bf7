#include "findings/finding.h"

const char *findings_shown_value(struct findings *found, struct span value, struct error *err)
{
	value = span_from(value, span_zeros(value));
	value.len = min_size(value.len, VALUE_SHOWN);

	char *copy = arena_copy(&found->text, value, err);
	for (size_t i = 0; copy && i + 1 < value.len; i++)
		if (!copy[i] && copy[i + 1])
			copy[i] = ' ';
	return copy;
}

struct findings *findings_at(struct findings **found, struct error *err)
{
	if (!*found)
		*found = alloc_array(1, sizeof **found, err);
	return *found;
}

bool findings_fold(struct findings *found, const struct finding *finding, size_t located)
{
	for (size_t i = located; i < found->list.len; i++) {
		struct finding *like = &found->list.at[i];

		if (like->kind != finding->kind || like->action != finding->action ||
		    like->pattern != finding->pattern || like->acceptance != finding->acceptance)
			continue;
		like->count =
			(uint32_t)min_size((uint64_t)like->count + finding->count, UINT32_MAX);
		like->size += finding->size;
		if (!finding->value_len || memcmp(&like->value_digest, &finding->value_digest,
						  sizeof finding->value_digest))
			like->value_len = 0;
		return true;
	}
	return false;
}

bool findings_add(struct findings *found, struct finding finding, struct error *err)
{
	finding.count = 1;
	return findings_fold(found, &finding, FINDINGS_LOCATED) ||
	       vec_push(&found->list, err, finding);
}

bool findings_keep_text(struct findings *found, const char **text, struct error *err)
{
	return !*text || (*text = arena_copy(&found->text, span_of(*text), err));
}

bool findings_add_choice(struct findings *found, struct choice choice, struct error *err)
{
	choice.count += !choice.count;
	for (size_t i = FINDINGS_LOCATED; i < found->choices.len; i++) {
		struct choice *like = &found->choices.at[i];

		if (like->type != choice.type)
			continue;
		like->count = (uint32_t)min_size((size_t)like->count + choice.count, UINT32_MAX);
		like->size += choice.size;
		return true;
	}
	return findings_keep_text(found, &choice.section, err) &&
	       findings_keep_text(found, &choice.value, err) &&
	       findings_keep_text(found, &choice.symbol, err) &&
	       vec_push(&found->choices, err, choice);
}

struct finding choice_entry(const struct choice *choice)
{
	enum kind kind = choice_table[choice->type].listed_as;

	return (struct finding){ .offset = choice->offset,
				 .size = choice->size,
				 .section = choice->section,
				 .why = choice_table[choice->type].meaning,
				 .value = choice->value,
				 .symbol = choice->symbol,
				 .image = choice->image,
				 .count = choice->count,
				 .kind = (uint8_t)kind,
				 .action = (uint8_t)kind_table[kind].removal };
}

bool findings_unclean(const struct findings *found)
{
	vec_each(finding, &found->list)
		if (action_blocks(finding->action) || action_edits(finding->action))
			return true;
	return found->choices.len != 0;
}

void findings_free(struct findings *found)
{
	free(found->list.at);
	free(found->choices.at);
	free(found->images.at);
	table_free(&found->folders);
	arena_free(&found->text);
	*found = (struct findings){ 0 };
}

void findings_delete(struct findings *found)
{
	if (found)
		findings_free(found);
	free(found);
}

struct digest image_identity(const struct image *image)
{
	struct digest digest = image->code_hash;

	if (origin_is_known(&image->origin))
		return image->origin.identity;
	digest_add_number(&digest, image->size);
	digest_add_number(&digest, image->kernel_names_hash);
	return digest;
}

/* Policy files store these values: a change here breaks every acceptance that users have. */
struct digest image_fingerprint(const struct image *image, enum kind kind)
{
	struct digest digest = image_identity(image);

	digest_add(&digest, span_of(kind_table[kind].name));
	if (kind == KIND_OTHER_PATH)
		digest_add_number(&digest, image->staying_paths);
	if (kind_is_secret_word(kind))
		digest_add_number(&digest, image->staying_matches);
	return digest;
}
