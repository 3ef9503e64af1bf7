/* Holds new file contents, which have no final name yet, until the result is published. */
#ifndef STORE_STASH_H
#define STORE_STASH_H

#include "store/reader.h"
#include "store/workdir.h"

#include <pthread.h>

struct staged_file {
	uint64_t id; /* a file's number in the work folder, or an offset in the spool */
	uint64_t size;
	bool is_blank; /* it is one hole */
};

/* Safe to use from several threads. Nothing is created until the first file is. */
struct stash {
	const char *name;     /* of the output, for messages */
	struct workdir *work; /* holds the files; if NULL, they are parts of one nameless spool */
	int spool_folder;     /* not owned */
	int spool_fd;
	uint64_t next;
	pthread_mutex_t lock;
};

struct writer {
	const char *name;
	int fd;
	bool owns_fd;
	uint64_t base, size;
};

/* Claims and clears the work folder, unless that is done. */
bool stash_ready(struct stash *stash, struct error *err);
/* A name in the work folder that no staged file has. */
uint64_t stash_reserve(struct stash *stash);
/* What is not written stays a hole. After a failure there is nothing to close. */
bool stash_create(struct stash *stash, uint64_t size, struct staged_file *staged_ret,
		  struct writer *writer_ret, struct error *err);
bool stash_put(struct stash *stash, struct span bytes, struct staged_file *staged_ret,
	       struct error *err);
/* A file of zeros, which takes no room. */
bool stash_put_blank(struct stash *stash, uint64_t size, struct staged_file *staged_ret,
		     struct error *err);
bool stash_open(const struct stash *stash, struct staged_file staged, struct reader *reader_ret,
		struct error *err);

/* A chunk_fn. Each byte is written once. */
bool writer_write(void *writer, struct span chunk, uint64_t offset, struct error *err);
/* Pass the outcome so far as `ok`. */
bool writer_close(struct writer *writer, bool ok, struct error *err);
/* Fills a new file from a reader, by sharing blocks or inside the kernel where that works.
 * A file with holes gets holes for its zeros. */
bool writer_copy(struct writer *writer, const struct reader *from, struct error *err);

#endif
