#include "code/reading.h"

struct reading reading_within(const struct reading *outer, struct code_part part)
{
	part.parent = &outer->part;
	if (!part.id.len && !part.section.name && !part.number) {
		part.id = outer->part.id;
		part.section = outer->part.section;
		part.number = outer->part.number;
	}
	return (struct reading){ .part = part,
				 .visitor = outer->visitor,
				 .limits = outer->limits,
				 .memory = outer->memory,
				 .err = outer->err,
				 .depth = outer->depth,
				 .held = outer->held,
				 .unpacked = outer->unpacked };
}

bool reading_begin(struct reading *r)
{
	r->begun = true;
	return !r->visitor->enter || r->visitor->enter(r->visitor->context, &r->part);
}

bool reading_skips_host_code(struct reading *r)
{
	const struct code_part *parent = r->part.parent;

	r->part.is_host = r->visitor->skips_host_code &&
			  (!parent || parent->is_host ||
			   (parent->format == CODE_STATIC_ARCHIVE && !parent->parent));
	r->part.is_image &= !r->part.is_host;
	return r->part.is_host;
}

bool reading_region(struct reading *r, const struct region *region)
{
	return !r->visitor->region || r->visitor->region(r->visitor->context, region);
}

bool reading_unreadable(struct reading *r, const struct region *where)
{
	struct error cause = *r->err;
	struct region region = *where;

	region.role = REGION_UNREADABLE;
	region.why = cause.text;
	region.fixed = "it is in unreadable code";
	return cause.status == ST_CORRUPT && reading_region(r, &region);
}

struct region reading_at(const struct reading *r, struct span bytes, enum region_role role)
{
	struct region whole = { .bytes = r->part.bytes, .role = role };

	return region_part(&whole, bytes);
}

bool reading_padding(struct reading *r, struct span bytes)
{
	struct region region = reading_at(r, bytes, REGION_PADDING);

	region.kind = KIND_LEFTOVER;
	return reading_region(r, &region);
}

struct span reading_keep_target(struct reading *r, struct span target)
{
	struct span copy = { .data = r->target, .len = min_size(target.len, sizeof r->target) };

	if (copy.len)
		memcpy(copy.data, target.data, copy.len);
	return copy;
}

bool reading_symbol(struct reading *r, enum symbol_type type, struct span name)
{
	return !r->visitor->symbol || r->visitor->symbol(r->visitor->context, type, name);
}

struct decoded reading_decode(struct reading *r, struct span text, uint64_t stored_at,
			      bool writable)
{
	uint64_t *used = writable ? &r->writable_len : &r->read_only_len;
	struct decoded decoded = { .text = text,
				   .offset = *used +
					     (writable ? r->part.bytes.len : READ_ONLY_TEXTS_AT),
				   .stored_at = stored_at,
				   .edits_before = r->edits ? r->edits->list.len : 0 };

	*used += text.len;
	return decoded;
}

struct region region_of_decoded(const struct decoded *decoded)
{
	return (struct region){ .bytes = decoded->text,
				.offset = decoded->offset,
				.decoded = decoded };
}

static size_t first_edit_from(const struct reading *r, uint64_t offset)
{
	return first_from(&(struct edit){ .offset = offset }, r->edits->list.at, r->sorted_edits,
			  sizeof(struct edit), edit_order);
}

bool reading_edited(struct reading *r, const struct decoded *decoded, struct buf *edited_ret)
{
	edited_ret->len = 0;
	if (!r->edits)
		return true;

	size_t first = first_edit_from(r, decoded->offset);
	size_t end = first_edit_from(r, decoded->offset + decoded->text.len);
	struct edits given = edits_slice(r->edits, first, end - first);
	/* These store the texts that lie within this one. */
	struct edits added = edits_slice(r->edits, decoded->edits_before,
					 r->edits->list.len - decoded->edits_before);

	if (!given.list.len && !added.list.len)
		return true;
	if (!buf_append(edited_ret, decoded->text, r->err))
		return false;
	edits_apply(&given, buf_span(edited_ret), decoded->offset);
	edits_apply(&added, buf_span(edited_ret), decoded->offset);
	return true;
}
