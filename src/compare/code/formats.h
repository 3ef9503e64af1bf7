/* The rules for each format of code. */
#ifndef COMPARE_CODE_FORMATS_H
#define COMPARE_CODE_FORMATS_H

#include "code/constant.h"
#include "code/coverage.h"
#include "code/elf/elf.h"
#include "compare/text.h"

#define SPIRV_DECORATE 71

/* Two code files, which may differ in length if they are bundles. */
bool compare_code(struct checker *c, struct pair p);
bool compare_bundles(struct checker *c, struct pair p);

/* These take two of one length. */
bool compare_elf(struct checker *c, struct pair p);
bool compare_bitcode(struct checker *c, struct pair p);
bool compare_spirv(struct checker *c, struct pair p);
/* A decoded constant array. */
bool compare_constant(struct checker *c, struct pair p, enum constant_use use);
/* `p` is a table's whole place. Notes in `rehashes`, if given, how to turn back the hashes that
 * changed with it. */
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
bool check_elf_names(struct checker *c, const struct elf *old, struct pair file);
/* The symbol of a coverage record spells the hash of its function's name. */
void explain_coverage_symbols(struct pair strings, const struct rehashes *rehashes);

/* `landmarks_ret` starts zeroed, and needs landmarks_free either way. */
bool landmarks_find(const struct elf *elf, struct landmarks *landmarks_ret, struct error *err);
void landmarks_free(struct landmarks *landmarks);

#endif
