/* LLVM bitcode, bare or wrapped. */
#ifndef CODE_BITCODE_H
#define CODE_BITCODE_H

#include "code/bitcode/metadata.h"
#include "code/bitcode/variables.h"
#include "findings/finding.h"

struct reading;

bool bitcode_probe(struct span head);
bool bitcode_is_likely(struct span head);
bool bitcode_read(struct reading *reading);

enum table_string_role { STRING_SYMBOL, STRING_KERNEL, STRING_SOURCE_NAME, STRING_PRODUCER };

/* A string in a string table blob. */
struct table_string {
	struct span text;
	enum table_string_role role;
	bool defines_variable;
};

/* What one pass over a file learns, before anything is edited. Starts zeroed. */
struct bitcode {
	struct span stream;
	struct metadata metadata;
	VEC(struct table_string) strings; /* by position */
	VEC(struct span) string_tables;
	struct bitcode_constants constants; /* by position */
	struct buf triple;
	struct digest code_hash;
	bool embeds_code;
};

bool bitcode_parse(struct span file, struct bitcode *bitcode_ret, struct error *err);
/* What the array of bytes in that record is. */
struct bitcode_constant bitcode_constant_at(const struct bitcode *bitcode, size_t record_at);

/* These speak of the last record. A symbol has a name in the string table, and a global is a value
 * too. */
bool bitcode_is_symbol(const struct bitstream *b);
bool bitcode_is_global(const struct bitstream *b);
bool bitcode_is_byte_array(const struct bitstream *b);
/* bitstream_text, with the NUL that the record of a C string leaves out. */
bool bitcode_text(const struct bitstream *b, struct buf *text_ret, struct error *err);

void bitcode_free(struct bitcode *bitcode);

#endif
