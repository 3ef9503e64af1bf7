/* What becomes of each file of a capture, and of each reference to one. A plan is a pure function
 * of a survey, and all that is needed to write the result. */
#ifndef ENGINE_PLAN_PLAN_H
#define ENGINE_PLAN_PLAN_H

#include "engine/index.h"
#include "engine/stand_in.h"
#include "engine/timeline.h"
#include "names/renaming.h"
#include "result/verdict.h"
#include "store/stash.h"

enum file_fate {
	FILE_COPIED,    /* a manifest may still have its counts corrected */
	FILE_REWRITTEN, /* a stored file then gets a new name */
	FILE_LEFT_OUT,
};

enum reference_fate {
	REFERENCE_STAYS,
	REFERENCE_FOLLOWS_FILE,
	REFERENCE_GETS_ZEROS, /* it names the file's stand-in */
	REFERENCE_GETS_PART,  /* it names a stand-in of its own */
	REFERENCE_GETS_EMPTY, /* it named a missing input, and names the missing empty one */
	REFERENCE_CLEARED,
};

/* Each pointer may be NULL. */
struct planned_file {
	enum file_fate fate;
	bool gets_zeros, keeps_pointers;      /* a withheld input's stand-in, and what is in it */
	const struct edits *edits;            /* of a log, by offset in the file */
	const struct splices *splices;        /* of a manifest */
	const struct timeline *timeline;      /* of a log or a list of regions whose times change */
	enum reference_fate *reference_fates; /* of a log: one for each in its index */
	const struct staged_file *code;       /* what rewritten code becomes */
	struct hash code_hash;
	/* The choices, and the findings that follow from the fates, such as a stale signature. */
	struct findings *consequences;
};

/* A stand-in that holds some bytes of its input. */
struct planned_part {
	size_t process;
	const struct reference *reference;
	struct stand_in stand_in;
};

/* Valid when zeroed. It points into its survey. */
struct plan {
	const struct index *index;       /* which also says what records stay */
	const struct renaming *renaming; /* may be NULL */
	struct planned_file *files;      /* one for each of the tree's entries */
	VEC(struct planned_part) parts;  /* of one process, and sorted as its references are */
	bool drops_container_text;       /* of the tar or zip that holds the capture */
	bool drops_signature;
	struct note note; /* to write; it does not exist if the input's stays as it is, or if there
			     is none */
	enum verdict verdict;
};

struct survey;

/* It reads no file, and fails only for lack of memory. `plan_ret` needs plan_free either way. */
bool plan_make(const struct survey *survey, struct plan *plan_ret, struct error *err);
void plan_free(struct plan *plan);

#endif
