/* Decides whether a mask hides a path. docs/compare.md states the rules. */
#ifndef COMPARE_MASKS_H
#define COMPARE_MASKS_H

#include "compare/explain.h"

#define MASK_BYTE 'x'
/* A SPIR-V module may lack a constant for the usual mask, and then uses one of the others. */
#define MASK_BYTES "x/\\."

/* Not NUL, nor a control character that messages do not use. */
bool is_text_byte(unsigned c);
bool is_all_mask(struct span text);

/* An address in data that the program takes. */
struct address_taken {
	size_t at;
	size_t user;          /* the instruction that computes it; 0 for a pointer in data */
	struct span function; /* that holds that instruction, if one does */
	bool before_trap;
};

struct addresses_taken {
	struct address_taken *at;
	size_t len, cap;
};

static inline int addresses_order(const void *a, const void *b)
{
	return order_of(((const struct address_taken *)a)->at,
			((const struct address_taken *)b)->at);
}

/* Where a code file says that the objects in its data lie, as offsets in the file. ranges_join has
 * been called on both sets. */
struct landmarks {
	struct ranges objects;        /* sized symbols */
	struct ranges starts;         /* the first byte of each thing that is named or pointed to */
	struct addresses_taken taken; /* by `at` */
};

enum text_form {
	TEXT_DATA,      /* strings among numbers */
	TEXT_STRING,    /* known to be text; the folders of source files may be masked */
	TEXT_FILE_NAME, /* known to be a file's name, whose folders may be masked */
	TEXT_HOST,      /* of a record or manifest: any path may be masked whole */
};

struct text {
	struct pair bytes;
	enum text_form form;
	struct removal removal; /* what a masked path counts as */
	bool holds_other_text;  /* besides file names, as a string table does */
	/* For TEXT_DATA. Without landmarks, the bytes are one object. */
	const struct landmarks *landmarks;
	size_t offset;
	bool is_loaded;                      /* a kernel can read it */
	const struct addresses_taken *taken; /* may be NULL */
};

/* The run of mask bytes that begins with the changed byte at `from`, with the printf conversions
 * that it spares. It stops at the end of its object, since the next may start with a mask of its
 * own. */
struct range masks_from(const struct text *t, size_t from);
/* The part of the masks that hides the folders of a source file; it may be empty. */
struct range masked_folders(const struct text *t, struct range masks);
/* Whether the masks hide a path of any kind, or what may be one. */
bool hides_a_path(const struct text *t, struct range masks);
/* Whether it starts with the name of a source file that has no folder. */
bool starts_source_name(struct span text);
/* Whether bytes of TEXT_DATA are part of a string, rather than of numbers. */
bool lies_in_string(const struct text *t, struct range r);

#endif
