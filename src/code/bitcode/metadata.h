/* The metadata strings of a bitcode file. They are stored in one blob with nothing between them,
 * and only the records that refer to one say what it is. */
#ifndef CODE_BITCODE_METADATA_H
#define CODE_BITCODE_METADATA_H

#include "code/bitcode/bitstream.h"

enum {
	STRING_USE_FILE = 1, /* a file name, folder, checksum, source text or macro */
	STRING_USE_NAME = 2,
	STRING_USE_LINK_NAME = 4, /* ties debug info together across modules, so it must stay */
	STRING_USE_COMPILER = 8,
	STRING_USE_FLAGS = 16,
	STRING_USE_NODE = 32, /* in a plain node, which passes and back ends read */
	STRING_USE_PRINTF = 64,
};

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
	bool prints;              /* it has a table of printf formats */
	bool strings_as_operands; /* an instruction may name any string */
};

/* Give it every event of the stream, in order. It edits nothing. */
bool metadata_learn(struct metadata *m, const struct bitstream *b, struct error *err);
/* Whether it is "0:0:MD5,FORMAT", as buffered printf writes it. */
bool metadata_is_hashed_format(const struct metadata_string *string);
void metadata_free(struct metadata *m);

#endif
