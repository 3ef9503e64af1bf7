/* The one engine: `check` is a plan, and `scrub` is a plan that is then carried out. */
#ifndef ENGINE_PLAN_H
#define ENGINE_PLAN_H

#include "base/needles.h"
#include "base/result.h"
#include "capture/events.h"
#include "capture/signing.h"
#include "code/inspection.h"
#include "engine/job.h"
#include "store/sink.h"

/* How the records name a stored file. */
enum {
	USED_AS_CODE = 1,
	USED_AS_DATA = 2,
	USED_STRAY = 4, /* its hash stands in a field of unknown meaning */
	USED_TWIN = 8,  /* a code object, or a record that means one, has the same hash */
};

enum fate {
	FATE_COPIED,
	FATE_CHANGED,
	FATE_MERGED, /* changed, and then equal to another file */
	FATE_LEFT_OUT,
};

struct file_plan {
	struct findings *code;     /* NULL unless it is code; equal files share one */
	struct findings *found;    /* the rest; may be NULL */
	struct staged_file staged; /* its new content */
	struct hash new_hash;
	uint8_t uses, fate;
	bool owns_code;
};

struct process_plan {
	struct events events;
	uint64_t argument_bytes, name_bytes, missing_files;
	uint64_t first_stray; /* an offset in events.bin */
	size_t files_gone[STORE_COUNT];
};

struct plan {
	struct job job;
	struct capture capture;
	struct sink sink;
	struct file_plan *files;        /* one for each of the tree's entries */
	struct process_plan *processes; /* one for each of the capture's */
	struct needles identifiers;
	struct strings folders;      /* build folders, if the rules want them */
	struct strings unknown_keys; /* in manifests */
	bool buffers_read, stale_signatures, written;
	uint64_t merged;
	enum verdict verdict;
	struct arena text;
};

/* `plan_ret` needs plan_free either way. A plan that only has findings is no failure. */
bool plan_run(const struct job *job, struct plan *plan_ret, struct error *err);
void plan_free(struct plan *plan);
/* Equal for a capture and its scrubbed copy, and for no two runs of a program. */
struct digest plan_identity(const struct plan *plan);

/* A finding with what it takes to describe it. */
struct sighted {
	const struct finding *finding;
	size_t file;               /* an index into the tree's entries */
	const struct image *image; /* may be NULL */
};

/* Valid when zeroed, before the first finding. */
struct finding_cursor {
	size_t file, part, next;
};

bool plan_next_finding(const struct plan *plan, struct finding_cursor *cursor,
		       struct sighted *sighted_ret);
/* Whether the file's bytes are the program's data. */
bool plan_is_buffer(const struct plan *plan, size_t file);

static inline const struct entry *plan_entry(const struct plan *plan, size_t file)
{
	return &plan->capture.tree.entries.at[file];
}

static inline size_t plan_index(const struct plan *plan, const struct entry *entry)
{
	return (size_t)(entry - plan->capture.tree.entries.at);
}

static inline size_t plan_file_count(const struct plan *plan)
{
	return plan->capture.tree.entries.len;
}

static inline bool plan_edits(const struct plan *plan)
{
	return plan->job.purpose >= PURPOSE_DRY_RUN;
}

static inline bool plan_is_in_place(const struct plan *plan)
{
	return plan_edits(plan) && !plan->job.to.path;
}

/* Whether the edits are for real: this is a scrub, and nothing stands in its way. */
static inline bool plan_goes_ahead(const struct plan *plan)
{
	return plan->job.purpose == PURPOSE_SCRUB && plan->verdict >= VERDICT_PASSES;
}

#endif
