/* Which id means which call. The format's version does not fix that, since HRR has added calls
 * without a new version number. numbering_survey.h works out the rest from the log. */
#ifndef CAPTURE_NUMBERING_H
#define CAPTURE_NUMBERING_H

#include "capture/calls.h"

#define OLDEST_VERSION 3
#define FIRST_RENUMBERED_VERSION 5 /* before it, ids moved with every new call */
#define FIRST_COPYING_VERSION 6    /* has only the new layout */
#define LAST_STABLE_ID 542         /* from version 5 on, ids up to this one never move */

struct version {
	uint16_t number;
	/* The ids that __hipRegisterFatBinary has had. The other compiler calls stand around it. */
	uint16_t first_fat_id, last_fat_id;
	/* If not 0: some writers lack this call, and give its id to the next. */
	uint16_t may_lack;
};

/* NULL if it is not in the table. */
const struct version *version_find(unsigned number);
unsigned version_newest(void);

/* A numbering of versions 3 and 4: their last table of ids, less some calls. */
struct old_table {
	uint16_t lacks[7]; /* ids of the last table, ascending, and then 0 */
};

#define OLD_TABLE_COUNT 4
/* The likeliest first. */
extern const struct old_table old_tables[OLD_TABLE_COUNT];

struct numbering {
	unsigned version; /* 0 for an empty file: a writer that was killed before its first flush */
	const struct version *known; /* NULL if the version is newer than the table */
	bool is_old;                 /* versions 3 and 4, and one branch of version 6 */
	/* For an old numbering. NULL if no table fits; then only the ids that all tables share are
	 * known. */
	const struct old_table *table;
	unsigned fat_id; /* for a new one: the id of __hipRegisterFatBinary, or 0 if unknown */
};

/* The call that a record of this id and length is of, or NULL if that is not known. */
const struct call *numbering_call(const struct numbering *numbering, unsigned id, size_t len);
/* The id of a runtime call that every version has. An old numbering must have a table. */
unsigned numbering_id(const struct numbering *numbering, const struct call *call);

#endif
