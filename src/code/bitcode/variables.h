/* Ties each constant array of bytes in bitcode to the variable that it is the value of. */
#ifndef CODE_BITCODE_VARIABLES_H
#define CODE_BITCODE_VARIABLES_H

#include "code/bitcode/bitstream.h"
#include "code/constant.h"

struct bitcode_constant {
	size_t record_at; /* in bits */
	enum constant_use use;
	struct span variable; /* its name; may be empty */
};

struct bitcode_constants {
	struct bitcode_constant *at;
	size_t len, cap;
};

struct module_value {
	size_t array_at; /* the record's place if it is an array of bytes, else 0 */
	size_t second;   /* of a structure of two fields, 1 + the index of the second's value */
};

struct module_variable {
	uint64_t name_at, name_len;
	size_t value; /* the index of its initial one */
	enum constant_use use;
	bool is_read_only; /* it is constant, and no other code can name it */
};

/* Valid when zeroed. */
struct variables {
	VEC(struct module_value) values; /* of all modules so far */
	VEC(struct module_variable) pending;
	VEC(enum constant_use) sections;
	size_t first_value; /* of this module */
	struct buf text;
};

/* Give it every event of the stream, in order. Each string table adds to `constants`. */
bool variables_learn(struct variables *v, const struct bitstream *b,
		     struct bitcode_constants *constants, struct error *err);
void variables_free(struct variables *v);

#endif
