/* Takes the compression off an input stream, and proves that the stream is whole. */
#ifndef STORE_DECODER_H
#define STORE_DECODER_H

#include "store/io.h"
#include "store/packing.h"
#include "store/texts.h"

struct byte_source {
	/* *got_ret is 0 only at the end. A failure is described in the decoder's error. */
	bool (*read)(void *context, struct mut_span into, size_t *got_ret);
	void *context;
};

struct decoder {
	struct byte_source source;
	enum packing packing;
	struct buf input;
	struct span unread;
	bool input_ended;
	bool between_streams;   /* the input may end here */
	uint64_t fed, fed_data; /* to libarchive: in all, and up to the last byte that is not 0 */
	struct texts *texts;
	struct buf header; /* the start of the present stream, while `in_header` */
	bool in_header;
	void *state; /* NULL if the input is not compressed */
	struct error *err;
};

/* Reads enough to fill in `packing`; input that is not compressed starts with `unread`. Names and
 * comments go to `texts`. Needs decoder_close even after a failure. */
bool decoder_open(struct decoder *decoder, struct byte_source source, struct texts *texts,
		  struct error *err);
/* *got_ret is 0 only at the end. */
bool decoder_read(struct decoder *decoder, struct mut_span into, size_t *got_ret);
void decoder_close(struct decoder *decoder);

#endif
