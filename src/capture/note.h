/* hrrscrub.txt, which tells the receiver what a scrub has given up. It is made of fixed sentences
 * and three numbers, so it can hold no secret. Users keep results, so no sentence may ever change.
 */
#ifndef CAPTURE_NOTE_H
#define CAPTURE_NOTE_H

#include "base/text.h"
#include "capture/layout.h"
#include "findings/fault_kind.h"

enum note_change {
	NOTE_PROCESSES,
	NOTE_CUT,
	NOTE_EVENTS,
	NOTE_BUFFERS,
	NOTE_ARGUMENTS,
	NOTE_TIMING,
	NOTE_NAMES,
	NOTE_CHANGE_COUNT,
};

enum note_folder { FOLDER_UNKNOWN, FOLDER_ROOT, FOLDER_OF_PID, FOLDER_ANY };

/* Zeroed, there is none. */
struct note {
	bool exists;
	unsigned changes; /* a bit for each */
	unsigned version; /* of the logs; 0 unless they all have the same */
	enum note_folder folder;
	uint64_t pid;
	struct expected_fault fault;
};

static inline bool note_says(const struct note *note, enum note_change change)
{
	return note->changes & 1U << change;
}

/* Whether so little may be left of the buffers, or of the arguments, that it is worth counting. */
static inline bool note_leaves_little(const struct note *note, enum note_change change)
{
	return note_says(note, change) || note->fault.kind;
}

/* Takes in a process that there is to replay. The first needs `folder` and `version` zeroed. */
void note_add_process(struct note *note, const struct process *process, unsigned version);
struct line note_text(const struct note *note);
/* A text with anything else in it is no note. It may change the bytes. */
struct note note_parse(struct mut_span bytes);
/* The capture's file of that name, or NULL. */
const struct entry *note_entry(const struct capture *capture);
bool note_load(const struct capture *capture, struct note *note_ret, struct error *err);

#endif
