/* Constant arrays of bytes, as bitcode and SPIR-V hold them. What one is follows from the variable
 * that it belongs to, never from how its bytes look. */
#ifndef CODE_CONSTANT_H
#define CODE_CONSTANT_H

#include "code/array_users.h"

enum constant_use {
	CONSTANT_MEMBER,         /* a row of a table, a field of a structure, or an operand */
	CONSTANT_VARIABLE,       /* all of one variable */
	CONSTANT_READ_ONLY,      /* all of one that nothing can change */
	CONSTANT_LITERAL,        /* a string literal, or a function's name */
	CONSTANT_ARGUMENTS,      /* the compiler's own */
	CONSTANT_CODE,           /* a code file that the compiler embedded */
	CONSTANT_COVERAGE_FILES, /* the second field of its variable */
	CONSTANT_COVERAGE_NAMES,
};

struct reading;
struct decoded;

/* Of a variable's initial value. Both give CONSTANT_VARIABLE if they tell no more. */
enum constant_use constant_use_by_section(struct span section);
enum constant_use constant_use_by_name(struct span name);
bool constant_is_text(enum constant_use use);

/* `variable` is its name, and may be empty. */
bool constant_read(struct reading *r, const struct decoded *array, enum constant_use use,
		   struct span variable, struct module_array id);
/* The constants that the instructions at `offset` store, in a module that uses buffered printf. */
bool constant_read_stores(struct reading *r, struct span stored, uint64_t offset);

/* The constants that a function stores and that can be characters. Valid when zeroed. */
struct stored_characters {
	struct buf bytes;
	struct buf numbers; /* those that it stores as wider integers */
};

/* `integer` is little-endian, and not empty. */
bool stored_characters_add(struct stored_characters *stored, struct span integer,
			   struct error *err);
void stored_characters_free(struct stored_characters *stored);
bool constant_read_characters(struct reading *r, const struct stored_characters *stored,
			      uint64_t offset);

#endif
