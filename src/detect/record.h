/* Finds what one record of events.bin should not hold. engine/index.c deals with its hashes. */
#ifndef DETECT_RECORD_H
#define DETECT_RECORD_H

#include "base/needles.h"
#include "capture/record.h"
#include "detect/detect.h"

/* A parsed record, which starts at `offset` of its file. */
struct placed_record {
	const struct record *record;
	uint64_t offset;
};

/* Finds GPU identifiers, IPC handles and stack bytes. Zeroing them puts a NUL after the text before
 * them, which may then read as a path. So apply these edits before detect_record_text. */
bool detect_record_fields(const struct detector *d, const struct needles *identifiers,
			  struct placed_record placed, struct detections *found);
/* The kinds whose removal zeroes some of the bytes `r`, just for the field that they lie in. */
kind_set record_zeroed_kinds(const struct record *record, struct range r);
/* Paths, patterns and renamed identifiers. */
bool detect_record_text(const struct detector *d, struct placed_record placed,
			struct detections *found);

#endif
