/* Limits on what input may make the tool do. Each has a command-line option. */
#ifndef BASE_LIMIT_H
#define BASE_LIMIT_H

#include "base/error.h"

#include <stdint.h>

enum limit {
	LIMIT_BUNDLE_SIZE,
	LIMIT_ENTRIES,
	LIMIT_NESTING,
	LIMIT_SECTIONS,
	LIMIT_MEMBERS,
	LIMIT_UNPACKED_SIZE,
	LIMIT_MANIFEST_SIZE,
	LIMIT_MATCH_STEPS,
	LIMIT_COUNT,
};

/* Nesting is recursion, so its option cannot go past this. */
#define NESTING_CEILING 64

struct limits {
	uint64_t most[LIMIT_COUNT];
};

struct limit_info {
	const char *option; /* without the dashes */
	const char *what;
	uint64_t by_default;
};

extern const struct limit_info limit_table[LIMIT_COUNT];

/* A number with an optional K, M, G or T, which are powers of 1024. */
bool parse_size(const char *text, uint64_t *value_ret);
struct limits limits_default(void);
/* Fails with ST_LIMIT, naming the option, if `amount` is past the limit. */
bool limit_check(const struct limits *limits, enum limit limit, uint64_t amount, struct error *err);

#endif
