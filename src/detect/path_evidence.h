/* How unlikely it is that numbers spell a path, in bits. docs/paths.md works out the rates. */
#ifndef DETECT_PATH_EVIDENCE_H
#define DETECT_PATH_EVIDENCE_H

#include "detect/paths.h"

/* Numbers reach this at fewer than one place in 2^40. */
#define CONVINCING_BITS 44

/* The evidence that all the bytes `r` are names of folders and files. */
long name_evidence(struct span bytes, struct range r);
/* The evidence of a path's best stretch, with what its top folder, its suffix and NULs around it
 * add. */
long path_evidence(struct span bytes, struct range path);
/* Whether a relative path's first folder counts up, as a table of digits does. */
bool starts_with_alphabet(struct span path);
/* Where a usual top folder starts inside a relative path, or 0. */
size_t inner_root(struct span path);
/* How many bytes at a relative path's start read as a table, going up to a usual top folder or to a
 * mask that may stand for one. 0 if none do. */
size_t leading_table(struct span path);
/* Returns the path as unproven, and without its first `skipped` bytes. */
struct path path_in_doubt(struct path path, size_t skipped);

/* Whether what reads as a path among instructions is as likely their operands. */
bool may_be_operands(struct span code, struct path path);

/* Calls `each` on all that has a path's shape in `run`, whatever its evidence. The run may be
 * numbers. */
bool path_shapes_in_run(struct span bytes, struct range run, path_fn *each, void *context);
/* The same, but only on paths with CONVINCING_BITS. */
bool paths_in_doubtful_run(struct span bytes, struct range run, path_fn *each, void *context);
/* The same among instructions, unless they may be operands. */
bool paths_among_instructions(struct span code, struct range run, path_fn *each, void *context);

#endif
