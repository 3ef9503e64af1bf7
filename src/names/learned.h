/* The names of a code file or of a whole job, and what each was seen as. */
#ifndef NAMES_LEARNED_H
#define NAMES_LEARNED_H

#include "base/table.h"
#include "code/code_names.h"

#define NAME_USE_BIT(use) (1u << (use))

/* Distinct texts, each with a set of NAME_USE_BITs. Valid when zeroed. */
struct used_texts {
	struct table table;
	VEC(unsigned) uses;
};

/* Valid when zeroed. Its numbers depend on the order of learning; nothing made from it may. */
struct names {
	struct used_texts cores;   /* see names/name_parts.h */
	struct used_texts records; /* whole names; a kernel's have NAME_KERNEL */
	struct table
		arguments; /* a kernel's first part, a NUL, and a word of an argument or its type */
	/* A string table may store "gemm" as the end of "fused_gemm". The longer word is then a
	 * host, and the shorter a tail. */
	struct table hosts, tails;
	struct buf scratch;
};

bool used_texts_add(struct used_texts *texts, struct span text, unsigned uses, struct error *err);
void used_texts_free(struct used_texts *texts);

/* Call it before the walk reads the part. Code that does not parse teaches nothing, and is no
 * error. */
bool names_learn_part(struct names *names, const struct code_part *part,
		      const struct limits *limits, struct error *err);
bool names_merge(struct names *names, const struct names *from, struct error *err);
void names_free(struct names *names);
/* For one that was allocated. Accepts NULL. */
void names_delete(struct names *names);

#endif
