#include "detect/detect.h"

#include "detect/paths.h"

#define LONGEST_LABEL 200
/* A report shows only the start of a large value, such as a whole section. */
#define LONGEST_VALUE (64 * KIB)

const char *section_text(struct section_label section, bool want_values, struct arena *text,
			 struct error *err)
{
	if (section.public_name && (!want_values || strcmp(section.name, section.public_name) == 0))
		return section.public_name;
	if (!want_values)
		return arena_printf(text, err, "section %zu", section.number);
	return arena_printf(text, err, "%.*s, section %zu", LONGEST_LABEL, section.name,
			    section.number);
}

/* Gives the detection the offset, section and symbol that a report shows. */
static bool locate(const struct detector *d, const struct region *region,
		   struct detection *detection, struct arena *text)
{
	const struct region_map *map = region->map;
	struct span symbol = region->symbol;

	if (region->decoded)
		detection->reported_at = region->decoded->stored_at;
	if (region->section.name) {
		detection->section = section_text(region->section, d->want_values, text, d->err);
		if (!detection->section)
			return false;
	}
	if (!d->want_values)
		return true;
	if (map && map->symbol &&
	    !map->symbol(map->context, detection->offset - region->offset, &symbol))
		return false;
	if (!symbol.len)
		return true;
	detection->symbol =
		arena_copy(text, span_cut(symbol, 0, min_size(symbol.len, VALUE_SHOWN)), d->err);
	return detection->symbol != NULL;
}

bool detections_add(const struct detector *d, const struct region *region,
		    struct detection detection, struct span value, struct detections *found)
{
	bool is_located = region && found->list.len < FINDINGS_LOCATED;

	if (value.len > LONGEST_VALUE && detection.kind != KIND_OTHER_PATH &&
	    !kind_is_secret_word(detection.kind)) {
		value.len = LONGEST_VALUE;
		detection.is_sample = true;
	}
	detection.reported_at = detection.offset;
	detection.value =
		(struct range){ .from = found->values.len, .to = found->values.len + value.len };
	detection.first_edit = found->edits.list.len;
	if (is_located && !locate(d, region, &detection, &found->text))
		return false;
	return buf_append(&found->values, value, d->err) &&
	       vec_push(&found->list, d->err, detection);
}

bool detections_add_choice(const struct detector *d, const struct region *region,
			   struct choice choice, struct span value, struct detections *found)
{
	struct detection place = { .offset = choice.offset, .reported_at = choice.offset };
	bool is_located = found->choices.len < FINDINGS_LOCATED;

	if (is_located && region && !locate(d, region, &place, &found->text))
		return false;
	value.len = min_size(value.len, VALUE_SHOWN);
	if (is_located && d->want_values &&
	    !(choice.value = arena_copy(&found->text, value, d->err)))
		return false;
	choice.offset = place.reported_at;
	choice.section = place.section;
	choice.symbol = place.symbol;
	return vec_push(&found->choices, d->err, choice);
}

struct detection detection_in(const struct region *region, enum kind kind, struct range r)
{
	return (struct detection){ .kind = kind,
				   .offset = region->offset + r.from,
				   .size = r.to - r.from };
}

bool region_protects(const struct region *region, struct range r, const char **why_ret)
{
	const struct region_map *map = region->map;

	*why_ret = NULL;
	if (map && map->protects && !map->protects(map->context, r, why_ret))
		return false;
	if (!*why_ret)
		*why_ret = region->fixed;
	if (!*why_ret && region->role == REGION_INSTRUCTIONS)
		*why_ret = "it is among the instructions";
	return true;
}

bool region_has_variable(const struct region *region, struct range r, bool *has_ret)
{
	const struct region_map *map = region->map;

	*has_ret = region->variable;
	return *has_ret || !map || !map->variable || map->variable(map->context, r, has_ret);
}

static bool add_mask(struct span text, uint64_t offset, struct edits *edits, struct error *err)
{
	size_t from = 0;

	for (size_t at = 0; at < text.len;) {
		size_t kept = conversion_length(span_from(text, at));

		if (!kept) {
			at++;
			continue;
		}
		if (!edits_fill(edits, offset + from, at - from, MASK, err))
			return false;
		from = at += kept;
	}
	return edits_fill(edits, offset + from, text.len - from, MASK, err);
}

bool detections_add_mask(const struct detector *d, const struct region *region,
			 struct detection detection, struct range secret, struct detections *found)
{
	struct span value =
		span_cut(region->bytes, detection.offset - region->offset, detection.size);
	const char *why;

	if (!region_protects(region, secret, &why))
		return false;
	if (why) {
		detection.remedy = REMEDY_NONE;
		detection.why = why;
	}
	if (!detections_add(d, region, detection, value, found))
		return false;
	if (detection.remedy == REMEDY_NONE)
		return true;
	return add_mask(span_range(region->bytes, secret), region->offset + secret.from,
			&found->edits, d->err);
}

bool detections_add_folder(const struct detector *d, struct span folder, struct detections *found)
{
	if (!d->want_folders || is_masked(folder) || span_starts(folder, "/usr/") ||
	    span_starts(folder, "/opt/rocm"))
		return true;
	folder = span_string(span_cut(folder, 0, min_size(folder.len, VALUE_SHOWN)));
	return table_insert(&found->folders, folder, d->err);
}

bool detections_add_debug_path(const struct detector *d, struct span text, struct detections *found)
{
	if (!d->want_folders || !path_root(text))
		return true;
	if (has_source_suffix(text))
		text.len = path_folders(text).to;
	return detections_add_folder(d, text, found);
}

void detections_clear(struct detections *found)
{
	found->list.len = found->values.len = found->debug_names = found->debug_names_left = 0;
	found->choices.len = found->first_debug_name = found->last_build_info = 0;
	found->judged_names.len = 0;
	edits_clear(&found->required);
	edits_clear(&found->edits);
	table_free(&found->folders);
	arena_free(&found->text);
}

void detections_free(struct detections *found)
{
	detections_clear(found);
	free(found->list.at);
	free(found->choices.at);
	free(found->hits.at);
	free(found->judged_names.at);
	free(found->given_up.at);
	edits_free(&found->required);
	edits_free(&found->edits);
	buf_free(&found->values);
	*found = (struct detections){ 0 };
}
