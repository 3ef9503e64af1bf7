#include "detect/record.h"

#include "detect/hits.h"
#include "detect/mask.h"
#include "detect/region_paths.h"
#include "detect/renamed.h"

#define IN_NAME "it is in a kernel or symbol name, which replay looks up"
#define IN_ARGUMENT "it is in a kernel's arguments"
#define IN_NUMBERS "it is in a field that replay reads"
#define BINARY_PCI_SIZE 12
/* A device's limits are small numbers, so they never make this many printable bytes in a row. */
#define SHORTEST_STACK_TEXT 8

static bool is_path_field(enum field_type type)
{
	return type == FIELD_LABEL || type == FIELD_FILE_PATH;
}

/* Why the byte `at` must not change, or NULL if replay does not read it. */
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

static bool protects_all_but_paths(void *placed, struct range r, const char **why_ret)
{
	const struct record *record = ((struct placed_record *)placed)->record;
	enum field_type type = record_field_at(record, r.from);

	if (!is_path_field(type) || record_field_at(record, r.to - 1) != type)
		*why_ret = IN_NUMBERS;
	return true;
}

static bool is_opened_path(void *placed, struct range r, bool *is_ret)
{
	*is_ret = record_field_at(((struct placed_record *)placed)->record, r.from) ==
		  FIELD_FILE_PATH;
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

		/* The three numbers of a PCI address could as well be a grid size. */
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

static bool detect_zeroed_field(const struct detector *d, const struct region *field,
				enum kind kind, struct detections *found)
{
	struct detection handle = detection_in(field, kind, (struct range){ 0, field->bytes.len });

	handle.remedy = REMEDY_SAFE;
	return span_is_zero(field->bytes) ||
	       (detections_add(d, field, handle, (struct span){ 0 }, found) &&
		edits_fill(&found->edits, handle.offset, handle.size, 0, d->err));
}

/* A program that fills in only part of a structure leaves stack bytes in the rest, and HRR copies
 * all of it. This reports anything but zeros in the bytes `r` of a field, which nothing reads. */
static bool detect_stack_bytes(const struct detector *d, const struct region *field, struct range r,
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

/* --redact may have masked any part of the name. */
static bool starts_like(struct span name, const char *start)
{
	for (size_t i = 0; start[i]; i++)
		if (i == name.len || (name.data[i] != (uint8_t)start[i] && name.data[i] != MASK))
			return false;
	return true;
}

/* How much of a name field is a GPU's name or architecture: 0 if it holds anything else. */
static size_t device_name_length(struct span field)
{
	static const char *const starts[] = { "AMD ", "Radeon", "Instinct", "gfx" };
	struct span name = span_string(field);

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (starts_like(name, starts[i]))
			return span_printable(name) == name.len ? name.len : 0;
	return 0;
}

/* Text where the device properties have numbers. `properties` is their field in `record`. */
static bool detect_text_among_limits(const struct detector *d, const struct record *record,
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
		if (run.to - run.from >= SHORTEST_STACK_TEXT &&
		    !detect_stack_bytes(d, properties, run, found))
			return false;
	}
	return true;
}

/* The bytes of a field that are zeroed whatever they hold, unless their kind is kept. */
static struct range zeroed_part(const struct record *record, const struct field *field,
				enum kind *kind_ret)
{
	struct span bytes = field_bytes(record, field);
	struct range part = { .to = bytes.len };

	*kind_ret = field->type == FIELD_HARDWARE_ID  ? KIND_HARDWARE_ID
		    : field->type == FIELD_IPC_HANDLE ? KIND_IPC_HANDLE
						      : KIND_LEFTOVER;
	if (is_path_field(field->type) || (field->type == FIELD_NAME && field->use == USE_VARIABLE))
		part.from = span_string(bytes).len;
	else if (field->type == FIELD_DEVICE_NAME)
		part.from = device_name_length(bytes);
	else if (field->type != FIELD_RESERVED && *kind_ret == KIND_LEFTOVER)
		part.from = part.to;
	return part;
}

kind_set record_zeroed_kinds(const struct record *record, struct range r)
{
	kind_set kinds = 0;

	vec_each(field, &record->fields) {
		enum kind kind;
		struct range part = zeroed_part(record, field, &kind);
		size_t from = max_size(r.from, field->at + part.from),
		       to = min_size(r.to, field->at + part.to);

		if (from < to && !span_is_zero(span_cut(record->bytes, from, to - from)))
			kinds |= KIND_BIT(kind);
	}
	return kinds;
}

static bool detect_field(const struct detector *d, struct placed_record placed,
			 const struct field *field, struct detections *found)
{
	struct region region = region_of_field(placed, field);
	enum kind kind;
	struct range part = zeroed_part(placed.record, field, &kind);

	if (field->type == FIELD_UNREAD)
		return detect_text_among_limits(d, placed.record, &region, found);
	return kind == KIND_LEFTOVER ? detect_stack_bytes(d, &region, part, found)
				     : detect_zeroed_field(d, &region, kind, found);
}

bool detect_record_fields(const struct detector *d, const struct needles *identifiers,
			  struct placed_record placed, struct detections *found)
{
	/* Copies of identifiers come first, so that one among stack bytes ends as zeros too. */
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
	struct region_map paths = { .protects = protects_all_but_paths,
				    .variable = is_opened_path,
				    .context = &placed };
	struct region whole = region_of_record(placed), searched = whole, for_names = whole;

	vec_each(field, &record->fields)
		if (!detect_field_paths(d, placed, field, found))
			return false;
	if (!record->understood) {
		searched.loaded = true;
		searched.map = &known;
	} else {
		/* The call table gives this record no text. Search its numbers all the same, so
		 * that a path is reported if a newer writer puts one there. */
		searched =
			region_part(&whole, span_from(record->bytes, holds_only_numbers(record)
									     ? RECORD_HEADER_SIZE
									     : record->bytes.len));
		searched.fixed = IN_NUMBERS;
	}
	whole.map = &all;
	for_names.map = &paths;
	return detect_paths(d, &searched, found) && detect_patterns(d, &whole, found) &&
	       detect_renamed(d, &for_names, found);
}
