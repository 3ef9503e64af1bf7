#include "detect/hits.h"

#include "base/activity.h"
#include "base/name_search.h"
#include "base/word.h"
#include "detect/debug_strings.h"
#include "detect/paths.h"
#include "detect/region_paths.h"

/* How far the string around a hit reaches, on either side. Policy files store digests of that
 * string, so a change here breaks their acceptances. */
#define STRING_REACH 256
#define RETURN_TYPE "void "
#define REMEMBERED_MOST (4 * MIB)

static bool cuts_conversion(struct span bytes, struct range r)
{
	struct range maskable = outside_conversions(bytes, r);

	return maskable.from != r.from || maskable.to != r.to;
}

bool why_not_maskable(const struct region *region, struct range r, const char **why_ret)
{
	bool is_string;

	if (!region_protects(region, r, why_ret))
		return false;
	if (!*why_ret)
		*why_ret = region->looked_up;
	if (!*why_ret && region->hashed)
		*why_ret = "the instructions hold this printf format's MD5; compile with "
			   "-mprintf-kind=hostcall";
	if (*why_ret || !region->loaded)
		return true;
	if (!region_is_string(region, r, &is_string))
		return false;
	if (!is_string)
		*why_ret = "it is in data that is no string";
	else if (cuts_conversion(region->bytes, r))
		*why_ret = "it cuts into a printf conversion";
	return true;
}

/* In a note's MessagePack, bytes past ASCII are type codes between the names, and so no text. */
static bool is_text_byte(const struct region *region, size_t at)
{
	unsigned c = region->bytes.data[at];

	return c < 0x80 ? c >= ' ' || is_one_of(c, "\t\n\r") : !region->names_only;
}

static bool lies_within(struct range inner, struct range outer)
{
	return inner.from >= outer.from && inner.to <= outer.to;
}

static struct range string_around(const struct region *region, struct range hit)
{
	struct range room = region_own_name(region), r = hit;

	/* In a record, the numbers beside a name may look like text. */
	if (!lies_within(hit, room))
		room = (struct range){ .to = region->bytes.len };
	while (r.from > room.from && hit.from - r.from < STRING_REACH &&
	       is_text_byte(region, r.from - 1))
		r.from--;
	while (r.to < room.to && r.to - hit.to < STRING_REACH && is_text_byte(region, r.to))
		r.to++;
	return r;
}

/* Gives the detection that was added last the string that holds `hit`. */
static bool add_string(const struct detector *d, const struct region *region, struct range hit,
		       struct detections *found)
{
	struct detection *last = &found->list.at[found->list.len - 1];
	struct range string = string_around(region, hit);

	last->within_offset = region->offset + string.from;
	last->within.from = found->values.len;
	last->within.to = last->within.from + string.to - string.from;
	return buf_append(&found->values, span_range(region->bytes, string), d->err);
}

static struct detection detection_of(const struct region *region, struct pattern_hit hit,
				     const char *why)
{
	struct detection detection = detection_in(region, KIND_MATCH, hit.where);

	detection.pattern = (uint32_t)hit.pattern + 1;
	detection.why = why;
	return detection;
}

bool detections_add_hit(const struct detector *d, const struct region *region,
			struct pattern_hit hit, const char *why, struct detections *found)
{
	return detections_add(d, region, detection_of(region, hit, why),
			      span_range(region->bytes, hit.where), found) &&
	       add_string(d, region, hit.where, found);
}

/* Whether a scrub could have masked `r` for another reason, such as a path, although it would not
 * mask a pattern's hit there. */
static bool takes_other_masks(const struct detector *d, const struct region *region, struct range r,
			      bool *takes_ret)
{
	bool is_name = lies_within(r, region_own_name(region));
	const char *why;

	if (!region_protects(region, r, &why))
		return false;
	if (region->was_masked)
		*takes_ret = true;
	else if (region->host)
		*takes_ret = !is_name && !region->fixed && d->masks_any_path;
	else
		*takes_ret = !is_name && !why &&
			     (!region->loaded || region->hashed || d->masks_any_path);
	return true;
}

static bool add_hit(const struct detector *d, const struct region *region, struct pattern_hit hit,
		    struct detections *found)
{
	struct span value = span_range(region->bytes, hit.where);
	bool redact = d->patterns->at[hit.pattern].redact, is_variable;
	const char *why;

	if (!why_not_maskable(region, hit.where, &why))
		return false;

	/* A hit on an earlier scrub's mask is no finding, whatever the pattern. */
	bool is_mask = is_masked(value) && (redact || span_has(value, "x"));
	if (is_mask && why && !takes_other_masks(d, region, hit.where, &is_mask))
		return false;
	if (is_mask)
		return true;
	if (!why && region->role == REGION_DEBUG_STRING && checksum_in(region->bytes).len)
		why = "it is in a checksum";
	if (!why && !redact)
		why = "a --deny pattern hits it; --redact would mask it";
	if (why)
		return detections_add_hit(d, region, hit, why, found);
	if (!region_has_variable(region, hit.where, &is_variable))
		return false;

	struct detection mask = detection_of(
		region, hit,
		is_variable ? "it is in a variable, on which a kernel may branch" : NULL);
	mask.remedy = is_variable ? REMEDY_ON_REQUEST : REMEDY_SAFE;
	return detections_add_mask(d, region, mask, hit.where, found) &&
	       add_string(d, region, hit.where, found);
}

/* Steps *name to the next text, from name->to on, that may be a mangled name. */
static bool mangled_next(struct span bytes, struct range *name)
{
	name->from = name->to + span_find(span_from(bytes, name->to), span_of("_Z"));
	name->to = name->from + word_first(span_from(bytes, name->from)).len;
	return name->from < bytes.len;
}

/* `list` prints a kernel without its return type, so that form follows as a string of its own. */
static bool add_signature(struct buf *text, struct error *err)
{
	struct span whole = buf_span(text);
	struct buf both = { 0 };

	if (!span_starts(whole, RETURN_TYPE))
		return true;

	bool ok = buf_append(&both, (struct span){ whole.data, whole.len + 1 }, err) &&
		  buf_append(&both, span_from(whole, strlen(RETURN_TYPE)), err);
	buf_free(text);
	*text = both;
	return ok;
}

/* A log repeats a few names many times, so a name without a hit is demangled only once. */
static bool remember_harmless(struct matcher *matcher, struct span name, struct error *err)
{
	matcher->harmless_bytes += name.len;
	if (matcher->harmless_bytes > REMEMBERED_MOST) {
		table_free(&matcher->harmless_names);
		matcher->harmless_bytes = name.len;
	}
	return table_insert(&matcher->harmless_names, name, err);
}

/* A hit that is only possible stands for the qualified name. */
static bool add_possible_hits(const struct detector *d, const struct readable_name *name,
			      struct pattern_hits *hits)
{
	struct pattern_hit hit = { .where.to = span_string(buf_span(&name->text)).len };

	for (; !name->is_demangled && hit.pattern < d->patterns->len; hit.pattern++)
		if (readable_name_may_fit(name, &d->patterns->at[hit.pattern]) &&
		    !vec_push(hits, d->err, hit))
			return false;
	return true;
}

/* Replaces the content of `hits` with the hits in the text of `name`, which it sets. */
static bool search_readable(const struct detector *d, struct span mangled,
			    struct readable_name *name, struct pattern_hits *hits)
{
	hits->len = 0;
	if (table_has(&d->matcher->harmless_names, mangled))
		return true;
	if (!activity_continue(d->err) || !readable_name_set(name, mangled, d->err))
		return false;
	if (name->is_demangled && !add_signature(&name->text, d->err))
		return false;
	if (name->text.len &&
	    !(patterns_search(d->patterns, d->matcher, d->limits,
			      (struct haystack){ .bytes = buf_span(&name->text) }, hits, d->err) &&
	      add_possible_hits(d, name, hits)))
		return false;
	return hits->len || remember_harmless(d->matcher, mangled, d->err);
}

static int hit_order(const void *left, const void *right)
{
	const struct pattern_hit *a = left, *b = right;

	return a->pattern != b->pattern ? order_of(a->pattern, b->pattern)
					: order_of(a->where.from, b->where.from);
}

/* Whether the same pattern has already hit the name in its mangled form. */
static bool has_plain_hit(const struct pattern_hits *plain, struct pattern_hit name)
{
	size_t next = vec_first_from(plain, &name, hit_order);

	return next < plain->len && plain->at[next].pattern == name.pattern &&
	       plain->at[next].where.from < name.where.to;
}

/* Each pattern counts once, at the place of the mangled name. */
static bool detect_in_name(const struct detector *d, const struct region *region, struct range name,
			   struct detections *found)
{
	struct readable_name readable = { 0 };
	struct pattern_hits hits = { 0 };
	bool ok = search_readable(d, span_range(region->bytes, name), &readable, &hits);
	const char *why = readable.is_demangled
				  ? "it is in a demangled name"
				  : "it fits the identifiers of a name that cannot be demangled";

	vec_sort(&hits, hit_order);
	for (size_t i = 0; ok && i < hits.len; i++) {
		struct pattern_hit hit = { .where = name, .pattern = hits.at[i].pattern };

		if ((i && hit.pattern == hits.at[i - 1].pattern) ||
		    has_plain_hit(&found->hits, hit))
			continue;
		ok = detections_add(d, region, detection_of(region, hit, why),
				    span_range(buf_span(&readable.text), hits.at[i].where),
				    found) &&
		     add_string(d, region, name, found);
	}
	readable_name_free(&readable);
	free(hits.at);
	return ok;
}

bool detect_patterns(const struct detector *d, const struct region *region,
		     struct detections *found)
{
	if (!d->patterns->len || (region->role == REGION_PADDING && span_is_zero(region->bytes)))
		return true;
	if (!patterns_search(d->patterns, d->matcher, d->limits,
			     (struct haystack){ .bytes = region->bytes }, &found->hits, d->err))
		return false;
	vec_each(hit, &found->hits)
		if (!activity_continue(d->err) || !add_hit(d, region, *hit, found))
			return false;

	struct range own = region_own_name(region);
	for (struct range name = { 0 }; mangled_next(region->bytes, &name);) {
		if (name.from >= own.from && name.from < own.to)
			name.to = min_size(name.to, own.to);
		if (!detect_in_name(d, region, name, found))
			return false;
	}
	return true;
}

bool may_have_hits(const struct detector *d, struct span bytes)
{
	return d->patterns->len && (mangled_next(bytes, &(struct range){ 0 }) ||
				    patterns_may_match(d->patterns, bytes));
}
