/* Adds up what a capture consists of, and what a scrub takes from it. */
#ifndef ENGINE_TALLY_H
#define ENGINE_TALLY_H

#include "engine/survey/survey.h"
#include "result/tally.h"

/* All but the findings and the contents afterwards. */
void tally_input(const struct survey *input, struct tally *tally);
/* The contents afterwards. */
void tally_result(const struct survey *staged, struct tally *tally);

#endif
