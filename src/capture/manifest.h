/* Reads a manifest as a list of its tokens, with what each means. HRR's own readers go by lines,
 * so a manifest is only ever edited token by token, and never printed anew. */
#ifndef CAPTURE_MANIFEST_H
#define CAPTURE_MANIFEST_H

#include "base/json_scan.h"
#include "base/needles.h"
#include "store/reader.h"

enum meaning {
	MEANING_KEY,
	MEANING_UNKNOWN_KEY,
	MEANING_TEXT,        /* a string that replay does not read */
	MEANING_REPLAY_TEXT, /* one that it does */
	MEANING_NUMBER,
	MEANING_BLOB_COUNT,
	MEANING_PCI, /* from here on: the whole value of that key, whatever its type */
	MEANING_UUID,
	MEANING_LUID,
};

struct token {
	enum meaning meaning;
	struct range where;
	struct span text; /* decoded; for a value that is no string, as written */
	bool cut;         /* the file ends inside it */
	uint64_t pid;     /* of a blob count in the root's index; else UINT64_MAX */
};

/* Valid when zeroed. */
struct manifest {
	struct buf source;
	VEC(struct token) tokens;
	size_t parsed;       /* bytes before a syntax error, or all */
	const char *problem; /* that error, or NULL */
	struct arena text;
};

bool manifest_load(const struct tree *tree, const struct entry *entry, const struct limits *limits,
		   struct manifest *manifest_ret, struct error *err);
/* Parses manifest->source. */
bool manifest_parse(struct manifest *manifest, struct error *err);
void manifest_free(struct manifest *manifest);

static inline bool token_is_identifier(const struct token *token)
{
	return token->meaning >= MEANING_PCI;
}

/* Whether an identifier's value is something other than "" or null. */
bool token_names_hardware(const struct token *token);
/* Adds every spelling of the identifiers in the manifest. */
bool manifest_identifiers(const struct manifest *manifest, struct needles *needles,
			  struct error *err);

#endif
