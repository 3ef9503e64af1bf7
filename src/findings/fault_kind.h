/* The faults that `reduce` tells apart. Their names are part of reports and of policy files, and
 * their words part of the receiver's note. */
#ifndef FINDINGS_FAULT_KIND_H
#define FINDINGS_FAULT_KIND_H

#include <stdint.h>

#define NO_FAULT_EVENT UINT64_MAX

enum fault_kind {
	FAULT_NONE,
	FAULT_UNKNOWN, /* replay failed, in none of the ways below */
	FAULT_MEMORY,
	FAULT_TRAP,
	FAULT_FATAL_CALL,
	FAULT_HANG,
	FAULT_WRONG_DOWNLOAD,
	FAULT_BY_TEST, /* the user's --test says that it is there */
	FAULT_KIND_COUNT,
};

#define FIRST_KNOWN_FAULT FAULT_MEMORY

/* Each kind's name, then NULL. */
extern const char *const fault_kind_names[];
/* "a memory fault" */
const char *fault_kind_words(enum fault_kind kind);

/* What a replay is to show. Zeroed, it is nothing. */
struct expected_fault {
	enum fault_kind kind;
	uint64_t event; /* or NO_FAULT_EVENT */
};

#endif
