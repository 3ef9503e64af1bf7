/* Which masks are masks of a path. docs/compare.md states the rules. */
#ifndef COMPARE_MASKS_H
#define COMPARE_MASKS_H

#include "compare/rules.h"

#define MASK_BYTE 'x'

/* Not NUL, nor a control character that messages do not use. */
bool is_text_byte(unsigned c);
bool is_all_mask(struct span text);

/* What a file says of the things in its data, in offsets of that file. Both sets are joined. */
struct landmarks {
	struct ranges objects; /* sized symbols */
	struct ranges starts;  /* the first byte of each thing that is named or pointed to */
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
	/* For TEXT_DATA. Without landmarks, the bytes are one object. */
	const struct landmarks *landmarks;
	size_t offset;
};

/* Explains masked paths and compiler strings. */
bool explain_paths(struct checker *c, const struct text *text);
/* The same, and also redactions and aliases. */
bool explain_text(struct checker *c, const struct text *text);
/* The same, for the usual cases. */
bool explain_string(struct checker *c, struct pair p);
bool explain_file_name(struct checker *c, struct pair p, struct removal removal);
bool explain_host_text(struct checker *c, struct pair p, struct removal removal);

#endif
