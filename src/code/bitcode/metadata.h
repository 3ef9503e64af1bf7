/* The metadata strings of a bitcode file. They are stored in one blob with nothing between them,
 * and only the records that refer to one say what it is. */
#ifndef CODE_BITCODE_METADATA_H
#define CODE_BITCODE_METADATA_H

#include "code/bitcode/bitstream.h"
#include "code/inspection.h"

struct metadata_string {
	struct span text;
	unsigned uses;
};

/* Valid when zeroed. */
struct metadata {
	VEC(struct metadata_string) strings;
	/* By metadata id: 1 + the index of that string, or of the one in a node of one; else 0. */
	VEC(size_t) string_of;
	size_t module_ids;
	unsigned next_named_use;
	VEC(bool) type_is_metadata;
	bool strings_as_operands; /* an instruction may name any string */
};

/* Give it every event of the stream, in order. It edits nothing. */
bool metadata_learn(struct metadata *m, const struct bitstream *b, struct error *err);
/* Whether more than a debugger may read the string. */
bool metadata_is_semantic(const struct metadata_string *string);
/* What a string that is not semantic counts as. */
enum kind metadata_kind(const struct metadata_string *string);
bool metadata_inspect(struct inspection *ins, const struct metadata *m, struct span file);
void metadata_free(struct metadata *m);

#endif
