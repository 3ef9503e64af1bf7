/* Adds acceptances to the text of a policy file, and leaves all else in it as it is. */
#ifndef POLICY_POLICY_EDIT_H
#define POLICY_POLICY_EDIT_H

#include "policy/policy_text.h"

/* The text of a file that holds nothing yet. */
#define POLICY_EMPTY "{\n  \"version\": 1,\n  \"accept\": []\n}\n"

/* `text` is a valid policy, and each entry a JSON object on one line. The entries go to the front
 * of the "accept" list, where they cannot come between a comment and what it explains. */
bool policy_text_extend(const struct policy_text *text, const struct strings *entries,
			struct buf *out, struct error *err);

#endif
