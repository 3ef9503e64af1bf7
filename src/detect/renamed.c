#include "detect/renamed.h"

#include "base/activity.h"
#include "base/text.h"
#include "code/vocabulary.h"

#define IN_HOST_TEXT "a renamed identifier is in text that replay does not read"
#define IN_HOST_DATA "a renamed identifier is in a record or a file that cannot be edited"
#define IN_OPENED_PATH "a renamed identifier is in the name of a file that replay may open"
#define UNPROVEN "a renamed identifier is also here, where no string is proven that could be edited"

static bool follows_its_length(struct span text, struct range r)
{
	size_t len = r.to - r.from, at = r.from;

	while (len && at && text.data[at - 1] == '0' + len % 10) {
		len /= 10;
		at--;
	}
	return !len;
}

static bool stands_apart(struct span text, struct range r)
{
	/* In MessagePack the byte before a string is its length, which may read as a letter. */
	if (r.from && is_letter(text.data[r.from - 1]) && text.data[r.from - 1] != r.to - r.from)
		return false;
	return r.to == text.len || !is_letter(text.data[r.to]) || follows_its_length(text, r);
}

const struct term *renamed_next(const struct terms *renamed, struct span text, struct range *place)
{
	const struct term *term;

	for (size_t at = place->to; (term = terms_next(renamed, text, &at)); at++) {
		for (; term; term = term->shorter) {
			*place = (struct range){ .from = at, .to = at + term->text.len };
			if (stands_apart(text, *place))
				return term;
		}
	}
	return NULL;
}

/* As "target-features" and "+16-bit-insts,+dpp" are. */
static bool is_attribute(struct span term)
{
	for (size_t i = 0; i < term.len; i++)
		if (is_capital(term.data[i]) || term.data[i] == '_')
			return false;
	return span_has(term, "-");
}

static bool is_format_text(const struct region *region, struct range r)
{
	if (region->host || !(region->fixed || region->looked_up || region->names_only))
		return false;

	struct span term = term_around(region->bytes, r);
	bool is_metadata_key = span_starts(term, ".") && !span_has(span_from(term, 1), ".");
	return is_format_term(term) || (region->decoded ? is_attribute(term) : is_metadata_key);
}

static bool add_identifier(const struct detector *d, const struct region *region, struct range r,
			   struct span alias, struct detections *found)
{
	struct detection detection = detection_in(region, KIND_NAME, r);
	const char *protected_by = NULL;
	bool is_opened = false;

	if (region->host && !(region_protects(region, r, &protected_by) &&
			      region_has_variable(region, r, &is_opened)))
		return false;
	detection.is_sample = region->role == REGION_BUILD_INFO;
	if (!region->host || protected_by) {
		detection.why = region->host ? IN_HOST_DATA : UNPROVEN;
	} else {
		detection.why = is_opened ? IN_OPENED_PATH : IN_HOST_TEXT;
		detection.remedy = is_opened ? REMEDY_ON_REQUEST : REMEDY_SAFE;
	}
	return detections_add(d, region, detection, span_range(region->bytes, r), found) &&
	       (!detection.remedy || edits_put(&found->edits, detection.offset, alias, d->err));
}

static bool search_part(const struct detector *d, const struct region *region, struct range part,
			bool is_name, struct detections *found)
{
	struct span text = span_range(region->bytes, part);
	const struct term *term;

	for (struct range place = { 0 }; (term = renamed_next(d->renamed, text, &place));) {
		struct range r = { .from = part.from + place.from, .to = part.from + place.to };
		struct range in_image = { .from = region->offset + r.from,
					  .to = region->offset + r.to };

		if (!activity_continue(d->err))
			return false;
		if ((is_name && term->tag != RENAMED_BY_PATTERN) ||
		    ranges_overlap(&found->judged_names, in_image) || is_format_text(region, r))
			continue;
		if (!add_identifier(d, region, r, term->other, found))
			return false;
		/* It goes or stays whole, and debug info holds every name. */
		if (region->role == REGION_BUILD_INFO)
			break;
	}
	return true;
}

/* The numbers beside a name in a record may read as letters, so the name is searched by itself. */
bool detect_renamed(const struct detector *d, const struct region *region, struct detections *found)
{
	struct range name = region_own_name(region);

	if (!d->renamed || region->is_vocabulary)
		return true;
	return search_part(d, region, (struct range){ .to = name.from }, false, found) &&
	       search_part(d, region, name, true, found) &&
	       search_part(d, region, (struct range){ name.to, region->bytes.len }, false, found);
}
