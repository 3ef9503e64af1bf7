#include "capture/record.h"

#define SNAPSHOT_SIZE 41
#define SNAPSHOT_HASH_AT 24
#define LAUNCH_NAME_AT 40
#define LAUNCH_GEOMETRY_SIZE 28
#define ARGUMENT_HEADER_SIZE 3
#define ARGUMENT_WITH_POINTERS 3
#define COPY_KIND_AT 60
#define DEVICE_TO_HOST 2
/* In the old numbering: about where the IPC calls stand, and the most ids that there were. */
#define OLD_IPC_FIRST 205
#define OLD_IPC_LAST 235
#define OLD_ID_MOST 600
/* A record this short is parameters alone. */
#define PARAMETERS_MOST 128

struct parser {
	const struct events *events;
	struct record *record;
	struct cursor c;
	bool ok; /* false after an allocation has failed */
	struct error *err;
};

size_t field_target(const struct events *events, const struct record *record,
		    const struct field *field)
{
	return process_find(events->process, field_store(field),
			    hash_at(record->bytes.data + field->at));
}

size_t field_reference(const struct events *events, const struct field *field, struct hash hash)
{
	size_t file = process_find(events->process, field_store(field), hash);

	if (file != SIZE_MAX || field->type == FIELD_DATA)
		return file;
	return process_find(events->process,
			    field_store(field) == STORE_BLOBS ? STORE_CODE_OBJECTS : STORE_BLOBS,
			    hash);
}

static inline void add(struct parser *p, struct field field)
{
	p->ok = p->ok && vec_push(&p->record->fields, p->err, field);
}

static inline void take(struct parser *p, size_t len, enum field_type type, enum use use)
{
	struct span bytes = cursor_take(&p->c, len);

	if (bytes.len)
		add(p, (struct field){ .at = (uint32_t)(bytes.data - p->record->bytes.data),
				       .len = (uint32_t)len,
				       .type = (uint8_t)type,
				       .use = (uint8_t)use });
}

static void take_arguments(struct parser *p, size_t count)
{
	struct record *record = p->record;
	struct cursor c =
		p->c; /* most of a long log is arguments, and a local stays in registers */
	size_t omitted = 0;

	for (; count && !c.overrun; count--) {
		struct span header = cursor_take(&c, ARGUMENT_HEADER_SIZE);
		unsigned kind = c.overrun ? 0 : header.data[0];
		struct span value = cursor_take(&c, c.overrun ? 0 : le16(header.data + 1));

		if (record->omits_arguments)
			omitted += value.len;
		else if (value.len)
			add(p, (struct field){ .at = (uint32_t)(value.data - record->bytes.data),
					       .len = (uint32_t)value.len,
					       .type = FIELD_ARGUMENT });
		if (kind == ARGUMENT_WITH_POINTERS)
			cursor_take(&c, 2 * cursor_le(&c, 2));
		c.overrun |= kind > ARGUMENT_WITH_POINTERS;
	}
	record->omitted_bytes = omitted;
	p->c = c;
}

static void take_snapshots(struct parser *p, size_t count)
{
	for (; count && !p->c.overrun; count--) {
		cursor_take(&p->c, SNAPSHOT_HASH_AT);
		take(p, HASH_SIZE, FIELD_DATA, USE_SNAPSHOT);
		cursor_take(&p->c, SNAPSHOT_SIZE - SNAPSHOT_HASH_AT - HASH_SIZE);
	}
}

static bool parse_kernel(struct parser *p, const struct layout *layout)
{
	bool is_launch = layout->shape == SHAPE_LAUNCH;
	enum use use = is_launch ? USE_LAUNCH : USE_GRAPH_NODE;

	cursor_take(&p->c, is_launch ? LAUNCH_NAME_AT : layout->size);
	take(p, cursor_le(&p->c, 2), FIELD_NAME, use);
	take(p, HASH_SIZE, FIELD_CODE_OBJECT, use);
	cursor_take(&p->c, is_launch ? LAUNCH_GEOMETRY_SIZE : 0);

	size_t arguments = cursor_le(&p->c, 2), snapshots = cursor_le(&p->c, is_launch ? 2 : 0);
	take_arguments(p, arguments);
	take_snapshots(p, snapshots);
	/* Launch attributes follow, or in one fork the raw argument buffer. */
	if (is_launch && !span_is_zero(p->c.rest))
		take(p, p->c.rest.len, FIELD_ARGUMENT, USE_NONE);
	return !p->c.overrun && (is_launch || !p->c.rest.len);
}

static bool parse_fixed(struct parser *p, const struct layout *layout)
{
	struct span bytes = p->record->bytes;
	size_t first = layout->size;

	for (const struct field *f = layout->fields; f->type; f++) {
		struct field field = *f;

		first = min_size(first, f->at);
		if (!span_holds(bytes, f->at, f->len) ||
		    (f->size_at && !span_holds(bytes, f->size_at, 8)))
			continue;
		if (layout == &fat_binary_layout && !le64(bytes.data + f->size_at))
			field.type = FIELD_CODE_OBJECT;
		if (layout->shape == SHAPE_COPY &&
		    le32(bytes.data + COPY_KIND_AT) == DEVICE_TO_HOST)
			field.use = USE_EXPECTED;
		add(p, field);
	}
	/* Older writers end the record before what was later appended to it. */
	return bytes.len == layout->size ||
	       (bytes.len < layout->size &&
		(bytes.len <= first || p->events->version < FIRST_COPYING_VERSION));
}

/* Returns whether the record fits the layout. Fields that it covers are added either way. */
static bool parse_as(struct parser *p, const struct layout *layout)
{
	size_t len = p->record->bytes.len;

	p->c = (struct cursor){ .rest = p->record->bytes };
	switch (layout->shape) {
	case SHAPE_LAUNCH:
		return parse_kernel(p, layout) || len < layout->size;
	case SHAPE_GRAPH_NODE:
		return parse_kernel(p, layout) || len <= layout->size;
	case SHAPE_SNAPSHOTS: /* a count of unknown width, then entries up to the end */
		len -= min_size(len, layout->size);
		cursor_take(&p->c, p->record->bytes.len - len + len % SNAPSHOT_SIZE);
		take_snapshots(p, len / SNAPSHOT_SIZE);
		return len % SNAPSHOT_SIZE <= 8;
	case SHAPE_OPEN_ENDED:
		return true;
	default:
		return parse_fixed(p, layout);
	}
}

static bool is_usual_size(size_t len)
{
	return len <= PARAMETERS_MOST || is_some_call_size(len);
}

static bool parse_by_id(struct parser *p)
{
	const struct events *e = p->events;
	unsigned id = record_id(p->record->bytes);
	size_t len = p->record->bytes.len, size = call_size(id, e->fat_id);

	/* Calls come in runs. */
	if (!p->record->layout || p->record->layout->id != id)
		p->record->layout = call_layout(id);

	const struct layout *layout = p->record->layout;
	if (id > LAST_STABLE_ID && len == REGISTER_VAR_SIZE && (!e->fat_id || id == e->fat_id + 5))
		return parse_as(p, &register_var_layout) && (e->fat_id || e->known);
	if (id == e->fat_id && id)
		layout = &fat_binary_layout;
	if (layout)
		return parse_as(p, layout);
	if (size)
		return e->known ? len <= size : len == size;
	/* A known version's newest calls hold no strings, identifiers or hashes. A record of 64
	 * bytes up here can only be a fat binary whose file is missing. */
	return e->known && id <= (unsigned)max_size(e->fat_id, e->known->last_fat_id) + 6 &&
	       is_usual_size(len);
}

static bool is_launch_shaped(struct parser *p)
{
	static const struct layout launch = { .shape = SHAPE_LAUNCH };

	p->c = (struct cursor){ .rest = p->record->bytes };
	if (!parse_kernel(p, &launch) || !p->ok || p->record->fields.at[0].type != FIELD_NAME)
		return false;

	struct span name = field_bytes(p->record, p->record->fields.at);
	for (size_t i = 0; i < name.len; i++)
		if (name.data[i] < ' ')
			return false;
	return true;
}

static bool repeats_a_field(const struct field *fields, size_t count, const struct field *field)
{
	for (size_t i = 0; i < count; i++)
		if (fields[i].at == field->at && fields[i].type == field->type)
			return true;
	return false;
}

/* Without ids, a hash is believed only if it names a file. Where an upload and a download are of
 * one length the download comes first, and replayers of that time skip either without a hash. */
static void drop_unresolved(struct parser *p)
{
	struct record *record = p->record;
	size_t kept = 0;

	vec_each(field, &record->fields)
		if (field->type == FIELD_ARGUMENT ||
		    (!repeats_a_field(record->fields.at, kept, field) &&
		     (!field_is_hash(field) || field_target(p->events, record, field) != SIZE_MAX)))
			record->fields.at[kept++] = *field;
	record->fields.len = kept;
}

static bool parse_by_shape(struct parser *p)
{
	struct record *record = p->record;
	unsigned id = record_id(record->bytes);
	bool copies = p->events->version >= FIRST_COPYING_VERSION, fits = false;

	if (id == OLD_FAT_BINARY_ID)
		return parse_as(p, &fat_binary_layout);
	/* A launch can have any length, so it is ruled out first. */
	if (is_launch_shaped(p))
		return true;
	record->fields.len = record->omitted_bytes = 0;
	if (copies && record->bytes.len == REGISTER_VAR_SIZE)
		return parse_as(p, &register_var_layout);
	for (const struct layout *layout = call_layouts; layout < call_layouts + call_layout_count;
	     layout++) {
		enum field_type first = layout->fields[0].type;
		bool is_fixed = layout->shape == SHAPE_FIXED || layout->shape == SHAPE_COPY;
		size_t had = record->fields.len;

		if (layout->shape == SHAPE_GRAPH_NODE && copies &&
		    record->bytes.len > layout->size) {
			if (parse_as(p, layout))
				fits = true;
			else
				record->fields.len = had;
		} else if (is_fixed && layout->size == record->bytes.len &&
			   (copies || field_is_hash(layout->fields)) &&
			   (first != FIELD_IPC_HANDLE ||
			    (id >= OLD_IPC_FIRST && id <= OLD_IPC_LAST))) {
			fits = parse_as(p, layout);
		}
	}
	drop_unresolved(p);
	return id <= OLD_ID_MOST && (fits || is_usual_size(record->bytes.len));
}

bool record_parse(const struct events *events, struct span bytes, struct record *record,
		  struct error *err)
{
	struct parser p = { .events = events, .record = record, .ok = true, .err = err };

	record->bytes = bytes;
	record->omitted_bytes = 0;
	record->fields.len = 0;
	record->understood = record_is_trailer(bytes) ||
			     (events->old_numbering ? parse_by_shape(&p) : parse_by_id(&p));
	return p.ok;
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
