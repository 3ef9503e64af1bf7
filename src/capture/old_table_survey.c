/* Finds which table a log of the old numbering has. */

#include "base/digest.h"
#include "capture/allocations.h"
#include "capture/numbering_survey.h"
#include "capture/operands.h"

/* One table, and how the log reads under it. */
struct table_candidate {
	struct numbering numbering;
	struct record record; /* the one at hand */
	struct digest values; /* of the places in that which hold some */
	bool is_ruled_out;    /* a launch has an id that it gives to another call */
	uint64_t named_files; /* hashes that name a stored file */
	uint64_t exact_sizes; /* records that have their call's size */
	/* For each later candidate, the first record that the two read differently. */
	struct range disputed[OLD_TABLE_COUNT][DISPUTE_COUNT];
};

struct table_contest {
	const struct events *events;
	struct table_candidate candidates[OLD_TABLE_COUNT];
	size_t left; /* not ruled out */
	struct record scratch;
	struct operands operands;
};

/* Whether `b` has each of `a`'s fields of this sort, but for those that hold only zeros. */
static bool has_same_fields(const struct record *a, const struct record *b,
			    bool (*is_such)(const struct field *))
{
	vec_each(field, &a->fields) {
		bool is_in_both = false;

		vec_each(other, &b->fields)
			is_in_both |= other->at == field->at && other->type == field->type &&
				      other->use == field->use;
		if (is_such(field) && !is_in_both && !span_is_zero(field_bytes(a, field)))
			return false;
	}
	return true;
}

static bool field_is_data(const struct field *field)
{
	return field->type == FIELD_DATA;
}

static bool differ_in(const struct table_candidate *first, const struct table_candidate *second,
		      enum dispute dispute)
{
	const struct record *a = &first->record, *b = &second->record;
	struct range memory;

	switch (dispute) {
	case DISPUTE_PRIVATE:
		return !has_same_fields(a, b, field_is_private) ||
		       !has_same_fields(b, a, field_is_private);
	case DISPUTE_BUFFER:
		return !has_same_fields(a, b, field_is_data) ||
		       !has_same_fields(b, a, field_is_data) ||
		       record_allocation(a, &memory) != record_allocation(b, &memory);
	case DISPUTE_VALUES:
		return !digests_equal(first->values, second->values);
	case DISPUTE_CALL:
		return a->call != b->call;
	default:
		return record_stream_capture(a) != record_stream_capture(b);
	}
}

static void note_disputes(struct table_contest *s, struct range where)
{
	for (size_t i = 0; i < OLD_TABLE_COUNT; i++) {
		struct table_candidate *first = &s->candidates[i];

		for (size_t k = i + 1; k < OLD_TABLE_COUNT; k++)
			for (enum dispute dispute = 0; dispute < DISPUTE_COUNT; dispute++)
				if (!first->disputed[k][dispute].to &&
				    differ_in(first, &s->candidates[k], dispute))
					first->disputed[k][dispute] = where;
	}
}

/* Rules out the tables under which this launch is another call. A record of numbers can have a
 * launch's shape by chance, so a table under which it has the size of its call stays too. */
static void rule_out_by_launch(struct table_contest *s)
{
	for (struct table_candidate *c = s->candidates; c < s->candidates + OLD_TABLE_COUNT; c++) {
		if (c->is_ruled_out || c->record.has_exact_size)
			continue;
		c->is_ruled_out = true;
		s->left--;
	}
}

static void add_place(struct table_candidate *c, struct range place)
{
	if (!span_is_zero(span_range(c->record.bytes, place)))
		digest_add(&c->values, SPAN_OF_OBJECT(place));
}

static bool find_values(struct table_candidate *c, struct operands *operands, struct error *err)
{
	c->values = (struct digest){ 0 };
	if (!operands_read(&c->record, operands, err))
		return false;
	vec_each(argument, &operands->arguments)
		add_place(c, *argument);
	vec_each(stray, &operands->strays)
		add_place(c, *stray);
	return true;
}

static bool weigh_record(struct table_contest *s, struct span bytes, uint64_t offset,
			 struct error *err)
{
	bool is_launch;

	for (struct table_candidate *c = s->candidates; c < s->candidates + OLD_TABLE_COUNT; c++) {
		if (!record_parse(&c->numbering, bytes, &c->record, err) ||
		    !find_values(c, &s->operands, err))
			return false;
		c->exact_sizes += c->record.has_exact_size;
		vec_each(field, &c->record.fields)
			c->named_files += field_is_hash(field) &&
					  field_target(s->events, &c->record, field) != SIZE_MAX;
	}
	note_disputes(s, (struct range){ offset, offset + bytes.len });
	if (!record_has_launch_shape(bytes, &s->scratch, &is_launch, err))
		return false;
	if (is_launch)
		rule_out_by_launch(s);
	return true;
}

static bool weigh_log(struct table_contest *s, struct error *err)
{
	struct record_stream stream;
	bool ok = true;

	if (!records_open(s->events, &stream, err))
		return false;
	while (ok && s->left > 1 && (ok = records_next(&stream, err)) && stream.batch.len) {
		for (struct span rest = mut_view(stream.batch); ok && s->left > 1 && rest.len;) {
			uint64_t offset = stream.offset + stream.batch.len - rest.len;

			ok = weigh_record(s, record_take(&rest), offset, err);
		}
	}
	return records_close(&stream, ok, err);
}

static int by_fit(const struct table_candidate *a, const struct table_candidate *b)
{
	int order = order_of(b->is_ruled_out, a->is_ruled_out);

	order = order ? order : order_of(a->named_files, b->named_files);
	return order ? order : order_of(a->exact_sizes, b->exact_sizes);
}

static void choose(const struct table_contest *s, struct events *events)
{
	const struct table_candidate *best = s->candidates;

	for (size_t i = 1; i < OLD_TABLE_COUNT; i++)
		if (by_fit(&s->candidates[i], best) > 0)
			best = &s->candidates[i];
	if (best->is_ruled_out)
		return;
	events->numbering.table = best->numbering.table;
	for (size_t i = 0; i < OLD_TABLE_COUNT; i++)
		for (enum dispute dispute = 0; dispute < DISPUTE_COUNT; dispute++)
			if (by_fit(&s->candidates[i], best) == 0 && best->disputed[i][dispute].to)
				events->disputed[dispute] = best->disputed[i][dispute];
}

bool old_table_survey(struct events *events, struct error *err)
{
	struct table_contest s = { .events = events, .left = OLD_TABLE_COUNT };

	for (size_t i = 0; i < OLD_TABLE_COUNT; i++) {
		s.candidates[i].numbering = events->numbering;
		s.candidates[i].numbering.table = &old_tables[i];
		s.candidates[i].record.omits_arguments = true;
	}

	bool ok = weigh_log(&s, err);
	if (ok)
		choose(&s, events);
	for (size_t i = 0; i < OLD_TABLE_COUNT; i++)
		record_free(&s.candidates[i].record);
	record_free(&s.scratch);
	operands_free(&s.operands);
	return ok;
}
