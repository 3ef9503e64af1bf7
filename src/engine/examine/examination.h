/* The findings in a capture, each with the policy's decision on it, and the edits that those call
 * for. Code is too large to hold, so it goes on to be edited and staged file by file. */
#ifndef ENGINE_EXAMINE_EXAMINATION_H
#define ENGINE_EXAMINE_EXAMINATION_H

#include "base/edit.h"
#include "capture/manifest.h"
#include "engine/select/selection.h"
#include "names/renaming.h"

/* What vouches for a file's bytes. A file that is left with none is never called clean. */
enum coverage {
	COVERAGE_NONE,
	COVERAGE_READ,        /* a reader that knows its format went through it */
	COVERAGE_NAMED_CLASS, /* it stays as a buffer or the like, and the summary says so */
	COVERAGE_FINDING,     /* a finding or a choice stands for the whole file */
};

/* Equal files share one. */
struct examined_code {
	const struct findings *found; /* NULL unless the file is code */
	bool changes, goes;
	bool is_first; /* of the files that share it */
	/* If it changes and there is a stash: */
	struct staged_file staged;
	struct hash hash;
};

struct examined_file {
	struct examined_code code;
	struct findings *owned_code; /* code.found, in the one file that frees it */
	struct findings *found;      /* all others; may be NULL */
	struct edits *edits;         /* of a log, by offset in the file; may be NULL */
	struct splices *splices;     /* of a manifest; may be NULL */
	uint64_t pointers;           /* in a withheld input */
	uint8_t coverage;
	bool goes;        /* by a finding or a choice on the whole file */
	bool needs_zeros; /* records get a file of zeros and pointers in its place */
	bool is_blank;    /* a withheld input that is nothing but those already */
	bool is_foreign;  /* by its name or by its content */
};

struct examination {
	const struct job *job;
	const struct index *index;
	const struct selection *selection;
	struct renaming *renaming;   /* may be NULL */
	struct examined_file *files; /* one for each of the tree's entries */
	struct findings container;   /* in the text of a tar or zip itself */
	struct strings folders;      /* build folders, if the rules want them */
	struct strings unknown_keys; /* in manifests */
	bool buffers_read, has_stale_signature;
	struct arena text;
};

struct examination_request {
	const struct job *job;
	const struct selection *selection;
	struct renaming *renaming;
	struct stash *stash; /* for changed code; NULL to only look */
	/* If the capture is the view of a staged result: the examination of its input. A stored
	 * file that is the very same one, in the same role, is not searched a second time. */
	const struct examination *earlier;
};

/* `examination_ret` needs examination_free either way. */
bool examine(const struct examination_request *request, struct examination *examination_ret,
	     struct error *err);
void examination_free(struct examination *examination);

static inline int edit_order(const void *a, const void *b)
{
	return order_of(((const struct edit *)a)->offset, ((const struct edit *)b)->offset);
}

/* Whether the file's own bytes stay as the program's data, or as a blob of no known use. */
bool examined_is_buffer(const struct examination *examination, size_t file);

#endif
