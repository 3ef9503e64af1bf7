/* What comparing code and listing its images share of containers. */
#ifndef COMPARE_CODE_CONTAINERS_H
#define COMPARE_CODE_CONTAINERS_H

#include "code/bundle/ccob.h"
#include "code/bundle/members.h"
#include "compare/rules.h"

/* Two containers with one table. *len_ret is where they end. */
bool compare_members(struct checker *c, struct pair p, members_parser *parse, size_t *len_ret);

/* Payloads count against the memory limit between these two calls. */
uint64_t payloads_begin(struct checker *c, uint64_t claimed);
void payloads_end(struct checker *c, uint64_t reserved);

/* Whether the runtime could load the bundle entry with this id on one of the GPUs. It could on any
 * if `gpus` is NULL. */
bool entry_fits(struct span id, const struct strings *gpus);

#endif
