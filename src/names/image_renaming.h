/* Renames within one image or static archive, as choices with their edits. */
#ifndef NAMES_IMAGE_RENAMING_H
#define NAMES_IMAGE_RENAMING_H

#include "code/code_names.h"
#include "detect/image_hook.h"
#include "names/aliases.h"
#include "policy/policy.h"

struct image_renaming {
	const struct aliases *aliases;
	const struct rules *rules;
	const struct detector *d;
	const struct code_part *part;
	enum code_use use;
	const struct code_names *names;
	struct detections *found;
	/* Of the functions in a coverage table: eight bytes of the old name's MD5, and the new. */
	struct replacements hashes;
};

/* Symbols, sections and metadata, and the hash tables after them. *any_ret says whether one of
 * them changes. Needs image->hashes. */
bool rename_names(const struct image_renaming *image, bool *any_ret);
/* Words in strings and coverage tables. Fills image->hashes. *keeps_debug_ret says whether the
 * image has debug sections that the rules keep. */
bool rename_strings(struct image_renaming *image, bool *keeps_debug_ret);

/* The function's own name, in a coverage table's "file;function" or "file:function". */
struct span coverage_function(struct span name);
bool is_coverage_name(const struct region *region);

/* Notes that `name` gets an alias at the place that `choice` gives. Code that is also data cannot
 * change, so there it is a finding instead. */
bool image_add_choice(const struct image_renaming *image, const struct region *region,
		      struct choice choice, struct span name);
/* Keeps detect_renamed from reporting these bytes of the image. */
bool image_mark_judged(const struct image_renaming *image, uint64_t offset, size_t len);
/* A finding that no policy accepts, since the result would not replay. */
bool image_refuse(const struct image_renaming *image, const char *place, struct span name,
		  const char *why);

#endif
