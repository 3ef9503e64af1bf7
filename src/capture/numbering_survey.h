/* Finds a log's numbering from its records. Private to events_survey. */
#ifndef CAPTURE_NUMBERING_SURVEY_H
#define CAPTURE_NUMBERING_SURVEY_H

#include "capture/events.h"

/* New calls go in just before the compiler calls, a few with each version. */
#define FAT_ID_CANDIDATES 1024

/* Evidence, by id, for which call is __hipRegisterFatBinary. Valid when zeroed. */
struct fat_votes {
	bool has_old_id; /* a record with its size has the id that it has in the old numbering */
	uint8_t seen[FAT_ID_CANDIDATES], found[FAT_ID_CANDIDATES], refuted[FAT_ID_CANDIDATES];
	uint8_t doubted[FAT_ID_CANDIDATES]; /* where the hash would be, something else stands */
};

void fat_votes_add(struct fat_votes *votes, const struct events *events, struct span record);
/* Completes events->numbering and events->disputed, once every record has voted. A log of the old
 * numbering is read again, up to the first launch that picks a table. */
bool numbering_survey(struct events *events, const struct fat_votes *votes, struct error *err);

#endif
