/* How unlikely it is that numbers spell a path, in bits. docs/paths.md works out the rates. */
#ifndef DETECT_PATH_EVIDENCE_H
#define DETECT_PATH_EVIDENCE_H

#include "detect/paths.h"

/* Numbers reach this at fewer than one place in 2^40. */
#define CONVINCING_BITS 44

/* For the bytes `r`, all of them, being the names of folders and files. */
long name_evidence(struct span bytes, struct range r);
/* For the best part of a path, with what its top folder, its suffix and NULs around it add. */
long path_evidence(struct span bytes, struct range path);
/* Whether a relative path's start reads like a table with a string behind it. */
bool may_start_with_table(struct span path);
/* Where a usual top folder, or a mask that may stand for one, starts in a relative path; or 0. */
size_t inner_root(struct span path);
/* The path as unproven, and without its first bytes. */
struct path path_in_doubt(struct path path, size_t skipped);

/* What a path among numbers, and among instructions, must pass besides its evidence. */
bool has_shape_among_numbers(struct span bytes, struct range path);
bool may_be_operands(struct span code, struct path path);

/* As paths_in_numbers, for a part of one run. */
bool paths_in_doubtful_run(struct span bytes, struct range run, path_fn *each, void *context);

#endif
