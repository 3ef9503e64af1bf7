/* The size and SHA-256 of what a job reads and writes, in a form that sha256sum confirms. */
#ifndef ENGINE_CONTENT_DIGEST_H
#define ENGINE_CONTENT_DIGEST_H

#include "base/crypto.h"
#include "result/result.h"
#include "store/tree.h"

/* Valid when zeroed. */
struct file_digests {
	const struct tree *tree;
	uint8_t (*of)[SHA256_SIZE]; /* one for each entry; zeros for one that is no file */
};

/* Leaves `digests` alone if it is filled already, so that several checks read the files once. */
bool file_digests_take(const struct tree *tree, unsigned threads, struct file_digests *digests,
		       struct error *err);
void file_digests_free(struct file_digests *digests);

/* Of a folder. Its files' digests stay in `digests`. */
bool digest_folder(const struct tree *tree, unsigned threads, struct file_digests *digests,
		   struct content_digest *digest_ret, struct error *err);
/* Of the folder that a view will become. `input` saves reading unchanged files again, if it is
 * filled. */
bool digest_view(const struct tree *view, const struct file_digests *input, unsigned threads,
		 struct content_digest *digest_ret, struct error *err);
/* Of an archive or a single file, from the hash that all its bytes have passed through. */
bool digest_stream(struct sha256 *tapped, struct content_digest *digest_ret, struct error *err);

#endif
