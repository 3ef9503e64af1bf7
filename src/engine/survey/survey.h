/* All that is learned by reading a capture: what it consists of, and the findings in it, each with
 * the policy's decision and the edits that this calls for. */
#ifndef ENGINE_SURVEY_SURVEY_H
#define ENGINE_SURVEY_SURVEY_H

#include "base/edit.h"
#include "capture/manifest.h"
#include "engine/select/selection.h"
#include "engine/stand_in.h"
#include "engine/timeline.h"
#include "names/renaming.h"

/* Of a file that is read as code. Code is too large to hold, so a scrub stashes the edited file as
 * soon as it has been read. */
struct code_facts {
	const struct findings *found; /* NULL unless it is code; equal files share it */
	struct findings *owned;       /* the same, in the one file that frees it */
	bool changes, goes;
	bool is_first; /* of the equal files */
	/* If it changes and there is a stash: */
	struct staged_file staged;
	struct hash hash;
};

/* Of a buffer that may be a stand-in. */
struct buffer_measure {
	bool is_known;
	uint64_t data_bytes, pointers;
};

/* Of a blob. All but the first field is for --remove buffer. */
struct buffer_facts {
	struct buffer_measure measure;
	uint64_t pointers; /* that stay in a withheld input */
	bool needs_zeros;  /* records get a file of zeros and pointers in its place */
	bool is_blank;     /* it is a withheld input, and nothing but those already */
	bool loses_bytes;  /* a record gets such a file with some of its bytes in it */
	bool goes;         /* no record needs its bytes */
};

/* Of a reference that --keep-data exempts, in whole or in part. */
struct kept_buffer {
	size_t process;
	const struct reference *reference;
	struct stand_in stand_in;
	uint64_t bytes; /* that are exempt, and neither zeros nor pointers */
	bool is_done;   /* the file is its own stand-in */
};

/* By process, and then as the references are sorted. */
struct kept_buffers {
	struct kept_buffer *at;
	size_t len, cap;
};

/* Of any other file. Each pointer may be NULL. */
struct file_facts {
	struct findings *found;
	struct edits *edits;     /* of a log, by offset in the file */
	struct splices *splices; /* of a manifest */
	/* A reader went through it, a finding stands for it, or the summary names its class. A file
	 * that nothing accounts for is never called clean. */
	bool is_accounted_for;
	bool goes;        /* by a finding on the whole file */
	bool loses_times; /* a log or a list of regions, under --remove timing */
	bool is_foreign;  /* by its name or by its content */
};

/* Valid when zeroed. Its parts point to one another, so it does not move. */
struct survey {
	const struct job *job;
	const struct renaming *renaming; /* may be NULL */
	struct index index;
	struct selection selection;
	/* One of each for each of the tree's entries: */
	struct code_facts *code;
	struct buffer_facts *buffers;
	struct file_facts *files;
	struct kept_buffers kept_buffers;
	struct timeline *timelines; /* by process, under --remove timing */
	bool *is_signed;            /* by process: its signature holds for its files as they are */
	struct findings container;  /* in the text of a tar or zip itself */
	struct table folders;       /* build folders, if the rules want them */
	struct table unknown_keys;  /* in manifests */
	bool buffers_read;
};

struct survey_request {
	const struct job *job;
	struct renaming *renaming; /* may be NULL; the first survey settles its aliases */
	struct stash *stash;       /* for changed code; NULL to only look */
	/* If the capture is the view of a staged result: the survey of its input. A stored file
	 * that is the very same one, in the same role, is not searched a second time. */
	const struct survey *earlier;
};

/* `survey_ret` needs survey_free either way. */
bool survey_take(const struct capture *capture, const struct survey_request *request,
		 struct survey *survey_ret, struct error *err);
void survey_free(struct survey *survey);

/* What --keep-data exempts, less zeros and pointers. */
struct kept_bytes survey_kept_bytes(const struct survey *survey);
/* Whether a finding on the whole file or a choice leaves it out. */
bool survey_drops(const struct survey *survey, size_t file);
/* Whether the file's own bytes stay as the program's data, or as a blob of no known use. */
bool survey_is_buffer(const struct survey *survey, size_t file);

#endif
