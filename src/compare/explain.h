/* How `compare` explains differences, by rules that owe nothing to how the scrubber works. A rule
 * takes a pair: the old bytes and the new. Where it can explain a difference, it copies the old
 * bytes over the new ones. At the end the two must be equal, so every changed byte needs a rule. A
 * difference that is left is an ST_CORRUPT error, and so is a side that does not parse. */
#ifndef COMPARE_EXPLAIN_H
#define COMPARE_EXPLAIN_H

#include "base/budget.h"
#include "base/needles.h"
#include "base/spill.h"
#include "code/compress.h"
#include "names/map.h"
#include "policy/policy.h"

struct pair {
	struct span old;
	struct mut_span new;
};

static inline struct pair pair_of(const struct buf *old, struct buf *new)
{
	return (struct pair){ .old = buf_span(old), .new = buf_mut(new) };
}

static inline struct pair pair_cut(struct pair p, size_t off, size_t len)
{
	return (struct pair){ .old = span_cut(p.old, off, len), .new = mut_cut(p.new, off, len) };
}

static inline struct pair pair_from(struct pair p, size_t off)
{
	return (struct pair){ .old = span_from(p.old, off), .new = mut_from(p.new, off) };
}

static inline struct pair pair_range(struct pair p, struct range r)
{
	return pair_cut(p, r.from, r.to - r.from);
}

/* The part of `p` that `inner`, a part of p.old, covers. */
static inline struct pair pair_at(struct pair p, struct span inner)
{
	return pair_cut(p, inner.len ? (size_t)(inner.data - p.old.data) : 0, inner.len);
}

static inline bool pair_equal(struct pair p)
{
	return spill_equal(p.old, mut_view(p.new));
}

/* The first offset from `at` on where two spans of one length differ, or that length. */
size_t next_difference(struct pair p, size_t at);

/* A removal that a scrub makes unless the kind is kept, or only if it is asked to. */
struct removal {
	enum kind kind;
	bool on_request;
};

static inline struct removal by_default(enum kind kind)
{
	return (struct removal){ .kind = kind };
}

static inline struct removal on_request(enum kind kind)
{
	return (struct removal){ .kind = kind, .on_request = true };
}

bool rules_allow(const struct rules *rules, struct removal removal);

/* One thread's state. */
struct checker {
	const struct rules *rules;
	const struct map *map; /* may be NULL */
	const struct needles *identifiers;
	struct budget *payload_memory;
	/* The GPUs whose bundle entries must stay; NULL if all must. */
	const struct strings *gpus;
	bool may_trim;        /* the runtime loads the file at hand, and nothing else reads it */
	bool has_acceptances; /* in the policy */
	/* Kinds that explain a difference, but that --keep rules out or that lack a --remove. */
	kind_set kept, unrequested;
	unsigned depth, packed_depth; /* the containers, and the compressed ones, now open */
	/* The first bytes of each identifier, joined to those of its alias; built on first use. */
	struct table cut_pairs;
	struct codec codec;
	struct matcher matcher;
	struct pattern_hits hits;
	struct error *err;
};

void checker_free(struct checker *c);

/* Explains a difference that needs no option, since it follows from another. */
void restore(struct pair p);
/* Notes that the result is only right if the options allow the removal. */
void note_removal(struct checker *c, struct removal removal);
/* If the two sides differ, calls note_removal and restore. */
void explain(struct checker *c, struct pair p, struct removal removal);
/* Calls explain if the new bytes are all zeros. */
void explain_zeros(struct checker *c, struct pair p, struct removal removal);
/* Explains copies of the GPUs' identifiers that became zeros or masks. */
void explain_identifiers(struct checker *c, struct pair p);

/* Fails, naming the offset, unless the two are equal by now. */
bool require_equal(struct checker *c, struct pair p, const char *what);
/* Ends the comparison of one file or record; `ok` is its outcome so far. Fails, naming the option,
 * if note_removal has noted a removal that the options do not allow since the last call. */
bool require_options(struct checker *c, bool ok);

#endif
