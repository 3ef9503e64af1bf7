/* The rules for each format of code. */
#ifndef COMPARE_CODE_FORMATS_H
#define COMPARE_CODE_FORMATS_H

#include "code/bundle/ccob.h"
#include "code/bundle/members.h"
#include "code/constant.h"
#include "code/coverage.h"
#include "code/elf/elf.h"
#include "compare/explain_text.h"

#define SPIRV_DECORATE 71

/* Two code files, which may differ in length if they are bundles. */
bool compare_code(struct checker *c, struct pair p);
bool compare_bundles(struct checker *c, struct pair p);

/* These take two of one length. */
bool compare_elf(struct checker *c, struct pair p);
bool compare_bitcode(struct checker *c, struct pair p);
bool compare_spirv(struct checker *c, struct pair p);
/* Two containers with the same table of members. *len_ret is where they end. */
bool compare_members(struct checker *c, struct pair p, members_parser *parse, size_t *len_ret);
/* Unpacked bundles count against the memory limit between these two calls. */
uint64_t payloads_begin(struct checker *c, uint64_t claimed);
void payloads_end(struct checker *c, uint64_t reserved);
/* Whether the runtime could load the bundle entry with this id on one of the GPUs. It could on any
 * if `gpus` is NULL. */
bool entry_fits(struct span id, const struct strings *gpus);

/* A decoded constant array. */
bool compare_constant(struct checker *c, struct pair p, enum constant_use use,
		      struct module_array array);
/* `p` covers one whole coverage table. Notes in `rehashes`, if given, the new and old hash of each
 * thing in it that changed. */
bool compare_name_table(struct checker *c, struct pair p, const struct name_table *old,
			struct rehashes *rehashes);

/* A string that only debuggers read, which may be masked whole as that kind. */
bool explain_debug_string(struct checker *c, struct pair p, enum kind kind);
/* flang names a string's symbol after its bytes, in hex. */
bool explain_hex_names(struct checker *c, struct pair strings);
/* A compiler's arguments, with NULs between them. */
void explain_command_line(struct checker *c, struct pair p, struct removal removal);

/* Checks that the new names agree with each other, and explains the hash tables. The names
 * themselves are left to be explained. */
bool check_elf_names(struct checker *c, const struct elf *old, struct pair file, bool is_trimmed);
/* The origin that it has, or would get from trimming. */
bool origin_of_elf(const struct elf *elf, struct origin *origin_ret, struct error *err);
/* The symbol of a coverage record spells the hash of its function's name. */
void explain_coverage_symbols(struct pair strings, const struct rehashes *rehashes);

/* `landmarks_ret` starts zeroed, and needs landmarks_free either way. Its `taken` stays empty
 * unless `wants_users` is set: only renamed words need it, and it reads each user's instructions.
 */
bool landmarks_find(const struct elf *elf, bool wants_users, struct landmarks *landmarks_ret,
		    struct error *err);
void landmarks_free(struct landmarks *landmarks);

#endif
