/* The numbers of a result. Valid when zeroed. */
#ifndef RESULT_TALLY_H
#define RESULT_TALLY_H

#include "findings/finding.h"
#include "result/version_range.h"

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
	CLASS_ZEROS,   /* withheld buffers, and long runs of them in code */
	CLASS_REGIONS,
	CLASS_MANIFESTS,
	CLASS_OTHER,     /* notes, signatures, foreign files and leftovers */
	CLASS_HOST,      /* host code, and a package's other members: never read */
	CLASS_CONTAINER, /* an archive's own text: folder names, owners, comments */
	CLASS_COUNT,
};

/* What a whole capture consists of, counted from its own bytes. So `check` of a result gets what
 * the scrub that made it did. Every report takes these figures from here. */
struct contents {
	struct amount classes[CLASS_COUNT]; /* the counts are of files, and 0 for parts of files */
	uint64_t processes, records;
	struct version_range versions;
	uint64_t code_files, unread_code_files; /* the policy leaves those out unread */
	uint64_t images, debug_names;           /* the latter stay in bitcode and SPIR-V */
	uint64_t other_images;                  /* for GPUs that the process did not have */
	uint64_t variable_bytes; /* of the initial values in ELF images, less zeros */
	uint64_t other_formats;  /* the images that are not ELF */

	/* These are measured where its note says that the rest has been withheld. Zeros and
	 * pointers are no data. */
	bool knows_data, knows_values, lacks_times;
	bool has_aliases;              /* by that note's word */
	uint64_t data_bytes, pointers; /* in its buffers */
	uint64_t value_bytes;          /* in arguments and elsewhere in records */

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
	uint64_t code_files, images, missing_files;
	uint64_t merged; /* files that became equal to another */
	enum buffer_search buffer_search;

	struct withholding withheld;
	struct kept_bytes kept; /* of the result if there is one */
	/* What stays under --remove unused: files, or images, and the bytes in doubt. */
	struct amount doubts[DOUBT_COUNT];
	bool trusts_an_index; /* as in struct findings */
	struct cutting cut;
	uint64_t renamed_names, renamed_identifiers;
	uint64_t renamed_kernels, kernels_to_choose_from; /* distinct names, under --rename */
};

#endif
