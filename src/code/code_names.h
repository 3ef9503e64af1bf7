/* The names in an image that something looks up or links by, each where it lies as plain bytes. */
#ifndef CODE_CODE_NAMES_H
#define CODE_CODE_NAMES_H

#include "code/code.h"

enum name_use {
	NAME_KERNEL,
	NAME_EXPORTED, /* defined, and other images can link to it */
	NAME_IMPORTED, /* undefined */
	NAME_LOCAL,    /* any other that is a function's, a variable's or a type's */
	NAME_SECTION,
	NAME_ARGUMENT, /* of a kernel */
	NAME_ARGUMENT_TYPE,
	NAME_LABEL, /* may repeat one of the above; nothing links by it */
	NAME_WORDS, /* free text, such as a type's or a file's name */
	NAME_FIXED, /* text that refers to symbols and cannot be edited; it may be a copy */
};

struct code_name {
	struct span text;
	enum name_use use;
	const char *place;  /* for reports; a literal */
	struct span kernel; /* of an argument or its type */
	struct span table;  /* if names in it can share their ends; else empty */
};

/* Valid when zeroed. */
struct code_names {
	VEC(struct code_name) list;
	struct arena copies;
	bool image_parses; /* set even if its names then do not */
	bool has_coverage;
};

/* Fails with ST_CORRUPT if the names do not parse. Formats without names give none. */
bool code_names_read(const struct code_part *part, const struct limits *limits,
		     struct code_names *names_ret, struct error *err);
void code_names_free(struct code_names *names);

/* For the formats: */
typedef bool names_reader(struct span bytes, const struct limits *limits, struct code_names *names,
			  struct error *err);

names_reader elf_names, bitcode_names, spirv_names, static_archive_names;

/* Leaves out an empty name. */
bool code_names_add(struct code_names *names, struct code_name name, struct error *err);
/* Adds each word of `text` that starts like a mangled name, as NAME_LOCAL, and the text around
 * those with the use that `text` has, if `with_rest`. */
bool code_names_add_mangled(struct code_names *names, struct code_name text, bool with_rest,
			    struct error *err);

#endif
