/* Where a result goes: a new folder, a container, a single file, or the input's own place.
 * Nothing shows there until the commit, and then all of it does. */
#ifndef STORE_SINK_H
#define STORE_SINK_H

#include "store/stash.h"

/* In place, files are replaced in this order, so that none names a file that is not there yet. */
enum stage { STAGE_CONTENT, STAGE_EVENTS, STAGE_MANIFESTS };

/* One entry of the result. */
struct item {
	const char *path;
	const struct entry *origin; /* gives its type, its content unless `fresh`, mode and owner */
	bool fresh;                 /* the content is `staged` */
	struct staged_file staged;  /* several items may have the same one */
	enum stage stage;
};

/* By path, so each folder comes before its contents. */
struct items {
	struct item *at;
	size_t len, cap;
};

struct sink {
	enum tree_type type;
	enum packing packing;
	bool in_place, to_stdout, dry;
	bool is_scratch, links_input; /* as in struct destination */
	const char *name, *base;      /* the path as given, and its last part */
	int parent_fd;
	uint64_t memory;       /* for the compressor */
	uint64_t stored_bytes; /* the size of a committed one-file result; 0 for a pipe */
	const struct tree *tree;
	struct sha256 output_hash; /* if started, it is fed every byte of a one-file result */
	struct workdir work;
	struct stash stash;
	struct arena text;
};

#define SINK_EMPTY ((struct sink){ .parent_fd = -1, .work = WORKDIR_EMPTY, .stash.spool_fd = -1 })

struct destination {
	const char *path;     /* "-" for standard output; NULL for in place */
	enum packing packing; /* PACKING_NONE leaves it to the name */
	bool like_input;      /* the input's own packing, whatever the name */
	/* A folder that never leaves this machine, and that a crash may lose. It is not synced. */
	bool is_scratch;
	bool links_input; /* the input is such a folder too, so they share the files that stay */
};

/* For a dry run that names no output. */
#define DESTINATION_NOWHERE ""

/* Refuses an output that exists or lies inside the input. Writes nothing. */
bool destination_check(const struct destination *to, const char *input, struct error *err);
/* The folder for spools: beside the output, or TMPDIR. `to` is NULL if there is no output. */
const char *destination_spool_folder(const struct destination *to, const char *input,
				     struct arena *arena, struct error *err);

/* Removes the work folder that a run left beside `output` when it was killed just after
 * publishing. A failure is no reason to stop, so none is reported. */
void destination_tidy(const char *output);

/* `tree` is listed already, and outlives the sink. */
bool sink_open(struct sink *sink, const struct destination *to, const struct tree *tree,
	       struct error *err);
/* The same for a dry run: it stages into a nameless spool in TMPDIR, and cannot commit. */
bool sink_open_dry(struct sink *sink, const struct destination *to, const struct tree *tree,
		   struct error *err);
/* Lists what a commit would publish. `view_ret` needs tree_close either way, before the commit. */
bool sink_view(const struct sink *sink, const struct items *items, struct tree *view_ret,
	       struct error *err);
/* `memory` is what the compressor may use. */
bool sink_commit(struct sink *sink, const struct items *items, unsigned threads, uint64_t memory,
		 struct error *err);
/* Removes whatever was not committed. */
void sink_close(struct sink *sink);

/* The name of the folder in which a container holds everything. */
struct span sink_top_folder(const struct sink *sink);

bool item_open(const struct sink *sink, const struct item *item, struct reader *reader_ret,
	       struct error *err);
uint64_t item_size(const struct item *item);
const struct item *items_find(const struct items *items, const char *path);
void items_sort(struct items *items);

/* For the files that implement sink_commit: */
bool commit_folder(struct sink *sink, const struct items *items, unsigned threads,
		   struct error *err);
bool commit_file(struct sink *sink, const struct items *items, unsigned threads, struct error *err);
bool commit_in_place(struct sink *sink, const struct items *items, unsigned threads,
		     struct error *err);
/* After a failure, what was written to `fd` is no valid archive. */
bool pack_archive(struct sink *sink, const struct items *items, int fd, unsigned threads,
		  struct error *err);
/* Refuses names that the sink's archive format cannot hold. */
bool pack_check_names(const struct sink *sink, const struct items *items, struct error *err);
/* Gives a new file the mode and owner of the one that it stands in for. */
bool adopt_attributes(int fd, const struct entry *origin);

#endif
