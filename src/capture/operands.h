/* Takes a record's parameters apart: handles, pointers, the program's own values, and the bytes of
 * copied structures that belong to no member. */
#ifndef CAPTURE_OPERANDS_H
#define CAPTURE_OPERANDS_H

#include "capture/record.h"

#define NO_ARGUMENT UINT32_MAX

/* One that the call uses or creates. A variable's address on the host counts as one. */
struct handle {
	uint64_t value; /* never 0 */
	uint8_t type;   /* FIELD_SYMBOL, FIELD_STREAM and so on; never a FIELD_NEW_ */
	bool is_new;
};

/* A word that replay translates if it lies in an allocation. */
struct pointer_operand {
	uint64_t address; /* never 0 */
	/* Where its halves are. Only two arguments that replay joins are not adjacent. */
	uint32_t low_at, high_at;
	uint32_t argument; /* that holds it, or NO_ARGUMENT */
	uint8_t role;      /* FIELD_READS, FIELD_WRITES, FIELD_FREES or FIELD_POINTER */
	bool is_declared;  /* the record calls it a pointer; else it only looks like one */
	bool is_host_side; /* of an upload or a download */
};

/* Reused from record to record; valid when zeroed. Ranges are offsets in the record. */
struct operands {
	VEC(struct handle) handles;
	VEC(struct pointer_operand) pointers;
	/* A kernel's arguments, or the values of another call. They may be empty, or hold
	 * pointers. */
	VEC(struct range) arguments;
	struct ranges strays;
	bool has_unknown_bytes; /* which could be any of the above */
};

/* A record that is not understood, or that is of no known call, has only unknown bytes. */
bool operands_read(const struct record *record, struct operands *operands, struct error *err);
void operands_free(struct operands *operands);

/* The first handle of that type that the call uses, or NULL. */
const struct handle *operands_handle(const struct operands *operands, enum field_type type);

#endif
