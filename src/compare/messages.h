/* Decides whether a word that became an alias is only printed. docs/compare.md states the rule. */
#ifndef COMPARE_MESSAGES_H
#define COMPARE_MESSAGES_H

#include "compare/masks.h"

bool lies_in_message(const struct text *t, struct range word);

#endif
