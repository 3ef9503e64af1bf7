/* What the three parts of the view of strings share. */
#ifndef LIST_STRING_SEARCH_H
#define LIST_STRING_SEARCH_H

#include "list/code_visit.h"
#include "list/views.h"

#include <stdatomic.h>

/* The shortest string that is listed from bytes that are known to be text. */
#define LEAST_IN_TEXT 2

struct string_search {
	const struct lister *lister;
	struct censuses texts;
	atomic_bool *excepted; /* one for each merged key; NULL until --except is read */
};

/* One thread's pass over one file, or over one piece of a log. */
struct text_scan {
	struct string_search *search;
	struct census *census;
	struct census_row row; /* for the next text; `first` counts up within the file */
	struct error *err;
};

struct text_scan text_scan_of(struct string_search *search, unsigned worker, size_t file,
			      enum text_source source, struct error *err);
/* Adds the text to the census. While the files of --except are scanned, it hides the text
 * instead. */
bool take_text(struct text_scan *scan, struct span text);
/* Notes each text of at least `least` bytes. */
bool scan_bytes(struct text_scan *scan, struct span bytes, size_t least);

/* For a code_visit whose context is the search. */
bool scan_code(const struct code_file *file, struct error *err);
bool scan_logs(struct string_search *search, struct error *err);

#endif
