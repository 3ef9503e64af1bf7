/* Takes the compression off an input stream, and proves that the stream is whole. */
#ifndef STORE_DECODER_H
#define STORE_DECODER_H

#include "store/io.h"
#include "store/packing.h"

struct decoder {
	int fd;
	enum packing packing;
	struct buf input;
	struct span unread;
	bool input_ended;
	bool between_streams;   /* the input may end here */
	uint64_t fed, fed_data; /* to libarchive: in all, and up to the last byte that is not 0 */
	void *state;
	struct error *err;
};

/* Reads enough to fill in `packing`. Needs decoder_close even after a failure. */
bool decoder_open(struct decoder *decoder, int fd, struct error *err);
/* *got_ret is 0 only at the end. */
bool decoder_read(struct decoder *decoder, struct span into, size_t *got_ret);
void decoder_close(struct decoder *decoder);

#endif
