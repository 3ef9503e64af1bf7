/* The text of a policy file: JSON, which may also hold comments and trailing commas. */
#ifndef POLICY_POLICY_TEXT_H
#define POLICY_POLICY_TEXT_H

#include "base/memory.h"

#define POLICY_VERSION 1
#define POLICY_SIZE_MOST (16 * MIB)

/* Valid when zeroed. */
struct policy_text {
	struct buf written; /* as UTF-8 */
	struct buf json;    /* the same, with spaces over comments and trailing commas */
};

bool policy_text_load(const char *path, struct policy_text *text, struct error *err);
/* Fills in `json`, and proves that it is JSON. The error has the position, but none of the text. */
bool policy_text_validate(const char *path, struct policy_text *text, struct error *err);
void policy_text_free(struct policy_text *text);

#endif
