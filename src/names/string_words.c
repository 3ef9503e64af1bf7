#include "names/string_words.h"

#include "base/activity.h"
#include "base/word.h"
#include "code/amdgpu/instructions.h"
#include "detect/paths.h"
#include "detect/region_paths.h"
#include "detect/renamed.h"
#include "names/messages.h"

#define LONGEST_JOINED_WORD 256

#define MAY_BE_DATA "a renamed identifier is also a string that a kernel may compare or copy"
#define IN_CONVERSION "a renamed identifier follows a %, and may be a printf conversion"
#define HASHED \
	"a renamed identifier is in a printf format whose MD5 the instructions hold; compile " \
	"with -mprintf-kind=hostcall"
#define IN_LITERALS \
	"a renamed identifier is in the literals of instructions; compile with " \
	"-mprintf-kind=hostcall"

struct word_search {
	struct image_renaming *image;
	const struct region *region;
	struct range string;  /* the last one that held a word, from NUL to NUL */
	struct ranges spared; /* within that; see spare_path and spare_hit */
	struct pattern_hits hits;
};

static bool add_edit(const struct image_renaming *image, const struct region *region,
		     struct range r, struct span alias, struct edits *edits)
{
	/* A SPIR-V array can only use the characters that its module has constants for. */
	if (image->part->format == CODE_SPIRV && region->decoded)
		return edits_fill(edits, region->offset + r.from, alias.len, MASK, image->d->err);
	return edits_put(edits, region->offset + r.from, alias, image->d->err);
}

bool words_put(const struct image_renaming *image, const struct region *region, struct range r,
	       struct span alias)
{
	struct choice word = { .type = CHOICE_NAME_IN_STRING,
			       .offset = region->offset + r.from,
			       .size = r.to - r.from };

	return image_add_choice(image, region, word, span_range(region->bytes, r)) &&
	       add_edit(image, region, r, alias, &image->found->required);
}

/* The result would replay, so the user may accept it. */
static bool report_left(const struct image_renaming *image, const struct region *region,
			struct range r, struct span word, const char *why)
{
	struct detection detection = detection_in(region, KIND_NAME, r);

	detection.why = why;
	return image_mark_judged(image, detection.offset, detection.size) &&
	       detections_add(image->d, region, detection, word, image->found);
}

static bool report_data(const struct image_renaming *image, const struct region *region,
			struct range r, struct span alias)
{
	struct detections *found = image->found;

	if (!report_left(image, region, r, span_range(region->bytes, r), MAY_BE_DATA))
		return false;
	if (image->use != USED_AS_CODE)
		return true;
	found->list.at[found->list.len - 1].remedy = REMEDY_ON_REQUEST;
	return add_edit(image, region, r, alias, &found->edits);
}

/* The detectors run after the renaming, and must still know the path that they are to remove. */
static bool spare_path(void *context, struct path path)
{
	struct word_search *s = context;
	const struct rules *rules = s->image->rules;
	kind_set kind = KIND_BIT(path.source && path.proven ? KIND_SOURCE_PATH : KIND_OTHER_PATH);

	if (rules->keep & kind ||
	    (rules->accept & kind & ~rules->remove & KIND_BIT(KIND_OTHER_PATH)))
		return true;
	return ranges_add(&s->spared, path.secret.from, path.secret.to - path.secret.from,
			  s->image->d->err);
}

/* Likewise a hit of "token=\w+", of which an alias for "token" would hide the least part. */
static bool spare_hit(struct word_search *s, struct span string, struct range hit)
{
	struct range word = { .to = hit.from };

	while (word.to && is_word_byte(string.data[word.to - 1]) &&
	       is_word_byte(string.data[word.to]))
		word.to--;
	while (word_next(string, &word) && word.from < hit.to)
		if (!aliases_for_word(s->image->aliases, span_range(string, word)).len)
			return ranges_add(&s->spared, hit.from, hit.to - hit.from,
					  s->image->d->err);
	return true;
}

static bool enter_string(struct word_search *s, size_t at)
{
	const struct detector *d = s->image->d;
	struct span bytes = s->region->bytes;

	if (at < s->string.to)
		return true;
	s->string.to = at + span_find_byte(span_from(bytes, at), 0);
	for (s->string.from = at; s->string.from && bytes.data[s->string.from - 1];)
		s->string.from--;
	s->spared.len = 0;

	struct span string = span_range(bytes, s->string);
	if (!paths_in_text(string, spare_path, s) ||
	    !patterns_search(d->patterns, d->matcher, d->limits,
			     (struct haystack){ .bytes = string }, &s->hits, d->err))
		return false;
	vec_each(hit, &s->hits)
		if (!activity_continue(d->err) || !spare_hit(s, string, hit->where))
			return false;
	ranges_join(&s->spared);
	return true;
}

static bool is_editable(const struct region *region, struct range word, bool *editable_ret)
{
	const char *why;

	if (!region_protects(region, word, &why))
		return false;
	*editable_ret = !why && !region->looked_up;
	switch (region->role) {
	case REGION_FILE_NAME:
	case REGION_FOLDER_NAME:
	case REGION_ARGUMENTS:
	case REGION_DEBUG_STRING:
	case REGION_DEBUG_NAME:
		return true;
	default:
		return *editable_ret ? region_is_string(region, word, editable_ret) : true;
	}
}

/* How many bytes at the start of the word belong to a conversion, as in "%llu". */
static size_t conversion_overlap(struct span bytes, struct range word)
{
	size_t at = word.from;

	while (at && word.from - at < 8 && is_one_of(bytes.data[at - 1], "-+#.*0123456789"))
		at--;
	if (!at || bytes.data[at - 1] != '%' || (at > 1 && bytes.data[at - 2] == '%'))
		return 0;

	size_t end = at - 1 + conversion_length(span_cut(bytes, at - 1, word.to - at + 1));
	return end - min_size(end, word.from);
}

static bool take_word(struct word_search *s, struct range word, struct span alias)
{
	const struct region *region = s->region;
	struct span text = span_range(region->bytes, word);
	size_t converted = conversion_overlap(region->bytes, word);
	bool may_be_data =
		region->loaded && (region->role == REGION_DATA || region->role == REGION_OBJECT);
	bool editable, is_message = true;

	if (converted == text.len || is_source_suffix(region->bytes, word))
		return true;
	if (!is_editable(region, word, &editable))
		return false;
	if (!editable)
		return true; /* detect_renamed reports it */
	if (!enter_string(s, word.from))
		return false;
	if (ranges_overlap(&s->spared, (struct range){ .from = word.from - s->string.from,
						       .to = word.to - s->string.from }))
		return true;
	if (converted)
		return report_left(s->image, region, word, text, IN_CONVERSION);
	if (region->hashed && !report_left(s->image, region, word, text, HASHED))
		return false;
	if (may_be_data && !is_in_message(region, word, &is_message, s->image->d->err))
		return false;
	return (is_message ? words_put : report_data)(s->image, region, word, alias);
}

/* A word can start within a run of word bytes: after a conversion, or where a table ends. */
static bool take_joined_word(struct word_search *s, struct range run)
{
	const struct region *region = s->region;
	size_t after_conversion = run.from + conversion_overlap(region->bytes, run);

	for (struct range word = { .from = run.to - 1, .to = run.to };
	     word.from > run.from && region->bytes.data[word.from] < 0x80 &&
	     word.to - word.from < LONGEST_JOINED_WORD;
	     word.from--) {
		struct span alias =
			aliases_for_word(s->image->aliases, span_range(region->bytes, word));
		struct bounds bounds = { 0 };

		if (!alias.len)
			continue;
		if (region->map && region->map->bounds &&
		    !region->map->bounds(region->map->context, word.from, &bounds))
			return false;
		if (word.from == after_conversion || word.from == bounds.range.from)
			return take_word(s, word, alias);
	}
	return true;
}

/* As in "gemm_forward_v2" and "N6falcon12gemm_forwardE". */
static bool take_inner_words(struct word_search *s, struct range run)
{
	struct span text = span_range(s->region->bytes, run);
	struct range place = { 0 };
	const struct term *term = renamed_next(&s->image->aliases->renamed, text, &place);

	if (!term)
		return take_joined_word(s, run);
	for (; term; term = renamed_next(&s->image->aliases->renamed, text, &place))
		if (!take_word(s, (struct range){ run.from + place.from, run.from + place.to },
			       term->other))
			return false;
	return true;
}

bool words_rename(struct image_renaming *image, const struct region *region)
{
	struct word_search s = { .image = image, .region = region };
	bool ok = true;

	for (struct range word = { 0 }; ok && word_next(region->bytes, &word);) {
		if (word.to - word.from < SHORTEST_WORD)
			continue;

		struct span alias =
			aliases_for_word(image->aliases, span_range(region->bytes, word));
		ok = activity_continue(image->d->err) &&
		     (alias.len ? take_word(&s, word, alias) : take_inner_words(&s, word));
	}
	free(s.spared.at);
	free(s.hits.at);
	return ok;
}

/* The scheduler shuffles the literals, so only their presence is asked for. */
static bool is_in_literals(const struct table *literals, struct span identifier)
{
	for (size_t first = 0; first < INSTRUCTION_WORD; first++) {
		size_t at = first;

		while (span_holds(identifier, at, INSTRUCTION_WORD) &&
		       table_has(literals, span_cut(identifier, at, INSTRUCTION_WORD)))
			at += INSTRUCTION_WORD;
		if (at > first && !span_holds(identifier, at, INSTRUCTION_WORD))
			return true;
	}
	return false;
}

bool words_find_in_literals(const struct image_renaming *image, const struct region *region)
{
	struct span code = region->bytes;
	struct table literals = { 0 };
	bool ok = true;

	for (size_t at = 0; ok && span_holds(code, at, INSTRUCTION_WORD); at += INSTRUCTION_WORD) {
		struct span word = span_cut(code, at, INSTRUCTION_WORD);

		if (word_first(word).len == word.len && is_moved_literal(code, at))
			ok = table_insert(&literals, word, image->d->err);
	}
	vec_each(identifier, &image->aliases->identifiers.from.keys)
		if (ok && identifier->len >= UNMISTAKABLE_NAME &&
		    is_in_literals(&literals, *identifier))
			ok = report_left(image, region, (struct range){ 0 }, *identifier,
					 IN_LITERALS);
	table_free(&literals);
	return ok;
}
