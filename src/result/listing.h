/* What remains in a capture, each thing once with the processes that have it. It owns all its
 * text, which is valid UTF-8, free of control characters, and of any length. */
#ifndef RESULT_LISTING_H
#define RESULT_LISTING_H

#include "findings/finding.h"
#include "result/event_listing.h"

enum view {
	VIEW_IMAGES = 1 << 0,
	VIEW_KERNELS = 1 << 1,
	VIEW_STRINGS = 1 << 2,
	VIEW_BUFFERS = 1 << 3,
	VIEW_PROCESSES = 1 << 4,
	VIEW_EVENTS = 1 << 5,
	VIEW_ADDRESS = 1 << 6,
	VIEW_DATA = 1 << 7, /* only on the page */
};

#define VIEWS_OF_PAGE (VIEW_KERNELS | VIEW_STRINGS | VIEW_BUFFERS | VIEW_PROCESSES | VIEW_DATA)

/* A set of processes. Equal sets are one object. */
struct ranks {
	VEC(uint32_t) processes; /* indexes into the listing's, rising */
	const char *text;        /* "all 8", "700-703,705", or "-" for none */
	size_t number;           /* in the listing's `rank_sets` */
};

struct listed_process {
	const char *name;        /* its folder, or "." for the root */
	uint64_t pid;            /* UINT64_MAX if it is not known */
	const char *end;         /* "finished", "crashed" or "killed" */
	bool has_log;            /* and --process does not leave it out */
	unsigned events_version; /* 0 for an empty log */
	uint64_t records;
	uint64_t last_event;     /* its sequence number, if there are records */
	const char *last_kernel; /* demangled; NULL if none ran, or if names are hidden */
	uint64_t last_launch;    /* that kernel's sequence number */
};

struct listed_kernel {
	const char *name, *mangled;
	const char *scope; /* its namespace; "" for none */
	uint64_t launches, graph_nodes;
	const struct ranks *ranks;
	const struct ranks *launched_by; /* NULL unless it is launched */
};

enum text_source {
	TEXT_IN_CODE = 1 << 0,
	TEXT_IN_RECORDS = 1 << 1,
	TEXT_IN_FILES = 1 << 2, /* manifests and notices */
};

struct listed_string {
	const char *text;
	unsigned sources;
	bool is_of_format; /* a format defines it, or derives it from another string of the list */
	const struct ranks *ranks;
};

enum data_place {
	DATA_IN_BUFFERS,
	DATA_IN_ARGUMENTS,
	DATA_IN_VARIABLES,
	DATA_IN_OTHER_FILES,
	DATA_PLACE_COUNT
};

/* Lines such as "router at 32: 3 1 4 1", less those that would be all zeros. */
struct listed_data {
	VEC(struct listed_string) lines;
	bool is_cut; /* there was too much to list */
};

enum direction {
	DIRECTION_UPLOAD,
	DIRECTION_SNAPSHOT,
	DIRECTION_DOWNLOAD,
	DIRECTION_UNKNOWN, /* a record of unknown layout names it */
	DIRECTION_NONE,    /* no record names it */
	DIRECTION_COUNT,
};

enum look { LOOK_TEXT, LOOK_SMALL_INTEGERS, LOOK_OTHER, LOOK_ZEROS, LOOK_COUNT };

/* A buffer that is used in several directions is listed under each. */
struct listed_buffer {
	const char *hash;
	enum direction direction;
	enum look look;
	uint64_t size;
	struct ranges events; /* that name it so, in any of its ranks; each range is one, rising */
	const char *preview;  /* only under --show-values; NULL for zeros */
	const struct ranks *ranks;
};

struct listed_image {
	struct image image;
	const char *hash; /* the name of its file, without folders and suffix */
	kind_set holds;
	const struct ranks *ranks; /* that have this file */
	size_t loaded_by;          /* how many processes have this very build, in any file */
	bool other_build;          /* another process has the same kernels built differently */
	struct strings matches;    /* every private file that fits best */
	size_t builds;             /* how many different images in `matches` fit */
	const char *matched_by;
};

/* An image in one file of one process. */
struct image_copy {
	const char *process; /* may be NULL */
	const char *file;
	size_t image;
};

/* Valid when zeroed. */
struct listing {
	unsigned views;
	VEC(struct listed_process) processes; /* in every view */
	VEC(struct listed_kernel) kernels;    /* launched ones first, then by scope and name */
	VEC(struct listed_string) strings;    /* in the order in which they first occur */
	VEC(struct listed_buffer) buffers;    /* by direction, then the largest first */
	struct listed_data data[DATA_PLACE_COUNT];
	VEC(struct listed_image) images;
	VEC(struct image_copy) copies; /* by file */
	struct event_source *events;   /* for the last two views */
	bool renumbers;                /* its events have new numbers */
	uint64_t address;
	VEC(struct listed_allocation) allocations; /* by process and event */
	size_t processes_with_code;
	uint64_t unreadable; /* distinct code files, and logs, that did not parse to the end */

	bool searched, excepted; /* --match and --except were given */
	uint64_t hidden_images, hidden_kernels, hidden_strings;

	VEC(struct ranks *) rank_sets;
	struct table rank_table;
	VEC(struct arena) more_text; /* one for each thread, and the census's strings */
	struct arena text;
};

static inline bool kernel_is_launched(const struct listed_kernel *kernel)
{
	return kernel->launches || kernel->graph_nodes;
}

const char *direction_name(enum direction direction);
const char *look_name(enum look look);
/* "code", "code,records" and so on. */
const char *text_sources_name(unsigned sources);
void listing_free(struct listing *listing);

#endif
