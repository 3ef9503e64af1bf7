/* The dispatcher: tells code formats apart by content and hands each to its reader. Containers
 * hand their members back to it. */
#ifndef CODE_CODE_H
#define CODE_CODE_H

#include "code/inspection.h"

enum code_format {
	CODE_UNKNOWN,
	CODE_ELF,
	CODE_BUNDLES, /* plain or compressed, one or several */
	CODE_BITCODE,
	CODE_SPIRV,
	CODE_STATIC_ARCHIVE,
	CODE_OFFLOAD_BINARY,
};

/* How much of a file the functions that take a `head` want to see. */
#define CODE_HEAD_SIZE 64

enum code_format code_format_of(struct span head);
/* Stricter than a magic number: whether a file that no record names deserves reading as code. */
bool code_is_likely(struct span head);
/* Whether it is an ELF file for a CPU. */
bool code_is_host_program(struct span head);

/* Inspects a whole file, whose length changes if it ends in a compressed bundle. */
bool code_inspect_file(struct inspection *ins, struct buf *file);
/* Inspects only the GPU code inside a host program or library. */
bool code_inspect_host_program(struct inspection *ins, struct span file);
/* For containers: inspects a member, which keeps its length. What does not parse is reported as
 * `unreadable`. `entry` may be NULL. */
bool code_inspect_member(struct inspection *ins, struct span bytes, const char *container,
			 const char *entry);

#endif
