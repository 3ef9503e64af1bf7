#include "detect/record.h"

#include "detect/device_properties.h"
#include "detect/hits.h"
#include "detect/mask.h"
#include "detect/region_paths.h"

#define IN_NAME "it is in a kernel or symbol name, which replay looks up"
#define IN_ARGUMENT "it is in a kernel's arguments"
#define IN_NUMBERS "it is in a field that replay reads"
#define BINARY_PCI_SIZE 12

static bool is_path_field(enum field_type type)
{
	return type == FIELD_LABEL || type == FIELD_FILE_PATH;
}

static const char *why_read(const struct record *record, size_t at)
{
	switch (record_field_at(record, at)) {
	case FIELD_NAME:
		return IN_NAME;
	case FIELD_ARGUMENT:
		return IN_ARGUMENT;
	case FIELD_LABEL:
	case FIELD_FILE_PATH:
	case FIELD_UNREAD:
	case FIELD_DEVICE_NAME:
	case FIELD_RESERVED:
	case FIELD_HARDWARE_ID:
		return NULL;
	default:
		return IN_NUMBERS;
	}
}

/* With `unknown_may_change`, only the header and the known fields of a record of unknown layout
 * are protected. */
static const char *why_any_read(const struct record *record, struct range r,
				bool unknown_may_change)
{
	for (size_t at = r.from; at < r.to; at++) {
		bool is_unknown = !record->understood && at >= RECORD_HEADER_SIZE &&
				  !record_field_at(record, at);

		if (!(is_unknown && unknown_may_change) && why_read(record, at))
			return why_read(record, at);
	}
	return NULL;
}

static bool protects_all(void *placed, struct range r, const char **why_ret)
{
	*why_ret = why_any_read(((struct placed_record *)placed)->record, r, false);
	return true;
}

static bool protects_known(void *placed, struct range r, const char **why_ret)
{
	*why_ret = why_any_read(((struct placed_record *)placed)->record, r, true);
	return true;
}

static struct region region_of_record(struct placed_record placed)
{
	const struct record *record = placed.record;
	struct region whole = { .bytes = record->bytes,
				.offset = placed.offset,
				.role = REGION_NUMBERS,
				.host = true };

	if (record->fields.len && record->fields.at[0].type == FIELD_NAME)
		whole.symbol = field_name(record, record->fields.at);
	return whole;
}

static struct region region_of_field(struct placed_record placed, const struct field *field)
{
	struct region whole = region_of_record(placed);

	return region_part(&whole, field_bytes(placed.record, field));
}

static bool detect_copies(const struct detector *d, const struct needles *identifiers,
			  struct placed_record placed, struct detections *found)
{
	const struct record *record = placed.record;
	struct region whole = region_of_record(placed);
	const struct needle *needle;

	for (size_t at = 0; (needle = needles_find(identifiers, record->bytes, &at));
	     at += needle->len) {
		enum field_type type = record_field_at(record, at);
		struct range where = { at, at + needle->len };
		bool is_binary = needle->form == NEEDLE_BINARY;
		bool in_text = (is_path_field(type) || type == FIELD_DEVICE_NAME) &&
			       record_field_at(record, where.to - 1) == type;

		/* Three small numbers could as well be a grid size. */
		if (type == FIELD_HARDWARE_ID || (type == FIELD_NONE && record->understood &&
						  is_binary && needle->len == BINARY_PCI_SIZE))
			continue;

		struct detection copy = detection_in(&whole, KIND_HARDWARE_ID, where);
		copy.why = why_any_read(record, where, true);
		copy.remedy = copy.why ? REMEDY_NONE : REMEDY_SAFE;
		if (!detections_add(d, &whole, copy,
				    span_cut(record->bytes, at, is_binary ? 0 : needle->len),
				    found))
			return false;
		if (!copy.why &&
		    !edits_fill(&found->edits, copy.offset, copy.size, in_text ? MASK : 0, d->err))
			return false;
	}
	return true;
}

static bool detect_handle(const struct detector *d, const struct region *field, enum kind kind,
			  struct detections *found)
{
	struct detection handle = detection_in(field, kind, (struct range){ 0, field->bytes.len });

	handle.remedy = REMEDY_SAFE;
	return span_is_zero(field->bytes) ||
	       (detections_add(d, field, handle, (struct span){ 0 }, found) &&
		edits_fill(&found->edits, handle.offset, handle.size, 0, d->err));
}

static bool detect_field(const struct detector *d, struct placed_record placed,
			 const struct field *field, struct detections *found)
{
	struct region region = region_of_field(placed, field);

	switch (field->type) {
	case FIELD_HARDWARE_ID:
		return detect_handle(d, &region, KIND_HARDWARE_ID, found);
	case FIELD_IPC_HANDLE:
		return detect_handle(d, &region, KIND_IPC_HANDLE, found);
	case FIELD_LABEL:
	case FIELD_FILE_PATH:
		return detect_stack_bytes(
			d, &region, (struct range){ span_string(region.bytes).len, field->len },
			found);
	case FIELD_DEVICE_NAME:
		return detect_stack_bytes(
			d, &region, (struct range){ device_name_length(region.bytes), field->len },
			found);
	case FIELD_RESERVED:
		return detect_stack_bytes(d, &region, (struct range){ 0, field->len }, found);
	case FIELD_UNREAD:
		return detect_text_among_limits(d, placed.record, &region, found);
	default:
		return true;
	}
}

bool detect_record_fields(const struct detector *d, const struct needles *identifiers,
			  struct placed_record placed, struct detections *found)
{
	/* Copies first, so that one among stack bytes ends as zeros too. */
	if (!detect_copies(d, identifiers, placed, found))
		return false;
	vec_each(field, &placed.record->fields)
		if (!detect_field(d, placed, field, found))
			return false;
	return true;
}

static bool detect_field_paths(const struct detector *d, struct placed_record placed,
			       const struct field *field, struct detections *found)
{
	struct region region = region_of_field(placed, field);

	switch (field->type) {
	case FIELD_FILE_PATH:
		region.loaded = true;
		region.why = "replay may open it";
		/* fall through */
	case FIELD_LABEL:
		region.bytes = span_string(region.bytes);
		region.role = REGION_FILE_NAME;
		region.kind = KIND_EVENT_PATH;
		return detect_folders(d, &region, found);
	case FIELD_NAME:
		region.role = REGION_TEXT;
		region.fixed = IN_NAME;
		break;
	case FIELD_ARGUMENT:
		region.loaded = true;
		break;
	case FIELD_UNREAD:
		break;
	default:
		return true;
	}
	return !placed.record->understood || detect_paths(d, &region, found);
}

static bool holds_only_numbers(const struct record *record)
{
	vec_each(field, &record->fields)
		if (!field_is_hash(field))
			return false;
	return true;
}

bool detect_record_text(const struct detector *d, struct placed_record placed,
			struct detections *found)
{
	const struct record *record = placed.record;
	struct region_map all = { .protects = protects_all, .context = &placed };
	struct region_map known = { .protects = protects_known, .context = &placed };
	struct region whole = region_of_record(placed), searched = whole;

	vec_each(field, &record->fields)
		if (!detect_field_paths(d, placed, field, found))
			return false;
	if (!record->understood) {
		searched.loaded = true;
		searched.map = &known;
	} else {
		/* The tables say that it holds no text. If a writer puts a path there, it shows. */
		searched =
			region_part(&whole, span_from(record->bytes, holds_only_numbers(record)
									     ? RECORD_HEADER_SIZE
									     : record->bytes.len));
		searched.fixed = IN_NUMBERS;
	}
	whole.map = &all;
	return detect_paths(d, &searched, found) && detect_patterns(d, &whole, found);
}
