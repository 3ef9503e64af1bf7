/* How the formats name things, and what they hide. */
#ifndef REPORT_WORDS_H
#define REPORT_WORDS_H

#include "base/text.h"
#include "list/inventory.h"

const char *verdict_name(enum verdict verdict);
const char *match_basis_name(enum match_basis basis);
/* The folder, or "." for the root. NULL for a file of no process. */
const char *process_name(const struct plan *plan, uint32_t process);
/* A foreign file's name is one of the values that need --show-values. */
const char *file_name(const struct plan *plan, size_t file);
/* "file, entry, section+0x40, 12 bytes" */
struct line finding_place(const struct plan *plan, const struct sighted *s);
/* What happened to it. Unless the plan wrote a result, an edit is only "found". */
const char *finding_state(const struct plan *plan, enum action action);
/* Whether it stands in the way of a pass. */
bool finding_is_open(const struct plan *plan, enum action action);
struct line acceptance_warning(const struct acceptance *acceptance);

#endif
