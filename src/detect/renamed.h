/* Finds the identifiers that --rename is to hide where they still stand. It runs on what would be
 * published, and so also sees the places that the renaming does not know of. */
#ifndef DETECT_RENAMED_H
#define DETECT_RENAMED_H

#include "base/terms.h"
#include "detect/detect.h"

/* Numbers do not spell an identifier of this length by chance. Shorter ones are ignored. */
#define UNMISTAKABLE_NAME 8

/* The tag of a term whose `text` is a renamed identifier, and whose `other` is its alias. */
enum renamed_tag {
	/* Another part of its name was matched, so it may stay in names that are not renamed. */
	RENAMED_INCIDENTALLY,
	RENAMED_BY_PATTERN,
};

/* Steps *place, which starts zeroed, to the next identifier that no letter adjoins, or that follows
 * its length as in a mangled name. NULL after the last. */
const struct term *renamed_next(const struct terms *renamed, struct span text, struct range *place);

/* Does nothing unless d->renamed is set. Only text of a record or a manifest gets a remedy. */
bool detect_renamed(const struct detector *d, const struct region *region,
		    struct detections *found);

#endif
