/* Says what each entry of a tree is to a capture. */
#ifndef CAPTURE_LAYOUT_H
#define CAPTURE_LAYOUT_H

#include "base/table.h"
#include "capture/hash.h"
#include "store/tree.h"

#define EVENTS_NAME "events.bin"
#define MANIFEST_NAME "manifest.json"
#define MARKER_NAME "active"
#define NOTE_NAME "hrrscrub.txt"
#define SIGNED_LIST_NAME "hrr.manifest"
#define SIGNATURE_NAME "hrr.sig"

enum role {
	ROLE_FOREIGN,
	ROLE_LEFTOVER,
	ROLE_FOLDER, /* a process, a folder above one, a store or regions/ */
	ROLE_SHARD,  /* blobs/<2 hex digits> */
	ROLE_EVENTS,
	ROLE_MANIFEST,
	ROLE_STORED,
	ROLE_REGIONS,
	ROLE_NOTICE,
	ROLE_NOTE, /* it has the name of one; see note.h */
	ROLE_SIGNING,
	/* The rest are for inputs that are no captures. */
	ROLE_CODE_FILE, /* the input itself, or a package's member; it may be a host library */
	ROLE_NOT_READ,  /* any other member of a package, folders too: only counted */
	ROLE_UNOPENED,  /* a package's member that may hold code, with `unopened` set */
};

/* Separate namespaces: one hash can name a file in each. */
enum store { STORE_BLOBS, STORE_CODE_OBJECTS, STORE_COUNT };

struct stored {
	struct hash hash;
	size_t entry;
};

struct process {
	const char *folder; /* "" for the root */
	uint64_t pid;       /* from a current pid-N folder's name; else UINT64_MAX */
	const struct entry *events, *manifest, *marker; /* each may be NULL */
	VEC(struct stored) stores[STORE_COUNT];         /* by hash */
	/* The hashes of blobs that are known to hold data and no pointer, so that nothing need read
	 * them to find out. May be NULL. */
	const struct table *plain_blobs;
};

#define NO_PROCESS UINT32_MAX

struct place {
	uint32_t process;
	uint8_t role, store;
	/* It is part of the capture, but the last name in its path is text that somebody chose. */
	bool chosen_name;
};

enum form {
	FORM_CAPTURE,
	FORM_CODE_FILE,
	FORM_PACKAGE, /* an archive with code and no capture, such as a wheel; never scrubbed */
};

struct capture {
	enum form form;
	struct tree tree;
	struct place *places; /* one for each of the tree's entries */
	/* Sorted by folder: every pid-N, and any other folder with an events.bin. */
	VEC(struct process) processes;
};

#define CAPTURE_EMPTY ((struct capture){ .tree = TREE_EMPTY })

/* Whether the folder seems to be a capture, without listing all that is below it. A capture that
 * has lost its events.bin counts. */
bool layout_looks_like_capture(int dir, const char *path, bool *verdict_ret, struct error *err);
/* Finds the capture inside a container's wrapping folders, and makes it the root. */
bool layout_find_root(struct tree *tree, struct error *err);
/* Gives each entry of capture->tree its place. May be called again after a new listing. */
bool layout_read(struct capture *capture, struct error *err);
/* Classifies a container that holds no capture. Fails if `is_code` accepts no member's start. */
bool layout_read_package(struct capture *capture, bool (*is_code)(struct span head),
			 struct error *err);
void capture_close(struct capture *capture);

bool is_process_name(struct span name);
/* The index of the tree entry, or SIZE_MAX. */
size_t process_find(const struct process *process, enum store store, struct hash hash);
struct hash stored_hash(const struct entry *entry);
bool process_has_plain_blob(const struct process *process, const struct entry *blob);
char *stored_path(struct arena *arena, const struct process *process, enum store store,
		  struct hash hash, struct error *err);

#endif
