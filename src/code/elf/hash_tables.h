/* The tables by which a loader finds a dynamic symbol from its name. */
#ifndef CODE_ELF_HASH_TABLES_H
#define CODE_ELF_HASH_TABLES_H

#include "base/edit.h"
#include "code/elf/elf.h"

/* Appends the edits that make .hash and .gnu.hash lead to the names which `edits`, from its `first`
 * on, gives the symbols of `image`. No symbol moves. Fails with ST_CORRUPT on a damaged table. */
bool elf_hash_tables_follow(struct span image, const struct limits *limits, struct edits *edits,
			    size_t first, struct error *err);
/* The same for the symbols as they are, so that the tables keep no trace of any that went. */
bool elf_hash_tables_rebuild(const struct elf *elf, struct edits *edits, struct error *err);

#endif
