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
	MEANING_PCI, /* these three: the whole value of that key, whatever its type */
	MEANING_UUID,
	MEANING_LUID,
};

/* The keys whose values are facts that a scrub uses or corrects. */
enum manifest_key {
	KEY_OTHER,
	KEY_PID,
	KEY_PARENT_PID,
	KEY_OWNER_PID,
	KEY_EVENT_COUNT,
	KEY_BLOB_COUNT,
	KEY_DEVICE_COUNT,
	KEY_ARCH_NAME,
};

struct token {
	enum meaning meaning;
	enum manifest_key key; /* of a value */
	struct range where;
	struct span text; /* decoded; for a value that is no string, as written */
	bool cut;         /* the file ends inside it */
	uint64_t pid;     /* of a token in a row of the root's index; else UINT64_MAX */
};

/* A process in the root's index. */
struct index_row {
	struct range where;       /* braces included */
	uint64_t pid, parent_pid; /* the latter is UINT64_MAX if it is not stated */
};

/* Valid when zeroed. */
struct manifest {
	struct buf source;
	VEC(struct token) tokens;
	VEC(struct index_row) rows;
	bool is_whole;       /* it parses, and is not cut short */
	size_t parsed;       /* bytes before a syntax error, or all */
	const char *problem; /* that error, or NULL */
	struct arena text;
};

/* Whether HRR is known to write it. */
bool manifest_knows_key(struct span key);
bool manifest_load(const struct tree *tree, const struct entry *entry, const struct limits *limits,
		   struct manifest *manifest_ret, struct error *err);
/* Parses manifest->source. */
bool manifest_parse(struct manifest *manifest, struct error *err);
void manifest_free(struct manifest *manifest);

/* An edit of a manifest, which unlike all others may change its length. */
struct splice {
	struct range where;
	struct span text;
};

/* Valid when zeroed. */
struct splices {
	struct splice *at;
	size_t len, cap;
	struct arena text;
};

/* Copies `text`. */
bool splices_add(struct splices *splices, struct range where, struct span text, struct error *err);
bool splices_add_number(struct splices *splices, const struct token *token, uint64_t number,
			struct error *err);
/* Sorts the splices and applies them. One that starts inside an earlier one is dropped. */
bool splices_apply(struct splices *splices, struct span source, struct buf *result_ret,
		   struct error *err);
void splices_free(struct splices *splices);
/* Adds the splices that leave only these processes in the root's index. */
bool manifest_keep_rows(const struct manifest *manifest, const uint64_t *pids, size_t count,
			struct splices *splices, struct error *err);

static inline bool meaning_is_identifier(enum meaning meaning)
{
	return meaning == MEANING_PCI || meaning == MEANING_UUID || meaning == MEANING_LUID;
}

static inline bool token_is_identifier(const struct token *token)
{
	return meaning_is_identifier(token->meaning);
}

/* Whether an identifier's value is something other than "" or null. */
bool token_names_hardware(const struct token *token);
/* Adds every spelling of the identifiers in the manifest. */
bool manifest_identifiers(const struct manifest *manifest, struct needles *needles,
			  struct error *err);

#endif
