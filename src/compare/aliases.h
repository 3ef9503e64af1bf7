/* Names differ by the pairs of the map, and by nothing else. Without a map nothing is explained. */
#ifndef COMPARE_ALIASES_H
#define COMPARE_ALIASES_H

#include "compare/rules.h"

/* The place of the alias that covers the changed byte at `at`, or an empty range. The end of the
 * pair may cut it short. */
struct range alias_around(const struct checker *c, struct pair p, size_t at);
void explain_aliases(struct checker *c, struct pair p);

#endif
