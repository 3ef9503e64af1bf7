/* What the stages of one comparison share. Private to this folder. */
#ifndef COMPARE_SESSION_H
#define COMPARE_SESSION_H

#include "base/number_list.h"
#include "capture/note.h"
#include "capture/record.h"
#include "compare/compare.h"
#include "compare/explain.h"

#define NO_FILE SIZE_MAX

/* A reference as it was and as it is. Records that agree in all of this share one link. */
struct link {
	struct hash old, new;
	uint64_t old_size, new_size; /* 0 without a size field */
	uint32_t type, use;          /* as in struct field */
	uint32_t is_cut;             /* its record goes; wide, to leave no padding */
	uint32_t kept;               /* of a buffer: a kept_buffer_number */
};

struct counted_link {
	struct link link;
	uint64_t count, sequence; /* the lowest of those records */
};

/* A kernel or variable that replay looks up, with the code that its record names. */
struct wanted_name {
	struct span old, new;
	struct hash old_code, new_code;
	bool is_variable;
	uint64_t sequence;
};

/* What a run of records holds. Valid when zeroed. */
struct log_facts {
	VEC(struct counted_link) links;
	VEC(struct wanted_name) names;
	struct table link_keys, name_keys; /* they number `links` and `names` */
	struct ranges allocations;
	struct ranges nameless_variables; /* their addresses on host and device */
	struct comparison_result differences;
	bool is_out_of_step; /* a record is missing or added, so the rest cannot be paired */
};

struct process_pair {
	const struct process *old, *new; /* `new` is NULL if it is not there */
	uint64_t pid;
	bool must_go;        /* --process does not name it */
	bool is_skipped;     /* it differs as a whole, so its files are not compared */
	struct strings gpus; /* empty unless all are known */
	struct events events;
	/* Release 0.2.0 could not tell the calls of the old numbering apart. Where the user let it
	 * go on, it kept no pointers, took some uploads for downloads, and cut inside stream
	 * captures. */
	bool may_be_misread;
	bool is_cut;
	uint64_t last_sequence, kept_records; /* if it is cut */
	struct counted_numbers kept;          /* under --only-events; else empty */
	VEC(struct log_facts) pieces;
	struct ranges allocations;
	struct ranges memory; /* under --remove argument: all that a pointer may lead to */
	VEC(uint64_t) times;  /* under --remove timing: those that replay sorts by, rising */
};

/* What the records say of a file of the original. */
struct file_links {
	size_t code, data;           /* the new files that take its place, or NO_FILE */
	use_set uses, uses_given_up; /* `uses_given_up`: by records whose hash became zero */
	bool is_named_behind_cut;
	uint64_t registered_at; /* the lowest sequence number that registers it as a fat binary */
	const char *refutation; /* why the last new file tried is not its counterpart, or NULL */
};

/* A buffer that --keep-data exempts for one event, and what takes its place there. */
struct kept_link {
	size_t old, new;
	uint32_t kept;
};

struct session {
	const struct compare_request *request;
	const struct capture *old, *new;
	const struct policy *policy;
	struct process_pair *processes; /* one for each of the original's */
	struct file_links *files;       /* one for each entry of the original */
	VEC(struct kept_link) kept_links;
	bool *is_paired; /* one for each new entry */
	struct note old_note;
	bool has_new_note;
	struct needles identifiers;
	struct checker *checkers; /* one for each thread */
	struct budget file_memory, payload_memory;
	struct comparison_result *result;
	struct arena text;
};

static inline const struct entry *entry_of(const struct capture *side, size_t file)
{
	return &side->tree.entries.at[file];
}

static inline size_t file_of(const struct capture *side, const struct entry *entry)
{
	return (size_t)(entry - side->tree.entries.at);
}

/* NULL for a file of no process. */
static inline struct process_pair *process_of(const struct session *s, size_t old_file)
{
	uint32_t process = s->old->places[old_file].process;

	return process == NO_PROCESS ? NULL : &s->processes[process];
}

static inline bool withholds_buffers(const struct session *s)
{
	return rules_allow(&s->policy->rules, on_request(KIND_BUFFER));
}

static inline bool process_keeps(const struct process_pair *process, uint64_t event)
{
	if (process->kept.count)
		return ranges_hold(&process->kept.ranges, event);
	return !process->is_cut || event <= process->last_sequence;
}

/* Reads the bytes `r` of a file into `bytes_ret`. */
static inline bool read_range(const struct reader *reader, struct range r, struct buf *bytes_ret,
			      struct error *err)
{
	return buf_reset(bytes_ret, r.to - r.from, err) &&
	       reader_read(reader, r.from, buf_mut(bytes_ret), err);
}

/* A thread's checker, set up for the files of a process, which may be NULL. */
struct checker *session_checker(const struct session *s, unsigned worker,
				const struct process_pair *process, struct error *err);

/* These turn the ST_CORRUPT error in `err` into a difference, and fail on any other error. They
 * hide the names that `check` hides. */
bool note_difference(const struct session *s, struct comparison_result *result,
		     const struct capture *side, size_t file, struct error *err);
bool note_log_difference(const struct session *s, struct comparison_result *result,
			 const struct process_pair *process, struct error *err);
/* The same for a process as a whole, which differs as `how` says. */
bool note_process_difference(const struct session *s, const struct capture *side,
			     const struct process *process, const char *how, struct error *err);
/* And for a file that neither side has. */
bool note_named_difference(const struct session *s, const char *name, const char *how,
			   struct error *err);
bool differences_append(struct comparison_result *result, const struct comparison_result *more,
			struct error *err);

/* The stages, in order. A difference is noted in s->result, and does not make them fail. */
bool pair_processes(struct session *s, struct error *err);
bool compare_logs(struct session *s, struct error *err);
bool learn_launched_gpus(struct session *s, struct error *err);
bool follow_links(struct session *s, struct error *err);
bool compare_notes(struct session *s, struct error *err);
bool compare_files(struct session *s, struct error *err);
bool check_signatures(struct session *s, struct error *err);
bool check_lookups(struct session *s, struct error *err);
bool check_variables(struct session *s, struct error *err);

/* The last sequence number that a log which is cut at `until` keeps. */
bool find_cut(const struct events *events, uint64_t until, uint64_t *last_ret, struct error *err);
/* Under --only-events: the records that are to stay must do in the result what they did in the
 * original, and no other work may stay. */
bool check_choice(const struct session *s, const struct process_pair *process, struct error *err);
/* Whether the options let a scrub change what replay finds by name. */
bool lookups_may_change(const struct session *s);
/* Whether its row stays in the root's index. */
bool pid_is_wanted(const struct session *s, uint64_t pid);
void log_facts_free(struct log_facts *facts);

#endif
