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

bool reading_value(struct reading *r, struct span name, struct span bytes)
{
	size_t set = span_nonzero(bytes);

	r->part.facts.variable_bytes += set;
	return !set || !r->visitor->value || r->visitor->value(r->visitor->context, name, bytes);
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
	struct mut_span copy = { .data = r->target, .len = min_size(target.len, sizeof r->target) };

	mut_put(copy, span_cut(target, 0, copy.len));
	return mut_view(copy);
}

bool reading_symbol(struct reading *r, enum symbol_type type, struct span name)
{
	return !r->visitor->symbol || r->visitor->symbol(r->visitor->context, type, name);
}

struct decoded reading_decode(struct reading *r, struct span text, uint64_t stored_at)
{
	struct decoded decoded = { .text = text,
				   .offset = READ_ONLY_TEXTS_AT + r->read_only_len,
				   .stored_at = stored_at };

	r->read_only_len += text.len;
	return decoded;
}

bool reading_decode_editable(struct reading *r, struct span text, uint64_t stored_at,
			     struct encoded_text how, struct decoded *decoded_ret)
{
	how.offset = r->part.bytes.len + r->writable_len;
	how.len = text.len;
	r->writable_len += text.len;
	*decoded_ret =
		(struct decoded){ .text = text, .offset = how.offset, .stored_at = stored_at };
	return vec_push(&r->part.texts.list, r->err, how);
}

struct region region_of_decoded(const struct decoded *decoded)
{
	return (struct region){ .bytes = decoded->text,
				.offset = decoded->offset,
				.decoded = decoded };
}
