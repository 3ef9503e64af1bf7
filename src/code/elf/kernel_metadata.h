/* The two lists in a metadata note: its kernels, and its printf formats. */
#ifndef CODE_ELF_KERNEL_METADATA_H
#define CODE_ELF_KERNEL_METADATA_H

#include "code/elf/elf.h"

struct metadata_entry {
	struct span bytes;
	struct span name, symbol; /* of a kernel; a format has its text as `name` */
	bool is_format;
	bool runs_unasked; /* the runtime runs it when it loads or unloads the image */
	bool is_enqueued;  /* other kernels may start it, through a handle that the runtime fills */
};

struct metadata_list {
	struct span head;     /* the bytes that hold its count */
	struct range entries; /* by number */
};

/* Valid when zeroed, and reused from one note to the next. All is in the document's order. */
struct kernel_metadata {
	VEC(struct metadata_list) lists;
	VEC(struct metadata_entry) entries;
	size_t len; /* of the document, without any zeros behind it */
};

/* Fails with ST_CORRUPT. */
bool kernel_metadata_parse(struct span document, struct kernel_metadata *metadata,
			   struct error *err);
void kernel_metadata_free(struct kernel_metadata *metadata);

/* HIP's buffered printf knows a format by 64 bits of its MD5, which stand in the format's entry and
 * in the instructions. False for OpenCL's formats, which have small numbers instead. */
bool format_hash(const struct metadata_entry *format, uint64_t *hash_ret);

#endif
