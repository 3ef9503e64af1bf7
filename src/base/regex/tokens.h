/* Splits a pattern that PCRE2 has accepted into tokens. It knows the everyday syntax, and says so
 * where it meets any other. Which bytes a class or an escape takes, it asks PCRE2. */
#ifndef BASE_REGEX_TOKENS_H
#define BASE_REGEX_TOKENS_H

#include "base/error.h"
#include "base/regex/byte_set.h"
#include "base/span.h"

#define UNBOUNDED SIZE_MAX

enum regex_token_type {
	REGEX_UNKNOWN, /* nothing after it can be trusted */
	REGEX_END,
	REGEX_BYTE,      /* takes one byte of `bytes` */
	REGEX_ASSERTION, /* takes none, as ^ and \b */
	REGEX_OPTIONS,   /* as (?i) */
	REGEX_OR,
	REGEX_OPEN,
	REGEX_CLOSE,
};

enum regex_group {
	GROUP_PLAIN,
	GROUP_ATOMIC,
	GROUP_AHEAD,
	GROUP_BEHIND,
	GROUP_NEGATED, /* looks either way */
};

struct regex_token {
	enum regex_token_type type;
	enum regex_group group; /* of REGEX_OPEN */
	struct byte_set bytes;
	size_t least, most; /* its quantifier, or 1 and 1 */
	bool possessive;
};

struct regex_reader {
	const char *at;
	uint32_t options; /* the caller restores these at the end of a group */
	bool quoting;     /* between \Q and \E */
};

/* Fails only for lack of memory. */
bool regex_next(struct regex_reader *reader, struct regex_token *token_ret, struct error *err);

#endif
