/* What one source says, the command line or a policy file, in the words that both use. Each
 * source is laid over those before it. */
#ifndef POLICY_CHOICES_H
#define POLICY_CHOICES_H

#include "policy/policy.h"

enum kind_choice { CHOICE_KEEP, CHOICE_REMOVE, CHOICE_ACCEPT, CHOICE_COUNT };

/* Zeroed, it changes nothing. */
struct choices {
	kind_set kinds[CHOICE_COUNT];
	bool has_buffers, has_keep_below;
	enum buffer_mode buffers;
	uint64_t keep_below;
	struct cut cut;
	const char *map_path;
};

/* The place of `text` among `words`, which end with NULL. The error lists them. */
bool word_parse(const char *text, const char *const *words, unsigned *index_ret, struct error *err);

/* Refuses to remove a kind that has no removal, and to keep one that is removed or accepted. */
bool choices_add_kind(struct choices *choices, const char *name, enum kind_choice choice,
		      struct error *err);
bool choices_set_buffers(struct choices *choices, const char *mode, struct error *err);
bool choices_set_keep_below(struct choices *choices, const char *size, struct error *err);
/* `pid` is a number, or a folder's name such as pid-4100. */
bool choices_add_process(struct choices *choices, const char *pid, struct error *err);
bool choices_set_until(struct choices *choices, const char *event, struct error *err);
void choices_free(struct choices *choices);

/* Lays `choices` over what the policy says so far. */
bool policy_choose(struct policy *policy, const struct choices *choices, struct error *err);

#endif
