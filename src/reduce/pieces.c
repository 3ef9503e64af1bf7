#include "reduce/pieces.h"

#include "capture/allocations.h"
#include "capture/operands.h"

struct piece_listing {
	const struct candidate *best;
	kind_set kinds;
	struct events events;
	struct operands operands;
	struct kept_data *pieces;
};

/* Never more than the candidate keeps, since the result is made from the input. */
static bool add_piece(struct piece_listing *l, struct kept_part piece, struct error *err)
{
	const struct candidate *best = l->best;
	enum kind kind = kind_of_piece(&piece);
	size_t len = piece.bytes.to, done = 0;

	if (!(l->kinds & KIND_BIT(kind)))
		return true;
	if (!(best->removed & KIND_BIT(kind)) || (kind == KIND_BUFFER && len < best->keep_below))
		return vec_push(&l->pieces->parts, err, piece);

	struct kept_parts kept = kept_of(&best->data, piece.event, piece.part);
	vec_each(part, &kept) {
		piece.bytes = (struct range){ max_size(part->bytes.from, done),
					      min_size(part->bytes.to, len) };
		if (piece.bytes.from < piece.bytes.to && !vec_push(&l->pieces->parts, err, piece))
			return false;
		done = max_size(done, piece.bytes.to);
	}
	return true;
}

static bool add_buffers(struct piece_listing *l, const struct record *record, uint64_t event,
			struct error *err)
{
	struct kept_part piece = { .event = event, .part = PART_BUFFERS };

	vec_each(field, &record->fields) {
		if (field->type != FIELD_DATA || span_is_zero(field_bytes(record, field)))
			continue;
		if (field->use == USE_EXPECTED)
			return add_piece(l, (struct kept_part){ event, PART_ALL, { 0, SIZE_MAX } },
					 err);

		size_t file = field_target(&l->events, record, field);
		if (file != NO_FILE)
			piece.bytes.to =
				max_size(piece.bytes.to, l->events.tree->entries.at[file].size);
	}
	return !piece.bytes.to || add_piece(l, piece, err);
}

/* --remove argument leaves it as it is. */
static bool is_pointer(const struct operands *operands, uint32_t argument, struct span value)
{
	vec_each(pointer, &operands->pointers)
		if (pointer->argument == argument && pointer->is_declared)
			return value.len == POINTER_SIZE && looks_like_address(pointer->address);
	return false;
}

static bool add_record(void *context, const struct record *record, struct error *err)
{
	struct piece_listing *l = context;
	uint64_t event = candidate_input_number(l->best, record_sequence(record->bytes));

	if (record_is_trailer(record->bytes) || event == NO_EVENT)
		return true;
	if (!add_buffers(l, record, event, err))
		return false;
	if (!(l->kinds & KIND_BIT(KIND_ARGUMENT)))
		return true;
	if (!operands_read(record, &l->operands, err))
		return false;
	for (uint32_t i = 0; i < l->operands.arguments.len; i++) {
		struct span value = span_range(record->bytes, l->operands.arguments.at[i]);

		if (!span_is_zero(value) && !is_pointer(&l->operands, i, value) &&
		    !add_piece(l, (struct kept_part){ event, i, { 0, value.len } }, err))
			return false;
	}
	return true;
}

bool list_pieces(const struct reducer *r, kind_set kinds, struct kept_data *pieces_ret)
{
	struct piece_listing l = { .best = best_of(r), .kinds = kinds, .pieces = pieces_ret };
	struct record_visitor visitor = { .each = add_record,
					  .context = &l,
					  .omits_arguments = true };
	struct capture draft;
	size_t process;
	bool ok = draft_open(&r->space, r->best, &draft, &process, r->err) &&
		  events_survey(&draft.tree, &draft.processes.at[process], &l.events, r->err) &&
		  log_decode(&l.events, visitor, r->err);

	kept_data_sort(pieces_ret);
	operands_free(&l.operands);
	capture_close(&draft);
	return ok;
}
