/* The parts of a path. */
#ifndef DETECT_PATH_NAMES_H
#define DETECT_PATH_NAMES_H

#include "base/ranges.h"

static inline bool is_separator(unsigned c)
{
	return c == '/' || c == '\\';
}

/* A letter, a digit, one of `._-+`, or any byte past ASCII. */
bool is_plain_name_byte(unsigned c);
/* The offset of the first separator from `at` on, or bytes.len. */
size_t next_separator(struct span bytes, size_t at);

/* The length of the `/`, `\\`, `C:\`, `~/` or `../` that a path starts with. */
size_t path_root(struct span path);
/* The root and the folders of a file's name, up to the last separator. Empty without a folder. */
struct range path_folders(struct span name);
/* The length of the `/home/`, `/tmp/` or the like that `text` starts with, or 0. */
size_t usual_top_folder(struct span text);

/* The length of the dot and the suffix that end a source file's name, or 0. */
size_t source_suffix_length(struct span name);
/* Whether some source file's suffix starts with `start`. */
bool starts_source_suffix(struct span start);

static inline bool has_source_suffix(struct span name)
{
	return source_suffix_length(name) > 0;
}

#endif
