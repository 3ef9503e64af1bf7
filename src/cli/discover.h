/* Turns what the user named into the list of inputs that a batch works on. */
#ifndef CLI_DISCOVER_H
#define CLI_DISCOVER_H

#include "base/memory.h"

struct found_input {
	const char *path;
	const char *output;  /* set by inputs_mirror */
	const char *problem; /* why it cannot be worked on, or NULL */
	enum status problem_status;
	bool is_map;  /* that is its problem */
	bool guessed; /* it may turn out to hold no capture or code, which is then no error */
};

/* Valid when zeroed. */
struct inputs {
	VEC(struct found_input) list;
	struct strings code, others; /* the files that a search passed over */
	const char *base;            /* the deepest folder that holds every input, resolved */
	struct arena text;
};

struct search_rules {
	bool recursive;       /* a folder that is no capture is searched */
	bool wants_code;      /* libraries and code files are inputs too */
	bool among_others;    /* several paths were named */
	const char *excluded; /* a folder that is not searched; may be NULL */
};

/* Adds `path`, or the inputs that a search finds below it. */
bool inputs_add(struct inputs *inputs, const char *path, const struct search_rules *rules,
		struct error *err);
/* Reads one name per line, or per NUL. Blank lines, CRLF and byte order marks do no harm. */
bool names_load(const char *path, bool nul_separated, struct arena *text, struct strings *names,
		struct error *err);
/* Sets the input's output: its path relative to inputs->base, below `output_folder`. An input that
 * has no such path gets a problem instead. */
bool inputs_mirror(struct inputs *inputs, struct found_input *input, const char *output_folder,
		   struct error *err);
void inputs_free(struct inputs *inputs);

#endif
