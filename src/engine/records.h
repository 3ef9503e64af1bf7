/* Finds and removes what one record of events.bin should not hold. */
#ifndef ENGINE_RECORDS_H
#define ENGINE_RECORDS_H

#include "base/needles.h"
#include "capture/record.h"
#include "code/inspection.h"

/* `record` is parsed, and starts at `offset` of the file. Hashes are left to the caller. */
bool record_inspect(struct inspection *ins, const struct needles *identifiers,
		    struct record *record, uint64_t offset);
/* The type of the first field that holds the byte `at`. */
enum field_type record_field_at(const struct record *record, size_t at);
/* The file that a hash field leads to. A record that names code finds it in either store. */
size_t record_reference(const struct events *events, const struct record *record,
			const struct field *field);

#endif
