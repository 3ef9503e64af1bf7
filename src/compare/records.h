/* Compares records one by one, and gathers what they say of files, names and memory. */
#ifndef COMPARE_RECORDS_H
#define COMPARE_RECORDS_H

#include "capture/hash_net.h"
#include "compare/session.h"

/* One thread's state while it walks part of a log. The last three fields start zeroed. */
struct record_walk {
	struct checker *c;
	const struct events *events;
	const struct kept_data *kept_data; /* NULL unless buffers are withheld */
	bool wants_names, wants_allocations;
	struct log_facts *facts;
	struct record record;
	struct hash_net net;
	struct buf key;
};

/* Compares two whole records of one length. Their hashes are only noted, for follow_links. */
bool compare_record(struct record_walk *w, struct pair p);
/* Explains one window of the tail, the bytes after the last whole record. The first window may
 * start with a torn record. */
bool explain_tail(struct record_walk *w, struct pair p, bool is_first);
/* Compares the whole tails of the original log and of `new`. */
bool compare_tails(struct record_walk *w, const struct reader *new);
/* Notes the links of a record of the original that lies behind the cut. */
bool note_cut_record(struct record_walk *w, struct span record);
void record_walk_free(struct record_walk *w);

#endif
