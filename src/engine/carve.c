#include "engine/carve.h"

#include "code/code.h"
#include "code/embedded.h"
#include "engine/open.h"
#include "store/payload.h"
#include "store/reader.h"

/* Steps *at to the next start of code, or to the file's end. */
static bool find_next(const struct reader *file, struct buf *chunk, uint64_t *at, struct error *err)
{
	for (;; *at += chunk->len - (CODE_HEAD_SIZE - 1)) {
		if (!buf_reset(chunk, min_size(file->size - *at, IO_CHUNK), err) ||
		    !reader_read(file, *at, buf_mut(chunk), err))
			return false;

		size_t found = embedded_find(buf_span(chunk));
		if (found < chunk->len || *at + chunk->len == file->size) {
			*at += found;
			return true;
		}
	}
}

static bool carve_file(struct tree *tree, struct entry carrier, const struct limits *limits,
		       struct buf *chunk, struct error *err)
{
	struct reader file;

	if (!reader_open(tree, &carrier, &file, err))
		return false;
	for (uint64_t at = 0, len; find_next(&file, chunk, &at, err); at += len) {
		struct entry code;

		if (at == file.size)
			return reader_close(&file, true, err);
		if (!buf_reset(chunk, min_size(file.size - at, EMBEDDED_HEAD_SIZE), err) ||
		    !reader_read(&file, at, buf_mut(chunk), err))
			break;
		len = embedded_length(buf_span(chunk), file.size - at);
		if (!limit_check(limits, LIMIT_MEMBERS, tree->entries.len, err) ||
		    !entry_slice(tree, &carrier, (struct range){ at, at + len }, &code, err) ||
		    !vec_push(&tree->entries, err, code))
			break;
	}
	return reader_close(&file, false, err);
}

bool carve_code(struct tree *tree, const struct limits *limits, struct error *err)
{
	struct buf chunk = { 0 };
	bool ok = true;

	for (size_t i = 0, count = tree->entries.len; ok && i < count; i++) {
		struct entry entry = tree->entries.at[i];

		if (entry.type != ENTRY_FILE || entry.unopened)
			continue;
		ok = tree_load(tree, &entry, CODE_HEAD_SIZE, &chunk, err) &&
		     (input_may_be_code(buf_span(&chunk)) ||
		      carve_file(tree, entry, limits, &chunk, err));
	}
	buf_free(&chunk);
	tree_sort(tree);
	return ok;
}

bool file_hides_code(const char *path, bool *hides_ret, struct error *err)
{
	struct reader file = { .name = path,
			       .fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK),
			       .owns_fd = true };
	struct payload payload;
	struct buf chunk = { 0 };
	struct stat st;
	uint64_t at = 0;

	if (file.fd < 0 || fstat(file.fd, &st) != 0)
		return reader_close(&file, fail_errno(err, "%s", path), err);
	file.size = (uint64_t)st.st_size;

	bool ok = payload_find(&file, &payload, err) &&
		  (payload.exists || find_next(&file, &chunk, &at, err));
	*hides_ret = at < file.size;
	buf_free(&chunk);
	return reader_close(&file, ok, err);
}
