/* The user's --deny and --redact patterns. PCRE2 decides every hit. NUL is their line end, so that
 * `.`, `^` and `$` keep to one C string. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/limit.h"
#include "base/needles.h"
#include "base/ranges.h"

#include <stdatomic.h>

struct pattern {
	void *code;
	const char *source;   /* a secret: shown only under --show-values */
	const char *name;     /* from a policy file, and safe to show; may be NULL */
	const char *doubt;    /* why it may not hit what its author meant, or NULL */
	struct strings words; /* each match starts with one of them; empty if that is not known */
	VEC(size_t) needles;  /* the words' numbers in the set; empty if they are not there */
	bool redact;
	bool is_unicode; /* it matches UTF-8 characters, not bytes */
	bool is_counted; /* PCRE2 reports its steps, so that a search can be ended */
	bool only_looks; /* it is made of lookaheads, and hits the rest of the string they fit */
	atomic_bool has_chosen; /* a name; whoever chooses with it sets this */
};

struct patterns {
	struct pattern *at;
	size_t len, cap;
	struct needles words;
	size_t with_needles; /* how many of the patterns */
	/* They choose among whole names, so that one made of negative lookaheads has hits too. */
	bool choose_names;
	struct arena text;
};

/* The error does not quote the pattern, which is a secret. */
bool patterns_add(struct patterns *set, const char *source, bool redact, struct error *err);
/* Makes searches quick: from now on, one pass finds which of the patterns' words a text holds, and
 * a pattern is not tried on a text that holds none of its words. Call it once. */
bool patterns_prepare(struct patterns *set, struct error *err);
void patterns_free(struct patterns *set);

/* One thread's matching state; valid when zeroed. */
struct matcher {
	void *data, *context, *stack;
	VEC(bool) seen; /* for each of the set's words */
	/* Mangled names in which no pattern hits, and their total length. See detect/hits.c. */
	struct table harmless_names;
	size_t harmless_bytes;
};

/* For a piece of a longer text: `^` and `$` must not match at the ends where it was cut. */
enum { MATCH_CUT_START = 1, MATCH_CUT_END = 2 };

struct pattern_hit {
	struct range where;
	size_t pattern; /* its index in the set; reports count from 1 */
};

struct pattern_hits {
	struct pattern_hit *at;
	size_t len, cap;
};

struct haystack {
	struct span bytes;
	/* No match starts in this many bytes at either end, but a match sees what is there. */
	size_t head, tail;
	unsigned cuts;
};

/* Replaces the content of `hits` with the hits of all patterns, ordered by pattern and then by
 * place. The hits of one pattern do not overlap, and none is empty. */
bool patterns_search(const struct patterns *set, struct matcher *matcher,
		     const struct limits *limits, struct haystack haystack,
		     struct pattern_hits *hits, struct error *err);
/* Whether patterns_search would find anything. */
bool patterns_match(const struct patterns *set, struct matcher *matcher,
		    const struct limits *limits, struct span bytes, bool *matches_ret,
		    struct error *err);
/* The same for the pattern `index` alone. */
bool pattern_matches(const struct patterns *set, size_t index, struct matcher *matcher,
		     const struct limits *limits, struct span bytes, bool *matches_ret,
		     struct error *err);
/* A quick test of a large span. If it is false, then no search of any part of the span, cut out
 * anywhere, finds anything. */
bool patterns_may_match(const struct patterns *set, struct span bytes);

void matcher_free(struct matcher *matcher);

#endif
