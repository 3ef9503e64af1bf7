/* The constants that a function stores, in the order of its instructions. Buffered printf copies a
 * constant string so, four bytes at a time, and an unrolled loop one character at a time. The
 * string itself is then gone from the module. */
#ifndef CODE_BITCODE_STORES_H
#define CODE_BITCODE_STORES_H

#include "base/ranges.h"
#include "code/bitcode/bitstream.h"
#include "code/constant.h"

struct store_type {
	size_t width; /* in bytes, of an integer or of a vector's integers; else 0 */
	size_t parameters;
	bool is_void;     /* or a function that returns nothing */
	bool is_metadata; /* or a function whose first parameter is */
};

struct store_value {
	struct range bytes; /* in `constants`; empty if it is no integer constant */
	size_t width;
};

/* Valid when zeroed. */
struct stores {
	/* Of the last function, with a NUL wherever it stores anything else. */
	struct buf text;
	struct stored_characters characters; /* of the last function too */
	size_t function_at;                  /* in bits */

	VEC(struct store_value) values; /* all that are defined so far */
	size_t next_body;               /* how many functions of the module have begun */

	/* Private: */
	VEC(struct store_type) types;
	VEC(size_t) bodies; /* how many parameters each has */
	struct buf constants;
	size_t module_values, constant_width, stored_width;
};

/* Give it every event of the stream, in order. */
bool stores_learn(struct stores *s, const struct bitstream *b, struct error *err);
/* Which operand of a call is its type. The function and the arguments follow. */
size_t call_type_operand(const struct bitstream *b);
/* Whether the instruction only tells a debugger of a value. */
bool stores_is_debug_note(const struct stores *s, const struct bitstream *b);
void stores_free(struct stores *s);

#endif
