/* Finds a log's numbering from its records. Private to events_survey. */
#ifndef CAPTURE_NUMBERING_SURVEY_H
#define CAPTURE_NUMBERING_SURVEY_H

#include "capture/events.h"

/* New calls go in just before the compiler calls, a few with each version. */
#define FAT_ID_CANDIDATES 1024

/* Evidence, by id, for which call is __hipRegisterFatBinary. Its id fixes those of all the
 * compiler's calls. Valid when zeroed. */
struct fat_votes {
	bool has_old_id; /* a record with its size has the id that it has in the old numbering */
	bool seen[FAT_ID_CANDIDATES];    /* a record with this id has the call's size */
	bool found[FAT_ID_CANDIDATES];   /* one also names a stored file of the size it states */
	bool refuted[FAT_ID_CANDIDATES]; /* one has another size, or misstates its file's */
	bool doubted[FAT_ID_CANDIDATES]; /* one has something else where the hash would be */
};

void fat_votes_add(struct fat_votes *votes, const struct events *events, struct span record);
/* Completes events->numbering and events->disputed, once every record has voted. A log of the old
 * numbering is read again, up to the first launch that picks a table. */
bool numbering_survey(struct events *events, const struct fat_votes *votes, struct error *err);
/* Its part for the old numbering: sets events->numbering.table and events->disputed. The id of a
 * launch, which is known by its shape, picks the table. A log with no launch gets the table that
 * fits its records best. */
bool old_table_survey(struct events *events, struct error *err);

#endif
