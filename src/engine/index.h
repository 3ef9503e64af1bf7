/* The start of a survey: the processes, and every reference from a record to a file. */
#ifndef ENGINE_INDEX_H
#define ENGINE_INDEX_H

#include "base/needles.h"
#include "base/table.h"
#include "capture/hash_net.h"
#include "capture/note.h"
#include "engine/log_cut.h"

#define NO_FILE SIZE_MAX

/* All the fields of a process's records that hold one hash for one use, and that keep the same of
 * it. */
struct reference {
	struct hash hash;
	uint8_t use, type; /* as in struct field; a hash that stands in no field has no type */
	uint32_t kept;     /* a kept_buffer_number; KEPT_NOTHING unless buffers are withheld */
	size_t file;       /* an entry of the tree, or NO_FILE if the capture lacks it */
	uint64_t count;    /* in records that stay; 0 if only records that go hold it */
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

/* The values in a run of records, and what --remove argument does to them. It counts only bytes
 * that are not zeros. */
struct value_tally {
	uint64_t zeroed, records; /* bytes, and the records that have them */
	uint64_t first_zeroed;    /* the offset of the first of those */
	uint64_t kept;            /* bytes that --keep-data exempts */
	uint64_t all;
	bool has_unknown_bytes;     /* in any record, exempt or not */
	struct range first_unknown; /* a record in which values cannot be told from the rest */
};

/* The times and threads of a run of records. */
struct log_times {
	uint64_t latest;
	bool has_threads;
	VEC(int64_t) of_allocator; /* of the records that replay sorts by time */
};

/* Unless it says otherwise, each field describes only the records that stay. */
struct log_index {
	struct events events; /* the whole file; zeroed if there is none or the process goes */
	struct log_cut cut;
	kind_set safe_removals;           /* the kinds that go wherever that is safe */
	struct kept_data kept_data;       /* the policy's, whose memory it shares */
	bool loses_buffers, loses_values; /* under --remove buffer, and under --remove argument */
	bool counts_values;               /* it loses them, or by its note has few left */
	bool tail_stays; /* the log has a tail, and neither the rules nor the cut drop it */
	struct hash_net net;
	VEC(struct reference) references;       /* by hash, then use, type and `kept` */
	VEC(struct lookup) lookups;             /* by offset */
	VEC(struct unknown_call) unknown_calls; /* by offset */
	VEC(struct registered_variable) variables;
	struct table
		idle_variables;    /* under --remove unused: the names of those that nothing uses */
	struct ranges allocations; /* that replay puts at their recorded addresses; joined */
	struct ranges memory;      /* if it counts values: all that replay translates; joined */
	struct value_tally values;
	struct log_times times;
	uint64_t records;
	uint64_t piece_bytes[EVENTS_PIECES_MOST];
	uint64_t missing_files;  /* references to files that the capture lacks */
	bool lacks_contents;     /* it looks like a capture that HRR wrote without file contents */
	struct span last_kernel; /* of the launch with the highest sequence number; may be empty */
	uint64_t last_launch;    /* that number */
	struct arena names;
};

/* All of a log, whatever the policy leaves out. */
struct whole_log {
	unsigned version;
	uint64_t records, argument_bytes, name_bytes;
};

struct process_index {
	uint64_t pid;        /* from its folder's name or its manifest; else UINT64_MAX */
	bool goes;           /* --process does not name it */
	struct strings gpus; /* as in "gfx942:xnack-", sorted; empty unless all are known */
	struct log_index log;
	struct whole_log whole;
};

struct file_index {
	use_set uses;                  /* by records that stay */
	use_set whole_uses, open_uses; /* those that --keep-data exempts wholly, and not at all */
	use_set cut_uses;              /* by records that go, and by those of a process that goes */
	bool is_also_code_object;      /* a blob whose hash also names a code object */
};

struct index {
	const struct capture *capture;
	struct process_index *processes; /* one for each of the capture's */
	struct file_index *files;        /* one for each of the tree's entries */
	VEC(uint64_t) staying_pids;      /* whose rows stay in the root's index */
	struct note note;
	struct needles identifiers; /* every spelling of the GPUs' serials and addresses */
	struct arena text;
};

struct log_reader;

/* Reads the manifests and the logs. The policy says only which records and variables count. `also`,
 * which may be NULL, reads the records in the same pass, when the identifiers are known. `capture`
 * outlives the index, which needs index_free either way. */
bool index_take(const struct capture *capture, const struct policy *policy,
		struct resources resources, const struct log_reader *also, struct index *index_ret,
		struct error *err);
/* Only its first steps: the processes that stay, and the framing and the cut of their logs. */
bool index_frame(const struct capture *capture, const struct policy *policy,
		 struct resources resources, struct index *index_ret, struct error *err);
void index_free(struct index *index);

/* Whether a record of the log, which starts at `offset`, stays. */
static inline bool record_stays(const struct log_index *log, struct span record, uint64_t offset)
{
	if (!log->cut.drops_records)
		return true;
	return cut_keeps(&log->cut, record_sequence(record)) &&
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

/* What an event keeps of the file that its field names. */
static inline uint32_t kept_of_field(const struct log_index *log, const struct field *field,
				     uint64_t event)
{
	return field->type == FIELD_DATA && log->loses_buffers
		       ? kept_buffer_number(&log->kept_data, event)
		       : KEPT_NOTHING;
}

/* NULL if no record holds that hash for that use. */
const struct reference *index_reference(const struct log_index *log, struct hash hash,
					const struct field *field, uint32_t kept);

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
