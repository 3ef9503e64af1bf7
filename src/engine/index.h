/* The start of a survey: the processes, and every reference from a record to a file. */
#ifndef ENGINE_INDEX_H
#define ENGINE_INDEX_H

#include "base/needles.h"
#include "base/table.h"
#include "capture/hash_net.h"
#include "policy/policy.h"

#define NO_FILE SIZE_MAX

/* All the fields of a process's records that hold one hash for one use. */
struct reference {
	struct hash hash;
	uint8_t use, type; /* as in struct field; a hash that stands in no field has no type */
	size_t file;       /* an entry of the tree, or NO_FILE if the capture lacks it */
	uint64_t count;    /* in records that stay; 0 if only records behind the cut hold it */
	uint64_t offset;   /* of the first */
	uint64_t sequence; /* the lowest */
};

/* A kernel or device variable that replay looks up, with the code that its records name. */
struct lookup {
	struct span name;
	struct hash code; /* none for a variable, and from early writers */
	uint8_t use;      /* USE_LAUNCH, USE_GRAPH_NODE or USE_VARIABLE */
	uint64_t count;
	uint64_t offset; /* of the name in the first record */
};

/* Where a device variable was, by one record that registers it. */
struct registered_variable {
	struct digest name;
	uint64_t host;
	struct range device; /* may be empty */
};

struct unknown_call {
	unsigned id;
	struct range first; /* its first record */
};

/* The records of one log that stay. */
struct log_cut {
	bool drops_records; /* if not, all stay, and the rest of this is empty */
	struct ranges kept; /* their sequence numbers, joined */
	bool extended; /* past the number that --until asks for, to the end of a stream capture */
	uint64_t last; /* the last sequence number that stays */
};

/* Unless it says otherwise, each field describes only the records that stay. */
struct log_index {
	struct events events; /* the whole file; zeroed if there is none or the process goes */
	struct log_cut cut;
	bool tail_stays; /* the log has a tail, and neither the rules nor the cut drop it */
	struct hash_net net;
	VEC(struct reference) references;       /* by hash, then use and type */
	VEC(struct lookup) lookups;             /* by offset */
	VEC(struct unknown_call) unknown_calls; /* by offset */
	VEC(struct registered_variable) variables;
	struct table
		idle_variables;    /* under --remove unused: the names of those that nothing uses */
	struct ranges allocations; /* joined */
	uint64_t records, argument_bytes, name_bytes;
	uint64_t piece_bytes[EVENTS_PIECES_MOST];
	uint64_t missing_files;  /* references to files that the capture lacks */
	bool lacks_contents;     /* it looks like a capture that HRR wrote without file contents */
	struct span last_kernel; /* of the launch with the highest sequence number; may be empty */
	uint64_t last_launch;    /* that number */
	struct arena names;
};

struct process_index {
	uint64_t pid;        /* from its folder's name or its manifest; else UINT64_MAX */
	bool goes;           /* --process does not name it */
	struct strings gpus; /* as in "gfx942:xnack-", sorted; empty unless all are known */
	struct log_index log;
};

struct file_index {
	use_set uses;             /* by records that stay */
	use_set cut_uses;         /* by records behind the cut */
	bool is_also_code_object; /* a blob whose hash also names a code object */
};

struct index {
	const struct capture *capture;
	struct process_index *processes; /* one for each of the capture's */
	struct file_index *files;        /* one for each of the tree's entries */
	struct needles identifiers;      /* every spelling of the GPUs' serials and addresses */
	struct arena text;
};

struct log_reader;

/* Reads the manifests and the logs. The policy says only which records and variables count. `also`,
 * which may be NULL, reads the records in the same pass, when the identifiers are known. `capture`
 * outlives the index, which needs index_free either way. */
bool index_take(const struct capture *capture, const struct policy *policy, unsigned threads,
		const struct log_reader *also, struct index *index_ret, struct error *err);
void index_free(struct index *index);

/* Whether a record of the log, which starts at `offset`, stays. */
static inline bool record_stays(const struct log_index *log, struct span record, uint64_t offset)
{
	struct range sequence = { record_sequence(record), record_sequence(record) + 1 };

	if (!log->cut.drops_records)
		return true;
	return ranges_overlap(&log->cut.kept, sequence) &&
	       (!log->events.has_trailer || offset < log->events.trailer_at);
}

/* Whether some records that stay may do anything at all. */
static inline bool log_has_unknown_records(const struct log_index *log)
{
	return log->unknown_calls.len || (log->tail_stays && log->events.tail == TAIL_CORRUPT);
}

static inline bool lookup_is_idle(const struct log_index *log, const struct lookup *lookup)
{
	return lookup->use == USE_VARIABLE && table_has(&log->idle_variables, lookup->name);
}

/* The length of the header and of the records that stay, up to the start of a piece. */
static inline uint64_t log_length_before(const struct log_index *log, size_t piece)
{
	uint64_t len = EVENTS_HEADER_SIZE;

	while (piece)
		len += log->piece_bytes[--piece];
	return len;
}

/* A metadata-only capture has a flag, and one reserved value in both halves of each hash. HRR's
 * source does not show which flag and which value, so any will do. */
static inline bool reference_lacks_content(const struct log_index *log, const struct reference *r)
{
	return log->events.has_unknown_flag && r->file == NO_FILE && r->hash.lo == r->hash.hi;
}

/* The finding for the log's tail: the bytes after its last whole record. */
struct finding tail_finding(const struct events *events);

/* NULL if no record holds that hash for that use. */
const struct reference *index_reference(const struct log_index *log, struct hash hash,
					const struct field *field);

static inline size_t index_file_count(const struct index *index)
{
	return index->capture->tree.entries.len;
}

static inline const struct entry *index_entry(const struct index *index, size_t file)
{
	return &index->capture->tree.entries.at[file];
}

static inline size_t index_file(const struct index *index, const struct entry *entry)
{
	return (size_t)(entry - index->capture->tree.entries.at);
}

static inline struct place index_place(const struct index *index, size_t file)
{
	return index->capture->places[file];
}

#endif
