/* A report's figures about the input are of all of it, and so also of what the policy leaves out.
 */
#ifndef ENGINE_WHOLE_LOG_H
#define ENGINE_WHOLE_LOG_H

#include "engine/index.h"

/* Adds its names and its arguments. */
void whole_log_count(struct whole_log *whole, const struct record *record);
/* Counts the logs of the processes that go, and notes what they use their files for. Nothing else
 * relies on those logs, so one that does not parse has no records, and is no error. */
bool count_dropped_logs(struct index *index, unsigned threads, struct error *err);

#endif
