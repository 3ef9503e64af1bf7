/* LLVM bitcode, bare or wrapped. */
#ifndef CODE_BITCODE_H
#define CODE_BITCODE_H

#include "code/bitcode/metadata.h"

bool bitcode_probe(struct span head);
bool bitcode_is_likely(struct span head);
bool bitcode_inspect(struct inspection *ins, struct span bytes);

enum table_string_role { STRING_SYMBOL, STRING_KERNEL, STRING_SOURCE_NAME, STRING_PRODUCER };

/* A string in a string table blob. */
struct table_string {
	struct span text;
	enum table_string_role role;
};

/* What one pass over a file learns, before anything is edited. Starts zeroed. */
struct bitcode {
	struct span stream;
	struct metadata metadata;
	VEC(struct table_string) strings; /* by position */
	VEC(struct span) string_tables;
	struct digest code_hash;
};

bool bitcode_survey(struct span file, struct bitcode *bitcode_ret, struct error *err);
void bitcode_free(struct bitcode *bitcode);

#endif
