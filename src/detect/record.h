/* What one record of events.bin should not hold. Hashes are left to the index. */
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

/* GPU identifiers, IPC handles and stack bytes. Zeroing one ends the text before it, which may
 * then read as a path, so decide and apply these before looking for text. */
bool detect_record_fields(const struct detector *d, const struct needles *identifiers,
			  struct placed_record placed, struct detections *found);
/* Paths and patterns. */
bool detect_record_text(const struct detector *d, struct placed_record placed,
			struct detections *found);

#endif
