/* A variable's name may go from its record if no other record of the result has an address of it.
 */
#include "capture/allocations.h"
#include "compare/session.h"

#include <inttypes.h>

struct variable_check {
	struct ranges addresses;
	uint64_t lowest, extent;
	uint64_t sequence; /* of the first record that has one, plus 1 */
};

/* `at` is where the word starts. */
static void look_up(struct variable_check *v, const struct record *record, uint64_t word, size_t at)
{
	if (word - v->lowest < v->extent && !v->sequence &&
	    ranges_overlap(&v->addresses, (struct range){ word, word + 1 }) &&
	    word_may_be_pointer(record, at))
		v->sequence = record_sequence(record->bytes) + 1;
}

static bool check_record(void *context, const struct record *record, struct error *err)
{
	uint64_t word = 0;

	(void)err;
	if (record->call == register_variable_call)
		return true;
	for (size_t at = record->bytes.len; at-- > RECORD_HEADER_SIZE;) {
		word = word << 8 | record->bytes.data[at];
		if (record->bytes.len - at >= sizeof word)
			look_up(context, record, word, at);
	}
	/* Replay joins two short arguments to a pointer. */
	word = 0;
	vec_each(field, &record->fields) {
		word = field->len == HALF_POINTER
			       ? word >> 32 | (uint64_t)le32(record->bytes.data + field->at) << 32
			       : 0;
		if (field != record->fields.at && field[-1].len == HALF_POINTER)
			look_up(context, record, word, field[-1].at);
	}
	return true;
}

static bool check_process(struct session *s, const struct process_pair *process,
			  struct variable_check *v, struct error *err)
{
	struct events events = { 0 };

	vec_each(piece, &process->pieces)
		vec_each(range, &piece->nameless_variables)
			if (!vec_push(&v->addresses, err, *range))
				return false;
	if (!v->addresses.len)
		return true;
	ranges_join(&v->addresses);
	v->lowest = v->addresses.at[0].from;
	v->extent = v->addresses.at[v->addresses.len - 1].to - v->lowest;
	if (!events_survey(&s->new->tree, process->new, &events, err) ||
	    !log_decode(&events, (struct record_visitor){ .each = check_record, .context = v },
			err))
		return false;
	if (!v->sequence)
		return true;
	error_set(err, ST_CORRUPT, "record %" PRIu64 ": it uses a variable whose name is gone",
		  v->sequence - 1);
	return note_log_difference(s, s->result, process, err);
}

bool check_variables(struct session *s, struct error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < s->old->processes.len; i++) {
		struct variable_check v = { 0 };

		ok = s->processes[i].is_skipped || check_process(s, &s->processes[i], &v, err);
		free(v.addresses.at);
	}
	return ok;
}
