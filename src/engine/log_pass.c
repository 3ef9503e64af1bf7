#include "engine/log_pass.h"

#include "base/activity.h"
#include "base/workers.h"
#include "engine/values.h"

struct log_pass {
	const struct index *index;
	const struct log_reader *readers;
	size_t reader_count, piece_count;
	VEC(struct log_piece) pieces; /* each once for each reader, side by side */
};

struct piece_task {
	const struct log_reader *readers;
	const struct log_index *log;
	struct log_piece *pieces; /* one for each of those */
};

static bool list_pieces(struct log_pass *pass, struct error *err)
{
	uint64_t bytes = 0;

	for (size_t process = 0; process < pass->index->capture->processes.len; process++) {
		const struct log_index *log = &pass->index->processes[process].log;
		size_t count = log->events.piece_count + log->tail_stays;

		for (size_t i = 0; i < count * pass->reader_count; i++) {
			size_t number = i / pass->reader_count;
			struct log_piece piece = { .process = process,
						   .number = number,
						   .is_tail = number == log->events.piece_count,
						   .is_last = number + 1 == count };

			if (!vec_push(&pass->pieces, err, piece))
				return false;
		}
		pass->piece_count += count;
		bytes += log->events.whole_len;
	}
	activity_begin("reading events", bytes);
	return true;
}

static bool hand_out_batch(void *context, struct mut_span batch, uint64_t offset, struct error *err)
{
	const struct piece_task *task = context;
	struct log_piece *piece = task->pieces;

	if (!zero_values(task->log, batch, offset, &piece->values, err))
		return false;
	for (const struct log_reader *r = task->readers; r; r = r->next, piece++)
		if (!r->batch(r->context, piece, batch, offset, err))
			return false;
	return true;
}

static bool read_piece(struct task task, struct error *err)
{
	const struct log_pass *pass = task.context;
	struct log_piece *first = &pass->pieces.at[task.index * pass->reader_count], *piece = first;
	const struct log_index *log = &pass->index->processes[first->process].log;

	for (const struct log_reader *r = pass->readers; r; r = r->next, piece++) {
		piece->worker = task.worker;
		piece->state = alloc_array(1, r->state_size, err);
		if (!piece->state ||
		    (piece->is_tail && r->tail && !r->tail(r->context, piece, err)))
			return false;
	}
	return first->is_tail ||
	       records_stream(&log->events, first->number, hand_out_batch,
			      &(struct piece_task){ pass->readers, log, first }, err);
}

bool logs_read(const struct index *index, unsigned threads, const struct log_reader *readers,
	       struct error *err)
{
	struct log_pass pass = { .index = index, .readers = readers, .reader_count = 1 };

	for (const struct log_reader *r = readers->next; r; r = r->next)
		pass.reader_count++;

	bool ok = list_pieces(&pass, err) &&
		  workers_run(threads, pass.piece_count, read_piece, NULL, &pass, err);
	const struct log_reader *r = readers;
	vec_each(piece, &pass.pieces) {
		ok = ok && r->gather(r->context, piece, err);
		if (piece->state)
			r->free_state(piece->state);
		free(piece->state);
		r = r->next ? r->next : readers;
	}
	free(pass.pieces.at);
	return ok;
}
