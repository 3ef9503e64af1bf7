/* The part of the index that comes from the records. */
#ifndef ENGINE_LOG_INDEX_H
#define ENGINE_LOG_INDEX_H

#include "engine/log_pass.h"

/* Fills in the rest of each log_index whose events are surveyed and whose cut is known. `also` may
 * be NULL; else it reads the records in the same pass. */
bool index_logs(struct index *index, unsigned threads, const struct log_reader *also,
		struct error *err);
void log_index_free(struct log_index *log);

#endif
