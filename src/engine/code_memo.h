/* What a batch remembers of the code that it has worked on, since nightly captures store the same
 * libraries. Any thread may use it. Nothing is ever forgotten, and when it is full it learns no
 * more. All jobs that share one have the same policy. */
#ifndef ENGINE_CODE_MEMO_H
#define ENGINE_CODE_MEMO_H

#include "capture/hash.h"
#include "findings/finding.h"

struct code_memo;

struct remembered_code {
	const struct findings *found; /* NULL if it turned out to be data */
	bool changes, goes;
	struct span result; /* if it changes and was edited */
	struct hash hash;   /* of that */
};

/* NULL on error. */
struct code_memo *code_memo_make(uint64_t memory, struct error *err);
/* After all results that it served are freed. Accepts NULL. */
void code_memo_free(struct code_memo *memo);

/* `treatment` stands for all else that the outcome depends on. */
struct digest code_memo_key(const struct code_memo *memo, struct span file,
			    struct digest treatment);
bool code_memo_find(struct code_memo *memo, struct digest key, struct remembered_code *code_ret);
/* If there is room, copies code.result, takes over *found and sets it to NULL. */
bool code_memo_add(struct code_memo *memo, struct digest key, struct remembered_code code,
		   struct findings **found, struct error *err);

#endif
