#include "engine/records.h"

#include "code/paths.h"
#include "code/inspect_region.h"

#define IN_NAME "it is in a kernel or symbol name, which replay looks up"
#define IN_ARGUMENT "it is in a kernel's arguments"
#define IN_NUMBERS "it is in a field that replay reads"
#define BINARY_PCI_SIZE 12

size_t record_reference(const struct events *events, const struct record *record,
			const struct field *field)
{
	size_t target = field_target(events, record, field);

	if (target != SIZE_MAX || field->type == FIELD_DATA)
		return target;
	return process_find(events->process,
			    field_store(field) == STORE_BLOBS ? STORE_CODE_OBJECTS : STORE_BLOBS,
			    hash_at(record->bytes.data + field->at));
}

enum field_type record_field_at(const struct record *record, size_t at)
{
	size_t first = 0, end = record->fields.len;

	/* Only a launch has many fields, and those are in order. */
	while (end - first > 2 * LAYOUT_FIELDS) {
		size_t middle = first + (end - first) / 2;

		*(record->fields.at[middle].at <= at ? &first : &end) = middle;
	}
	for (size_t i = first; i < end; i++)
		if (at - record->fields.at[i].at < record->fields.at[i].len)
			return record->fields.at[i].type;
	return FIELD_NONE;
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
	case FIELD_DEVICE_NAME:
	case FIELD_RESERVED:
	case FIELD_UNREAD:
	case FIELD_HARDWARE_ID:
		return NULL;
	default:
		return IN_NUMBERS;
	}
}

static const char *why_any_read(const struct record *record, struct range r)
{
	const char *why = NULL;

	for (size_t at = r.from; !why && at < r.to; at++)
		why = why_read(record, at);
	return why;
}

static bool protects(void *record, struct range r, const char **why_ret)
{
	*why_ret = why_any_read(record, r);
	return true;
}

/* In a record of unknown layout, only the header and the known fields are protected. */
static const char *why_known_read(const struct record *record, struct range r)
{
	for (size_t at = r.from; at < r.to; at++)
		if ((at < RECORD_HEADER_SIZE || record_field_at(record, at)) &&
		    why_read(record, at))
			return why_read(record, at);
	return NULL;
}

static bool protects_known(void *record, struct range r, const char **why_ret)
{
	*why_ret = why_known_read(record, r);
	return true;
}

static bool inspect_field(struct inspection *ins, const struct record *record,
			  const struct field *field, uint64_t offset)
{
	struct region region = { field_bytes(record, field), offset + field->at, .host = true };
	struct sighting seen = { field->type == FIELD_IPC_HANDLE ? KIND_IPC_HANDLE
								 : KIND_HARDWARE_ID,
				 REMEDY_SAFE, region.offset, field->len };
	struct span whole = region.bytes;
	bool edit;

	switch (field->type) {
	case FIELD_HARDWARE_ID:
	case FIELD_IPC_HANDLE:
		if (span_is_zero(whole))
			return true;
		if (!inspection_report(ins, seen, &edit))
			return false;
		span_fill(span_cut(whole, 0, edit ? whole.len : 0), 0);
		return true;
	case FIELD_LABEL:
	case FIELD_FILE_PATH:
		region.bytes = span_string(whole);
		return region_folders(ins, &region, KIND_EVENT_PATH,
				      field->type == FIELD_LABEL ? REMEDY_SAFE
								 : REMEDY_ON_REQUEST) &&
		       region_unowned(ins, span_from(whole, region.bytes.len),
				      region.offset + region.bytes.len, KIND_LEFTOVER);
	default:
		return true;
	}
}

/* The tables say that these hold no text. If a writer puts a path there all the same, it shows. */
static bool inspect_numbers(struct inspection *ins, const struct record *record, uint64_t offset)
{
	struct region body = { span_from(record->bytes, RECORD_HEADER_SIZE),
			       offset + RECORD_HEADER_SIZE, .host = true, .fixed = IN_NUMBERS };

	vec_each(field, &record->fields)
		if (!field_is_hash(field))
			return true;
	return region_paths(ins, &body);
}

/* Looks wherever a path is not known to be. */
static bool search_paths(struct inspection *ins, struct record *record, uint64_t offset)
{
	struct guard guard = { NULL, protects_known, record };
	struct region unknown = { record->bytes, offset, .loaded = true, .host = true,
				  .guard = &guard };

	if (!record->understood)
		return region_paths(ins, &unknown);
	vec_each(field, &record->fields) {
		bool may_be_text = field->type == FIELD_NAME || field->type == FIELD_ARGUMENT ||
				   field->type == FIELD_UNREAD;

		/* A pointer or a pair of floats is too short to be told from a path. */
		if (may_be_text && field->len > 8 &&
		    !region_paths(ins, &(struct region){ field_bytes(record, field),
							 offset + field->at, .host = true,
							 .fixed = why_read(record, field->at) }))
			return false;
	}
	return inspect_numbers(ins, record, offset);
}

static bool inspect_copies(struct inspection *ins, const struct needles *identifiers,
			   const struct record *record, uint64_t offset)
{
	const struct needle *needle;

	for (size_t at = 0; (needle = needles_find(identifiers, record->bytes, &at));
	     at += needle->len) {
		enum field_type type = record_field_at(record, at);
		struct span value = span_cut(record->bytes, at, needle->len);
		bool in_numbers = type == FIELD_NONE && record->understood, edit;

		/* Three small numbers could as well be a grid size. */
		if (type == FIELD_HARDWARE_ID ||
		    (in_numbers && needle->form == NEEDLE_BINARY && needle->len == BINARY_PCI_SIZE))
			continue;

		const char *why = (record->understood ? why_any_read : why_known_read)(
			record, (struct range){ at, at + value.len });
		struct sighting seen = { KIND_HARDWARE_ID,
					 why ? REMEDY_NONE : REMEDY_SAFE,
					 offset + at,
					 value.len,
					 span_cut(value, 0, needle->form ? value.len : 0),
					 why };
		if (!inspection_report(ins, seen, &edit))
			return false;
		if (edit)
			span_fill(value, type == FIELD_LABEL || type == FIELD_FILE_PATH ? MASK : 0);
	}
	return true;
}

static bool search_paths_and_copies(struct inspection *ins, const struct needles *identifiers,
				    struct record *record, uint64_t offset)
{
	size_t staying = ins->staying;

	if (!search_paths(ins, record, offset))
		return false;

	bool path_stays = ins->staying > staying;
	size_t edits = ins->edits;
	/* A zeroed copy ends the text before it, which may then read as a path. Where one stays
	 * already, the policy has spoken on paths, and a second search would count it twice. */
	return inspect_copies(ins, identifiers, record, offset) &&
	       (ins->edits == edits || path_stays || search_paths(ins, record, offset));
}

bool record_inspect(struct inspection *ins, const struct needles *identifiers,
		    struct record *record, uint64_t offset)
{
	struct guard guard = { NULL, protects, record };
	struct region whole = { record->bytes, offset, .host = true, .guard = &guard };
	struct hits hits = { 0 };
	bool ok = hits_gather(ins, record->bytes, &hits);

	vec_each(field, &record->fields)
		ok = ok && inspect_field(ins, record, field, offset);
	ok = ok && search_paths_and_copies(ins, identifiers, record, offset);
	return hits_settle(ins, &whole, &hits, ok);
}
