/* What may differ between an original and its scrubbed form, stated without reference to how the
 * scrubber works.
 *
 * Each function takes the old bytes and the new. Where it can explain a difference, it copies the
 * old bytes over the new ones. At the end the two must be equal, so that no byte goes unjudged. A
 * difference that is left is an ST_CORRUPT error, and so is a side that does not parse. */
#ifndef COMPARE_RULES_H
#define COMPARE_RULES_H

#include "base/needles.h"
#include "code/inspection.h"

struct pair {
	struct span old, new;
};

/* One thread's state. */
struct referee {
	const struct rules *rules;
	const struct needles *identifiers;
	struct workspace work;
	unsigned depth;
	struct error *err;
};

static inline struct pair pair_cut(struct pair p, size_t off, size_t len)
{
	return (struct pair){ span_cut(p.old, off, len), span_cut(p.new, off, len) };
}

/* The part of `p` that `inner`, a part of p.old, covers. */
static inline struct pair pair_at(struct pair p, struct span inner)
{
	return pair_cut(p, inner.len ? (size_t)(inner.data - p.old.data) : 0, inner.len);
}

static inline bool pair_equal(struct pair p)
{
	return span_equal(p.old, p.new);
}

bool may_remove(const struct referee *r, enum kind kind);
bool asked_to_remove(const struct referee *r, enum kind kind);
void excuse(struct pair p);
/* Excuses bytes that became zeros, if that kind may be removed. */
void excuse_zeros(const struct referee *r, struct pair p, enum kind kind);
/* Excuses copies of the GPU's identifiers that became zeros or masks. */
void excuse_identifiers(const struct referee *r, struct pair p);

enum text_kind {
	TEXT_DATA,      /* the folders of source files may be masked */
	TEXT_FILE_NAME, /* so may those of any name */
	TEXT_HOST,      /* of a record or manifest: any path, in whole */
};

/* Excuses masked paths and redactions. `kind` is what a masked path counts as. */
bool excuse_text(struct referee *r, struct pair p, enum text_kind text, enum kind kind);
/* Excuses a debug string of this kind that was masked whole. */
bool excuse_debug_string(struct referee *r, struct pair p, enum kind kind);
/* Fails, naming the offset, unless the two are equal now. */
bool settle(struct referee *r, struct pair p, const char *what);

/* Compares two code files, which may differ in length if they are compressed. */
bool compare_code(struct referee *r, struct pair p);
bool compare_elf(struct referee *r, struct pair p);
bool compare_bitcode(struct referee *r, struct pair p);
bool compare_spirv(struct referee *r, struct pair p);
/* A decoded constant array. */
bool compare_constant(struct referee *r, struct pair p);

struct name_table;
struct rehashes;
/* `p` is a table's whole place. Notes in `rehashes`, if given, the hashes that changed with it. */
bool compare_name_table(struct referee *r, struct pair p, const struct name_table *old,
			struct rehashes *rehashes);

#endif
