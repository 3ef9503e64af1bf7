/* zlib and zstd, on bytes in memory. */
#ifndef CODE_COMPRESS_H
#define CODE_COMPRESS_H

#include "base/limit.h"
#include "base/memory.h"

/* Numbered as in a CCOB header. */
enum method { METHOD_ZLIB, METHOD_ZSTD };

/* One thread's zstd contexts, kept between calls; valid when zeroed. */
struct codec {
	void *packer, *unpacker;
	unsigned threads; /* that may share the packing of a long stream */
};

/* Longer plain bytes are unpacked in steps, and packed so where that saves memory. Between steps,
 * a signal is heeded and what has spilled is released. */
#define CODEC_AT_ONCE (32 * MIB)

struct stream {
	enum method method;
	struct span bytes; /* may run on past the stream's end */
	uint64_t claimed;  /* the content may be shorter than this, but no longer */
	/* Set by unpacking: */
	size_t len;
	bool hides_bytes; /* a skippable frame holds more than zeros */
};

/* Memory grows only as far as the stream really expands, whatever it claims. The result may spill,
 * as may that of stream_pack. */
bool stream_unpack(struct codec *codec, struct stream *stream, const struct limits *limits,
		   struct buf *plain_ret, struct error *err);

/* Takes a frame off a zstd stream that has been unpacked, and gives what decoders skip in it. */
struct span frame_take(struct span *frames);

/* The readers of LLVM 22 and before end a compressed bundle at the next place that spells this. */
#define CCOB_MAGIC "CCOB"

/* From quick to thorough. zlib has no use for the first. */
enum effort { EFFORT_QUICK, EFFORT_USUAL, EFFORT_HIGH, EFFORT_MOST };

/* The stream starts `header` bytes into `packed_ret`; the caller fills those in. It is one frame,
 * and never spells CCOB_MAGIC. */
bool stream_pack(struct codec *codec, enum method method, enum effort effort, struct span plain,
		 size_t header, struct buf *packed_ret, struct error *err);

#define ZSTD_PADDING_MIN 8
/* Turns `room` into bytes that may follow a stream. For zstd it is empty or ZSTD_PADDING_MIN up. */
void stream_pad(enum method method, struct mut_span room);
void codec_free(struct codec *codec);

#endif
