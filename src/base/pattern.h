/* The user's --deny and --redact patterns. They match bytes, and NUL is their line end, so that
 * `.`, `^` and `$` keep to one C string. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/limit.h"
#include "base/ranges.h"

struct pattern {
	void *code;
	bool redact;
};

struct patterns {
	struct pattern *at;
	size_t len, cap;
};

/* The error does not quote the pattern, which is a secret. */
bool patterns_add(struct patterns *set, const char *source, bool redact, struct error *err);
void patterns_free(struct patterns *set);

/* One thread's matching state; valid when zeroed. */
struct matcher {
	void *data, *context;
};

/* A piece of a longer subject says so, lest `^` and `$` match at its cut ends. */
enum { MATCH_CUT_START = 1, MATCH_CUT_END = 2 };

/* Finds the first hit at or after `from`. hit_ret->from is subject.len if there is none. */
bool pattern_find(const struct pattern *pattern, struct matcher *matcher,
		  const struct limits *limits, struct span subject, size_t from, unsigned cuts,
		  struct range *hit_ret, struct error *err);
void matcher_free(struct matcher *matcher);

#endif
