/* Tells a message from a string that may be data. A kernel can compare "relu" with its input, so an
 * alias there would change what it computes. docs/renaming.md states the rule. */
#ifndef NAMES_MESSAGES_H
#define NAMES_MESSAGES_H

#include "code/region.h"

/* Whether `word`, which lies in a string that the program can read, is only ever printed. */
bool is_in_message(const struct region *region, struct range word, bool *is_ret, struct error *err);

#endif
