/* Finds the call, the layout and the content of one record. */
#include "capture/record.h"

#define SNAPSHOT_SIZE 41
#define LAUNCH_NAME_AT 40
#define LAUNCH_GEOMETRY_SIZE 28
/* A record this short holds only a call's parameters, and no copy of a structure or a string. */
#define PARAMETERS_MOST 128

struct record_parser {
	const struct numbering *numbering;
	struct record *record;
	struct cursor c;
	bool ok; /* false after an allocation has failed */
	struct error *err;
};

static inline void add(struct record_parser *p, struct field field)
{
	p->ok = p->ok && vec_push(&p->record->fields, p->err, field);
}

static inline void take(struct record_parser *p, size_t len, enum field_type type, enum use use)
{
	struct span bytes = cursor_take(&p->c, len);

	if (bytes.len)
		add(p, (struct field){ .at = (uint32_t)(bytes.data - p->record->bytes.data),
				       .len = (uint32_t)len,
				       .type = (uint8_t)type,
				       .use = (uint8_t)use });
}

static void take_arguments(struct record_parser *p, size_t count)
{
	struct record *record = p->record;
	/* Most of a long log is arguments, and a local stays in registers. */
	struct cursor c = p->c;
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

static void take_snapshots(struct record_parser *p, size_t count)
{
	for (; count && !p->c.overrun; count--) {
		cursor_take(&p->c, SNAPSHOT_HASH_AT);
		take(p, HASH_SIZE, FIELD_DATA, USE_SNAPSHOT);
		cursor_take(&p->c, SNAPSHOT_SIZE - SNAPSHOT_HASH_AT - HASH_SIZE);
	}
}

/* `node` is NULL for a launch. Returns whether the record has that shape. */
static bool parse_kernel(struct record_parser *p, const struct call *node)
{
	enum use use = node ? USE_GRAPH_NODE : USE_LAUNCH;

	p->c = (struct cursor){ .rest = p->record->bytes };
	cursor_take(&p->c, node ? node->size : LAUNCH_NAME_AT);
	take(p, cursor_le(&p->c, 2), FIELD_NAME, use);
	take(p, HASH_SIZE, FIELD_CODE_OBJECT, use);
	cursor_take(&p->c, node ? 0 : LAUNCH_GEOMETRY_SIZE);

	size_t arguments = cursor_le(&p->c, 2), snapshots = cursor_le(&p->c, node ? 0 : 2);
	size_t len = p->record->bytes.len, arguments_at = len - p->c.rest.len;
	take_arguments(p, arguments);
	take_snapshots(p, snapshots);
	p->record->arguments_at = p->c.overrun ? 0 : (uint32_t)arguments_at;
	p->record->argument_count = (uint32_t)arguments;
	p->record->rest_at = (uint32_t)(len - p->c.rest.len);
	/* Launch attributes follow, or in one fork the raw argument buffer. */
	if (!node && !span_is_zero(p->c.rest))
		take(p, p->c.rest.len, FIELD_ARGUMENT, USE_NONE);
	return !p->c.overrun && !(node && p->c.rest.len);
}

/* Adds no field unless the record reads as a launch of a kernel with a printable name. */
static bool parse_if_launch(struct record_parser *p)
{
	struct record *record = p->record;
	bool is_launch = parse_kernel(p, NULL) && p->ok && record->fields.at->type == FIELD_NAME;

	for (size_t i = 0; is_launch && i < record->fields.at->len; i++)
		is_launch = field_bytes(record, record->fields.at).data[i] >= ' ';
	if (!is_launch)
		record->fields.len = record->omitted_bytes = record->arguments_at = 0;
	return is_launch;
}

/* A count of unknown width, and then entries up to the end. */
static bool parse_snapshots(struct record_parser *p, size_t size)
{
	struct span rest = span_from(p->record->bytes, min_size(p->record->bytes.len, size));
	size_t count_width = rest.len % SNAPSHOT_SIZE;

	p->c = (struct cursor){ .rest = span_from(rest, count_width) };
	take_snapshots(p, rest.len / SNAPSHOT_SIZE);
	return count_width <= sizeof(uint64_t);
}

static struct field field_as_recorded(const struct record *record, struct field field)
{
	uint64_t kind;

	if (field.use == USE_FAT_BINARY && !le64(record->bytes.data + field.size_at))
		field.type = FIELD_CODE_OBJECT;
	if (record->call->shape == SHAPE_COPY && record_number(record, FIELD_KIND, &kind) &&
	    kind == DEVICE_TO_HOST)
		field.use = USE_EXPECTED;
	return field;
}

/* Adds the content that the record covers. Returns false if it ends inside some. */
static bool parse_fixed(struct record_parser *p)
{
	struct span bytes = p->record->bytes;
	bool is_whole = true;

	for (const struct field *f = call_fields(p->record->call); field_is_content(f); f++) {
		if (span_holds(bytes, f->at, f->len) && span_holds(bytes, f->size_at, 8))
			add(p, field_as_recorded(p->record, *f));
		else
			is_whole &= bytes.len <= f->at;
	}
	return is_whole;
}

/* The layouts of version 5 are not known, so there a record's length says which one it has. */
static enum layout layout_of(unsigned version, const struct call *call, size_t len)
{
	if (version != FIRST_RENUMBERED_VERSION)
		return version < FIRST_COPYING_VERSION ? LAYOUT_OLD : LAYOUT_NEW;
	return len > call->old_size || (len == call->size && len != call->old_size) ? LAYOUT_NEW
										    : LAYOUT_OLD;
}

static enum effect effect_of(const struct record *record)
{
	const struct call *call = record->call;
	bool lacks_its_structure = record->bytes.len == call->other_size && !record->fields.len;
	/* The replayer of version 5 may act on a call that version 4 ignores, if the call's record
	 * is as long in both layouts. */
	bool may_be_new = record->version == FIRST_RENUMBERED_VERSION &&
			  call->old_effect == EFFECT_IGNORED && call->old_size == call->size;

	if (lacks_its_structure)
		return EFFECT_IGNORED;
	return record->layout == LAYOUT_NEW || may_be_new ? call->effect : call->old_effect;
}

static enum shape shape_of(const struct record *record)
{
	const struct call *call = record->call;
	bool is_as_old = call->shape == SHAPE_COPY || call->old_effect == EFFECT_LAUNCH;

	return record->layout == LAYOUT_NEW || is_as_old ? call->shape : SHAPE_FIXED;
}

/* Sets has_exact_size. Returns whether a record of another size is understood all the same: older
 * writers end a record before the fields that were later appended to it. */
static bool parse_as_call(struct record_parser *p)
{
	struct record *record = p->record;
	const struct call *call = record->call;
	size_t len = record->bytes.len;
	size_t size = record->layout == LAYOUT_NEW ? call->size : call->old_size;

	switch (shape_of(record)) {
	case SHAPE_LAUNCH:
		record->has_exact_size = parse_kernel(p, NULL);
		return len < size;
	case SHAPE_GRAPH_NODE:
		record->has_exact_size = parse_kernel(p, call);
		return len <= size;
	case SHAPE_SNAPSHOTS:
		record->has_exact_size = parse_snapshots(p, size) && len >= size;
		return len < size;
	case SHAPE_OPEN_ENDED:
		record->has_exact_size = len >= size;
		return true;
	default:
		/* A wait that record_make_wait wrote goes on with zeros. */
		record->has_exact_size = len == size || len == call->other_size ||
					 (call == stream_wait_call && len > size &&
					  span_is_zero(span_from(record->bytes, size)));
		return parse_fixed(p) && len < size && p->numbering->known;
	}
}

static bool is_usual_size(size_t len)
{
	for (size_t id = 0; len > PARAMETERS_MOST && id < runtime_call_count; id++)
		if (runtime_calls[id].size == len)
			return true;
	return len <= PARAMETERS_MOST;
}

/* The newest calls of a known version hold no strings, identifiers or hashes, though the table
 * lacks their sizes. */
static bool is_among_newest_calls(const struct numbering *n, struct span bytes)
{
	if (!n->known || n->is_old)
		return false;

	size_t end =
		max_size(n->fat_id, n->known->last_fat_id) - FAT_BINARY_PLACE + COMPILER_CALL_COUNT;
	return record_id(bytes) < end && is_usual_size(bytes.len);
}

/* Returns whether the record is understood. */
static bool parse(struct record_parser *p)
{
	const struct numbering *n = p->numbering;
	struct record *record = p->record;
	const struct call *call = numbering_call(n, record_id(record->bytes), record->bytes.len);
	/* Where the id does not say whether it is a launch, its shape does. */
	bool may_be_launch =
		call ? call->shape == SHAPE_LAUNCH && n->version == FIRST_RENUMBERED_VERSION
		     : n->is_old && !n->table;

	if (may_be_launch && parse_if_launch(p)) {
		record->call = call ? call : launch_call;
		record->layout = LAYOUT_NEW;
		record->effect = EFFECT_LAUNCH;
		return record->has_exact_size = true;
	}
	if (!call)
		return is_among_newest_calls(n, record->bytes);
	record->call = call;
	record->layout = (uint8_t)layout_of(n->version, call, record->bytes.len);

	bool is_shorter = parse_as_call(p);
	record->effect = (uint8_t)effect_of(record);
	return record->has_exact_size || is_shorter ||
	       (!call->size && is_among_newest_calls(n, record->bytes));
}

static struct record_parser parser_start(struct span bytes, struct record *record,
					 struct error *err)
{
	record->bytes = bytes;
	record->call = NULL;
	record->effect = EFFECT_IGNORED;
	record->has_exact_size = false;
	record->fields.len = record->omitted_bytes = record->arguments_at = 0;
	return (struct record_parser){ .record = record, .ok = true, .err = err };
}

bool record_parse(const struct numbering *numbering, struct span bytes, struct record *record,
		  struct error *err)
{
	struct record_parser p = parser_start(bytes, record, err);

	p.numbering = numbering;
	record->version = numbering->version;
	record->understood = record_is_trailer(bytes) || parse(&p);
	return p.ok;
}

bool record_has_launch_shape(struct span bytes, struct record *scratch, bool *has_ret,
			     struct error *err)
{
	struct record_parser p = parser_start(bytes, scratch, err);

	*has_ret = parse_if_launch(&p);
	return p.ok;
}
