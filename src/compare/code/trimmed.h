/* The rules for an image that has lost kernels, functions and data. They do not ask what replay can
 * reach, as the scrub does, but only that nothing which stays refers to something that went. That
 * the kernels which ran are among what stays is for check_lookups to say. */
#ifndef COMPARE_CODE_TRIMMED_H
#define COMPARE_CODE_TRIMMED_H

#include "code/elf/elf.h"
#include "compare/explain.h"

/* If the new side is trimmed, fills `trimmed_ret` with the old bytes less what went, for the other
 * rules to compare it with. `old` is the parse of file.old. */
bool explain_trimming(struct checker *c, const struct elf *old, struct pair file,
		      struct buf *trimmed_ret);

/* What the steps of that share. */
struct trimming {
	struct checker *c;
	const struct elf *old;
	struct pair file;
	struct pair left; /* the old bytes, and a copy that loses what the new side has lost */
	struct table staying_names, gone_names; /* of kernel descriptors and variables */
};

bool has_lost_metadata(const struct elf_section *old, struct pair file);

/* These need the symbols, the code and the data of `left` done. */
bool check_what_stays(const struct trimming *t);
bool follow_notes(const struct trimming *t);

#endif
