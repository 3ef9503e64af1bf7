/* What can be said of every match of a pattern, so that PCRE2 need try only a few places. */
#ifndef BASE_REGEX_OUTLINE_H
#define BASE_REGEX_OUTLINE_H

#include "base/memory.h"
#include "base/regex/byte_set.h"

/* Here a match includes the text that its lookarounds need. */
struct outline {
	bool known;      /* if not, nothing else is filled in */
	bool backtracks; /* it has a repetition, which can make one attempt slow */
	/* Each match holds one of these. Empty if no rare ones were found. */
	struct strings triggers;
	struct byte_set alphabet; /* the bytes that a match can hold */
	size_t longest;           /* SIZE_MAX if there is no bound */
	size_t behind;            /* how much of it can lie before the start */
	/* The pattern starts by repeating these bytes without bound. So if it does not match at
	 * one of them, it does not match at the next place either. */
	struct byte_set leading;
};

/* `source` must be a valid pattern. `outline_ret` needs outline_free either way. */
bool outline_take(const char *source, struct arena *text, struct outline *outline_ret,
		  struct error *err);
void outline_free(struct outline *outline);

#endif
