/* Finds an archive that lies behind a script or a program, as in an installer or a zipapp. */
#ifndef STORE_PAYLOAD_H
#define STORE_PAYLOAD_H

#include "store/reader.h"

struct payload {
	bool exists;
	uint64_t from; /* the archive runs from here to the file's end */
	uint64_t lead; /* the bytes between `from` and a zip's first member */
};

bool payload_find(const struct reader *file, struct payload *payload_ret, struct error *err);

#endif
