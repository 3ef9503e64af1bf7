/* Every name that a job has seen, and what it was seen as. */
#ifndef NAMES_LEARNED_H
#define NAMES_LEARNED_H

#include "base/table.h"
#include "code/code_names.h"

#define USE_BIT(use) (1u << (use))

/* Where __hipRegisterVar cuts a name. */
#define RECORD_NAME_CUT 255

/* Distinct texts, each with a set of USE_BITs. Valid when zeroed. */
struct used_texts {
	struct table table;
	VEC(unsigned) uses;
};

/* Valid when zeroed. Its numbers depend on the order of learning; nothing made from it may. */
struct names {
	struct used_texts cores; /* see policy/name_parts.h */
	struct table records;    /* whole names */
	struct table arguments; /* a kernel's first part, a NUL, and a word of an argument's name */
	/* Where a string table lets a name start inside another's word: that word, and its end. */
	struct table hosts, tails;
	struct buf scratch;
};

bool used_texts_add(struct used_texts *texts, struct span text, unsigned uses, struct error *err);
void used_texts_free(struct used_texts *texts);

bool names_learn(struct names *names, const struct code_name *name, struct error *err);
bool names_learn_record(struct names *names, struct span name, struct error *err);
void names_free(struct names *names);

#endif
