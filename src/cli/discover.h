/* Turns what the user named into the list of captures that a batch works on. */
#ifndef CLI_DISCOVER_H
#define CLI_DISCOVER_H

#include "base/memory.h"

struct found_input {
	const char *path;
	const char *problem; /* a folder that could not be searched */
	bool guessed;        /* found by searching, so it may turn out to be no capture */
};

/* Valid when zeroed. */
struct inputs {
	VEC(struct found_input) list;
	const char *base; /* the deepest folder that holds them all, resolved */
	struct arena text;
};

/* With `recursive`, a folder that is no capture is searched, except for `excluded` below it. */
bool inputs_add(struct inputs *inputs, const char *path, bool recursive, const char *excluded,
		struct error *err);
/* Reads one name per line, or per NUL. Blank lines, CRLF and byte order marks do no harm. */
bool names_load(const char *path, bool nul_separated, struct arena *text, struct strings *names,
		struct error *err);
/* Where `path` goes in a copy of the tree below inputs->base. */
const char *inputs_mirror(struct inputs *inputs, const char *path, const char *output_folder,
			  struct error *err);
void inputs_free(struct inputs *inputs);

#endif
