/* Sets of byte ranges. */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include "base/memory.h"

struct range {
	size_t from, to; /* `to` is one past the end */
};

struct ranges {
	struct range *at;
	size_t len, cap;
};

static inline struct span span_range(struct span s, struct range r)
{
	return span_cut(s, r.from, r.to - r.from);
}

static inline struct mut_span mut_range(struct mut_span m, struct range r)
{
	return mut_cut(m, r.from, r.to - r.from);
}

/* Empty ranges are left out. */
bool ranges_add(struct ranges *set, size_t from, size_t len, struct error *err);
/* Sorts, and joins the ranges that overlap. The queries below need this first. */
void ranges_join(struct ranges *set);
/* The index of the first range that ends after `at`, or set->len. */
size_t ranges_after(const struct ranges *set, size_t at);
bool ranges_overlap(const struct ranges *set, struct range r);

static inline bool ranges_hold(const struct ranges *set, size_t at)
{
	return at != SIZE_MAX && ranges_overlap(set, (struct range){ at, at + 1 });
}

/* The range that holds `at`, or else the hole around it. */
struct range ranges_around(const struct ranges *set, size_t at, bool *inside_ret);

#endif
