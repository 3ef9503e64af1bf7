/* The part of the index that comes from the records. */
#ifndef ENGINE_LOG_INDEX_H
#define ENGINE_LOG_INDEX_H

#include "engine/index.h"

/* One task of a pass over all logs. The piece after a log's last is its tail. */
struct log_piece {
	size_t process, piece;
};

struct log_pieces {
	struct log_piece *at;
	size_t len, cap;
	uint64_t bytes;
};

/* Adds the pieces of one log, in the file's order. */
bool log_pieces_add(struct log_pieces *pieces, const struct index *index, size_t process,
		    struct error *err);

static inline bool piece_is_tail(const struct log_index *log, size_t piece)
{
	return piece == log->events.piece_count;
}

/* Fills in the rest of each log_index whose events are surveyed and whose cut is known. */
bool index_logs(struct index *index, unsigned threads, struct error *err);
void log_index_free(struct log_index *log);

#endif
