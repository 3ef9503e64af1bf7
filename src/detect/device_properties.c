#include "detect/device_properties.h"

#include "detect/mask.h"

/* Limits are small numbers, and sizes have zeros on top, so none spells this much. */
#define SHORTEST_TEXT 8

bool detect_stack_bytes(const struct detector *d, const struct region *field, struct range r,
			struct detections *found)
{
	r.from += span_zeros(span_range(field->bytes, r));

	struct detection stale = detection_in(field, KIND_LEFTOVER, r);
	stale.remedy = REMEDY_SAFE;
	stale.why = "stack bytes in a structure that the program filled in only in part";
	return r.from == r.to ||
	       (detections_add(d, field, stale, span_string(span_range(field->bytes, r)), found) &&
		edits_fill(&found->edits, stale.offset, stale.size, 0, d->err));
}

/* --redact may have masked any part of it. */
static bool starts_like(struct span name, const char *start)
{
	for (size_t i = 0; start[i]; i++)
		if (i == name.len || (name.data[i] != (uint8_t)start[i] && name.data[i] != MASK))
			return false;
	return true;
}

size_t device_name_length(struct span field)
{
	static const char *const starts[] = { "AMD ", "Radeon", "Instinct", "gfx" };
	struct span name = span_string(field);

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (starts_like(name, starts[i]))
			return span_printable(name) == name.len ? name.len : 0;
	return 0;
}

bool detect_text_among_limits(const struct detector *d, const struct record *record,
			      const struct region *properties, struct detections *found)
{
	size_t base = (size_t)(properties->bytes.data - record->bytes.data);

	for (size_t at = 0; at < properties->bytes.len; at++) {
		struct range run = { at, at + span_printable(span_from(properties->bytes, at)) };

		while (run.from < run.to &&
		       record_field_at(record, base + run.from) != FIELD_UNREAD)
			run.from++;
		for (at = run.from;
		     at < run.to && record_field_at(record, base + at) == FIELD_UNREAD;)
			at++;
		run.to = at;
		if (run.to - run.from >= SHORTEST_TEXT &&
		    !detect_stack_bytes(d, properties, run, found))
			return false;
	}
	return true;
}
