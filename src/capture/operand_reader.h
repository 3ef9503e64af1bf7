/* What operands.c and structures.c share. */
#ifndef CAPTURE_OPERAND_READER_H
#define CAPTURE_OPERAND_READER_H

#include "capture/operands.h"

struct operand_reader {
	const struct record *record;
	struct operands *found;
	bool ok; /* false after an allocation has failed */
	struct error *err;
};

/* These take the 8 bytes at `at`, and leave out a 0. */
void operand_add_handle(struct operand_reader *r, size_t at, enum field_type type);
void operand_add_pointer(struct operand_reader *r, size_t at, enum field_type role);
void operand_add_argument(struct operand_reader *r, struct range bytes);
void operand_add_stray(struct operand_reader *r, struct range bytes);

/* `bytes` hold one structure, or an array. */
void structure_read(struct operand_reader *r, enum structure structure, struct range bytes);
/* `bytes` hold a launch's count and stride, and its attributes. False if they do not. */
bool attributes_read(struct operand_reader *r, struct range bytes);

#endif
