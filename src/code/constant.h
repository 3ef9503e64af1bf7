/* Strings as bitcode and SPIR-V hold them, once decoded to bytes. */
#ifndef CODE_CONSTANT_H
#define CODE_CONSTANT_H

#include "code/inspect_region.h"

/* Whether it is the compiler's own arguments with NULs between them, as -fembed-bitcode and
 * HIP's SPIR-V target store them. */
bool constant_is_command_line(struct span bytes);
/* A constant byte array: text, a command line, a coverage table or another code file. */
bool constant_inspect(struct inspection *ins, struct span bytes, uint64_t offset);
/* Records that an edited string could not be written back in its encoding. */
bool constant_not_rewritable(struct inspection *ins, uint64_t offset, uint64_t size);

/* A string that only debuggers read. It is masked whole; a checksum stays hex digits. */
bool debug_string_inspect(struct inspection *ins, struct span text, uint64_t offset,
			  enum kind kind);
bool debug_string_is_masked(struct span text);

/* The names of variables, functions and types are one finding per image. LLVM merges debug
 * nodes that are equal, so each name gets a mask of its own, such as "xxxx.1f". */
struct debug_names {
	size_t next;
	bool reported, edit;
};

bool debug_name_inspect(struct inspection *ins, struct debug_names *names, struct span text,
			uint64_t offset);
bool debug_name_is_masked(struct span text);

#endif
