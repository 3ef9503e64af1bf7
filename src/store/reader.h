/* Reads one file of a tree, or a staged file. The file system is never asked where a file has
 * holes: some have reported data as a hole. */
#ifndef STORE_READER_H
#define STORE_READER_H

#include "base/ranges.h"
#include "store/tree.h"

struct reader {
	const char *folder, *name; /* for messages; `folder` may be NULL */
	int fd;
	bool owns_fd;
	bool is_blank; /* a staged file of zeros, which need not be read */
	uint64_t base, size;
	const struct entry *listed; /* if set, the file must still match it at the end */
};

/* The name of a staged file in the work folder. */
struct staged_name {
	char text[24];
};

struct staged_name staged_name(uint64_t id);

/* After a failure there is nothing to close. */
bool reader_open(const struct tree *tree, const struct entry *entry, struct reader *reader_ret,
		 struct error *err);
bool reader_read(const struct reader *reader, uint64_t offset, struct mut_span into,
		 struct error *err);
/* Pass the outcome so far as `ok`. Fails too if the file changed while it was open. */
bool reader_close(struct reader *reader, bool ok, struct error *err);
/* Puts the file's name before the error's text, and returns false. */
bool reader_blame(const struct reader *reader, struct error *err);

typedef bool chunk_fn(void *context, struct span chunk, uint64_t offset, struct error *err);
/* Feeds the whole file to `each` in pieces, each but the first starting with the last `overlap`
 * bytes of the one before. */
bool reader_stream(const struct reader *reader, size_t overlap, chunk_fn *each, void *context,
		   struct error *err);
/* The same in pieces of IO_CHUNK, leaving out those that are all zeros. */
bool reader_stream_data(const struct reader *reader, chunk_fn *each, void *context,
			struct error *err);
/* *offset_ret is where two files first differ, or UINT64_MAX. */
bool readers_differ(const struct reader *a, const struct reader *b, uint64_t *offset_ret,
		    struct error *err);

/* The first `most` bytes, or all if there are fewer. */
bool tree_load(const struct tree *tree, const struct entry *entry, size_t most,
	       struct buf *content_ret, struct error *err);
/* All of a code file, which may spill. */
bool tree_load_large(const struct tree *tree, const struct entry *entry, struct buf *content_ret,
		     struct error *err);
bool tree_stream(const struct tree *tree, const struct entry *entry, size_t overlap, chunk_fn *each,
		 void *context, struct error *err);
bool tree_blame(const struct tree *tree, const struct entry *entry, struct error *err);
/* Fails with the entry's `unopened` as the message. */
bool tree_refuse_unopened(const struct tree *tree, const struct entry *entry, struct error *err);

#endif
