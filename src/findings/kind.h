/* The kinds of finding. Their names are part of the command line and of reports. */
#ifndef FINDINGS_KIND_H
#define FINDINGS_KIND_H

#include "base/error.h"

#include <stdint.h>

enum kind {
	KIND_DEBUG_INFO,
	KIND_COMPILER_ID,
	KIND_COMMAND_LINE,
	KIND_HARDWARE_ID,
	KIND_IPC_HANDLE,
	KIND_SOURCE_PATH,
	KIND_EVENT_PATH,
	KIND_OTHER_PATH,
	KIND_LEFTOVER,
	KIND_FOREIGN_FILE,
	KIND_CODE_IN_BUFFER,
	KIND_MATCH,
	KIND_BUILD_ID,
	KIND_UNREADABLE,
	KIND_UNKNOWN_VERSION,
	KIND_UNKNOWN_SECTION,
	KIND_BUFFER,
	KIND_UNUSED,
	KIND_NAME,
	KIND_ARGUMENT,
	KIND_TIMING,
	KIND_COUNT,
};

typedef uint32_t kind_set;
#define KIND_BIT(kind) ((kind_set)1 << (kind))
#define KINDS_KEPT_BY_DEFAULT KIND_BIT(KIND_BUILD_ID)

/* The kinds whose --keep, --accept and acceptances apply to a finding of `kind`. Policies written
 * for release 0.2.0 accept a `name` as a `match`. */
static inline kind_set kinds_that_accept(enum kind kind)
{
	return KIND_BIT(kind) | (kind == KIND_NAME ? KIND_BIT(KIND_MATCH) : 0);
}

/* Whether the finding is a word that the user's own patterns ask to hide. */
static inline bool kind_is_secret_word(enum kind kind)
{
	return kind == KIND_MATCH || kind == KIND_NAME;
}

/* What was decided for a finding. Zero is the cautious one. */
enum action {
	ACTION_FAILS,
	ACTION_UNCHECKED,
	ACTION_REMOVED,
	ACTION_MASKED,
	ACTION_LEFT_OUT,
	ACTION_KEPT,
	ACTION_ACCEPTED,
	ACTION_COUNT,
};

static inline bool action_edits(enum action action)
{
	return action == ACTION_REMOVED || action == ACTION_MASKED || action == ACTION_LEFT_OUT;
}

static inline bool action_blocks(enum action action)
{
	return action == ACTION_FAILS || action == ACTION_UNCHECKED;
}

struct kind_info {
	const char *name;
	const char *meaning;
	const char *prevention;     /* how to avoid it at its source */
	enum action removal;        /* what removing it is called */
	enum action otherwise;      /* when it is neither removed nor kept */
	bool removable;             /* --remove accepts it */
	bool is_removed_by_default; /* at least where that is safe */
	bool has_flag;              /* the prevention is one for the compiler or the linker */
};

extern const struct kind_info kind_table[KIND_COUNT];

const char *action_name(enum action action);
/* The error suggests the nearest name. */
bool kind_parse(const char *name, enum kind *kind_ret, struct error *err);

#endif
