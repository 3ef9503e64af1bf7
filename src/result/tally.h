/* The numbers of a result. Valid when zeroed. */
#ifndef RESULT_TALLY_H
#define RESULT_TALLY_H

#include "findings/finding.h"

/* Every byte of an input belongs to one class. Compressed code counts as unpacked. */
enum byte_class {
	CLASS_CODE,      /* GPU code, less its names and its debug info */
	CLASS_DEBUG,     /* debug info in that code */
	CLASS_NAMES,     /* of kernels and symbols, in code and in records */
	CLASS_ARGUMENTS, /* of kernels */
	CLASS_RECORDS,   /* less their names and arguments */
	CLASS_UPLOADS,   /* a buffer of several uses counts for the first of these three */
	CLASS_SNAPSHOTS,
	CLASS_DOWNLOADS,
	CLASS_UNNAMED, /* blobs that are not code, and that no record names */
	CLASS_ZEROS,   /* in the place of withheld buffers, and of what was removed from code */
	CLASS_REGIONS,
	CLASS_MANIFESTS,
	CLASS_OTHER,     /* notices, signatures, foreign files and leftovers */
	CLASS_HOST,      /* host code, and a package's other members: never read */
	CLASS_CONTAINER, /* an archive's own text: folder names, owners, comments */
	CLASS_COUNT,
};

/* What a capture consists of. The counts are of files, and 0 for parts of files. */
struct contents {
	struct amount classes[CLASS_COUNT];
	uint64_t stored_bytes; /* of the archive, or of all files in the folder; 0 if not known */
};

/* Splits a code file into its classes. */
void contents_add_code(struct contents *contents, const struct findings *code, uint64_t file_size);
/* The same for an events.bin. */
void contents_add_log(struct contents *contents, uint64_t size, uint64_t name_bytes,
		      uint64_t argument_bytes);

/* What was done with the buffers that stay. */
enum buffer_search {
	BUFFERS_NOT_READ,
	BUFFERS_SEARCHED,
	/* --buffers=scan knew no identifier or build folder, and there is no pattern. */
	BUFFERS_SEARCHED_FOR_CODE_ONLY,
};

/* The numbers of --remove buffer that the sums of its choices do not give. In `check`, they say
 * what a scrub would do. */
struct withholding {
	struct amount downloads; /* files that replay does not compare with any more */
	struct amount small;     /* inputs that --keep-buffers-below keeps */
	uint64_t pointers;       /* words that stay among the zeros */
};

/* The same for --process, --until and --only-events. */
struct cutting {
	uint64_t processes;
	bool ends_before_until; /* every log does */
	uint64_t records;       /* that go from the processes that stay */
	struct amount files;    /* of those processes, or named by those records alone */
};

/* What --keep-data exempts. Zeros and pointers do not count. */
struct kept_bytes {
	struct amount buffers;
	uint64_t arguments;
};

static inline uint64_t kept_total(struct kept_bytes kept)
{
	return kept.buffers.bytes + kept.arguments;
}

struct sum {
	uint64_t count, files, bytes;
};

struct tally {
	struct sum findings[KIND_COUNT][ACTION_COUNT];
	struct amount choices[CHOICE_COUNT];
	struct contents before;
	struct contents after; /* only for a scrub or dry run that passes */

	/* These describe the input, less what the policy cuts away. */
	uint64_t records, code_files, images, missing_files;
	uint64_t merged;       /* files that became equal to another */
	uint64_t debug_names;  /* that stay in bitcode and SPIR-V */
	uint64_t other_images; /* that stay, for GPUs that the process did not have */
	enum buffer_search buffer_search;

	struct withholding withheld;
	bool loses_buffers, loses_values; /* the policy removes the kind `buffer`, and `argument` */
	struct kept_bytes kept;           /* of the result if there is one */
	/* What stays under --remove unused: files, or images, and the bytes in doubt. */
	struct amount doubts[DOUBT_COUNT];
	bool trusts_an_index; /* as in struct findings */
	struct cutting cut;
	uint64_t renamed_names, renamed_identifiers;
	uint64_t renamed_kernels, kernels_to_choose_from; /* distinct names, under --rename */
};

#endif
