/* What a file proves about where an object in its data starts and ends. */
#ifndef CODE_BOUNDS_H
#define CODE_BOUNDS_H

#include "base/ranges.h"

enum bounds_kind {
	/* From the start of a section, or the end of an object, to the next known place. */
	BOUNDS_EDGE,
	/* From an address that the program takes, to the next known place. The address may as well
	 * be that of a table's middle or a string's tail. */
	BOUNDS_ADDRESSED,
	/* One whole object, of unknown type. */
	BOUNDS_OBJECT,
	/* String literals and nothing else. */
	BOUNDS_LITERALS,
};

struct bounds {
	struct range range;
	enum bounds_kind kind;
	bool addressed_inside; /* the program takes an address within the object, past its start */
	/* How many of the bytes before the address are also constants in the code that takes it.
	 * When the compiler peels the first turns off a loop over a string, it puts those
	 * characters into instructions, and takes the address of the rest. */
	size_t peeled;
};

/* Gives the bounds that hold `at`. */
typedef bool bounds_fn(void *context, size_t at, struct bounds *bounds_ret);

#endif
