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
/* Whether a relative path's first folder counts up, as a table of digits does. */
bool starts_with_alphabet(struct span path);
/* Where a usual top folder starts inside a relative path, or 0. */
size_t inner_root(struct span path);
/* The length of what reads as a table, before such a folder or a mask that may stand for one. */
size_t leading_table(struct span path);
/* The path as unproven, and without its first bytes. */
struct path path_in_doubt(struct path path, size_t skipped);

/* Whether what reads as a path among instructions is as likely their operands. */
bool may_be_operands(struct span code, struct path path);

/* All that has a path's shape in a part of one run among numbers, whatever its evidence. */
bool path_shapes_in_run(struct span bytes, struct range run, path_fn *each, void *context);
/* Those whose evidence is convincing. */
bool paths_in_doubtful_run(struct span bytes, struct range run, path_fn *each, void *context);
/* The same among instructions, unless they may be operands. */
bool paths_among_instructions(struct span code, struct range run, path_fn *each, void *context);

#endif
