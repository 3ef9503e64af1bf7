/* The user's --deny and --redact patterns. They match bytes, and NUL is their line end, so that
 * `.`, `^` and `$` keep to one C string. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/limit.h"
#include "base/ranges.h"
#include "base/regex/outline.h"
#include "base/regex/prefilter.h"

struct pattern {
	void *code;
	const char *source; /* a secret: shown only under --show-values */
	const char *name;   /* from a policy file, and safe to show; may be NULL */
	bool redact;
	struct outline outline;
};

struct patterns {
	struct pattern *at;
	size_t len, cap;
	struct prefilter *prefilter; /* may be NULL */
	size_t untriggered;          /* patterns that the prefilter does not cover */
	struct arena text;
};

/* The error does not quote the pattern, which is a secret. */
bool patterns_add(struct patterns *set, const char *source, bool redact, struct error *err);
/* Makes searches quick, however many patterns there are. None can be added after it. */
bool patterns_prepare(struct patterns *set, struct error *err);
void patterns_free(struct patterns *set);

/* One thread's matching state; valid when zeroed. */
struct matcher {
	void *data, *context;
	struct prefilter_scratch scratch;
	VEC(struct pattern_progress) progress;
};

/* A piece of a longer subject says so, lest `^` and `$` match at its cut ends. */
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
	size_t from; /* no hit starts before this, but a lookbehind sees what is there */
	unsigned cuts;
};

/* Replaces the content of `hits` with the hits of all patterns, ordered by pattern and then by
 * place. The hits of one pattern do not overlap, and none is empty. */
bool patterns_search(const struct patterns *set, struct matcher *matcher,
		     const struct limits *limits, struct haystack subject,
		     struct pattern_hits *hits, struct error *err);
/* Whether patterns_search would find anything. */
bool patterns_match(const struct patterns *set, struct matcher *matcher,
		    const struct limits *limits, struct span bytes, bool *matches_ret,
		    struct error *err);
/* A quick test of a large span. If *may_ret is false, then no search of any part of it, cut out
 * anywhere, finds anything. */
bool patterns_may_match(const struct patterns *set, struct matcher *matcher, struct span bytes,
			bool *may_ret, struct error *err);

void matcher_free(struct matcher *matcher);

#endif
