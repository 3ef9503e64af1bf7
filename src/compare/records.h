/* Compares records one by one, and gathers what they say of files, names and memory. */
#ifndef COMPARE_RECORDS_H
#define COMPARE_RECORDS_H

#include "capture/hash_net.h"
#include "compare/session.h"

/* One thread's state while it walks part of a log. The last three fields start zeroed. */
struct record_walk {
	struct checker *c;
	const struct events *events;
	bool wants_names, wants_allocations;
	struct log_facts *facts;
	struct record record;
	struct hash_net net;
	struct buf key;
};

/* Two whole records of one length. Hashes are not judged here, but noted as links. */
bool compare_record(struct record_walk *w, struct pair p);
/* A part of what follows the last whole record. The first may be the start of another. */
bool explain_tail(struct record_walk *w, struct pair p, bool is_first);
/* All that follows the last whole record, given the new log. */
bool compare_tails(struct record_walk *w, const struct reader *new);
/* A record of the original that lies behind the cut. */
bool note_cut_record(struct record_walk *w, struct span record);
void record_walk_free(struct record_walk *w);

#endif
