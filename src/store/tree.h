/* An input as a list of entries that can be read in any order and from several threads, whether
 * it is a folder, a tar, a zip or a single file. */
#ifndef STORE_TREE_H
#define STORE_TREE_H

#include "base/crypto.h"
#include "base/limit.h"
#include "base/ranges.h"
#include "store/io.h"
#include "store/packing.h"
#include "store/texts.h"

enum entry_type { ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINK, ENTRY_SPECIAL };

/* Where a file's bytes are. A spool is a nameless temporary file. */
enum holder {
	HELD_IN_FOLDER,
	HELD_IN_INPUT,
	HELD_IN_STREAM,       /* a spool of decompressed archives */
	HELD_IN_SPOOL,        /* a spool of extracted members */
	HELD_IN_STASH_FOLDER, /* these two only in the view of a staged result */
	HELD_IN_STASH_SPOOL,
};

struct entry {
	const char *path;   /* relative, with no "." or ".." */
	const char *source; /* a link's target, or a file's path on disk if that differs */
	/* In a sink_view: the input's entry with the same bytes, or NULL if the file is staged. */
	const struct entry *unchanged;
	const char *unopened; /* why a member that is an archive could not be read; else NULL */
	uint64_t size;
	uint64_t place;            /* an offset in its holder; in a folder, the inode */
	int64_t modified, changed; /* of its content and of its inode, in nanoseconds */
	uint32_t mode, owner, group, links;
	uint8_t type, holder;
	uint8_t unlistable; /* the errno of a folder that could not be listed */
	bool outside;       /* a container's member that lies beside the capture */
	bool is_blank;      /* in a sink_view: a staged file that is all zeros */
	bool implied;       /* a folder that the container has no member for */
};

/* A file or a folder. */
static inline bool entry_has_content(const struct entry *entry)
{
	return entry->type == ENTRY_FILE || entry->type == ENTRY_FOLDER;
}

enum tree_type { TREE_FOLDER, TREE_PACKED, TREE_FILE };

struct tree {
	const char *name; /* for messages */
	enum tree_type type;
	enum packing packing;
	int input_fd, stream_fd, spool_fd, stash_fd;
	struct stat input_stat;
	bool names_owners;         /* the container carries user names or time stamps */
	bool holds_code;           /* set only if no member has the rules' `wanted_name` */
	bool lists_top;            /* the container has a member for its own top, "./" */
	VEC(struct entry) entries; /* by path; every entry's folder is one too */
	struct sha256 input_hash;  /* if started, it is fed every byte of a one-file input */
	struct texts texts;
	struct arena text;
};

#define TREE_EMPTY \
	((struct tree){ .input_fd = -1, .stream_fd = -1, .spool_fd = -1, .stash_fd = -1 })

/* Opens `path`, or standard input for "-", without listing it. */
bool tree_open(struct tree *tree, const char *path, struct error *err);

struct listing_rules {
	const struct limits *limits;
	const char *spool_folder;
	/* An archive with no member of this name is searched for archives inside it. */
	const char *wanted_name;
	/* Whether a file that starts like this is code. */
	bool (*wants_content)(struct span head);
	/* The offset of the first code in `bytes`, or bytes.len. It needs to see the code's first
	 * PACKING_HEAD_SIZE bytes. */
	size_t (*find_code)(struct span bytes);
	bool skips_code; /* only captures are wanted, so what holds only code is not unpacked */
};

bool tree_list(struct tree *tree, const struct listing_rules *rules, struct error *err);
/* Makes `folder` the root, and adds its path to the texts. */
bool tree_reroot(struct tree *tree, struct span folder, struct error *err);
void tree_sort(struct tree *tree);
const struct entry *tree_find(const struct tree *tree, const char *path);
/* The entry `name` in `folder`, which may be "". */
const struct entry *tree_find_in(const struct tree *tree, const char *folder, const char *name);
/* Whether an entry in any folder has this name. */
bool tree_has_name(const struct tree *tree, const char *name);
/* Fails if the input file itself was written to since it was opened. */
bool tree_unchanged(const struct tree *tree, struct error *err);
void tree_close(struct tree *tree);

/* A part of a file that is not held in a folder, as an entry called NAME@OFFSET. */
bool entry_slice(struct tree *tree, const struct entry *file, struct range part,
		 struct entry *slice_ret, struct error *err);
struct entry entry_from_stat(const char *path, const struct stat *st);
/* Whether the file on disk is still the one that was listed. */
bool entry_matches(const struct entry *entry, const struct stat *st);

/* Fails unless `st` matches the entry. `name` is for the message. */
bool entry_check(const struct entry *entry, const struct stat *st, const char *name,
		 struct error *err);

/* The descriptor of a holder that is one file. */
int tree_holder_fd(const struct tree *tree, enum holder holder);
/* The two halves of tree_list. A file that is no archive becomes a TREE_FILE with one entry. */
bool folder_list(struct tree *tree, const struct limits *limits, struct error *err);
bool input_file_list(struct tree *tree, const struct listing_rules *rules, struct error *err);

#endif
