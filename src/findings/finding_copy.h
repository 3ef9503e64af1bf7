/* Moves findings that belong to no image from one list to another. */
#ifndef FINDINGS_FINDING_COPY_H
#define FINDINGS_FINDING_COPY_H

#include "findings/finding.h"

/* Copies its strings too. Past `located` findings, like ones are folded and only counted. */
bool findings_add_copy(struct findings *found, struct finding finding, size_t located,
		       struct error *err);
/* Does that for all of `from`, with its folders, and frees it. */
bool findings_absorb(struct findings *found, struct findings *from, size_t located,
		     struct error *err);

#endif
