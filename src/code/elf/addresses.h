/* The places in an ELF file's data whose addresses its program takes. */
#ifndef CODE_ELF_ADDRESSES_H
#define CODE_ELF_ADDRESSES_H

#include "code/elf/elf.h"

struct elf_address {
	size_t at;     /* in the file */
	size_t user;   /* the offset of the instruction that computes it, or 0 */
	bool is_label; /* a symbol marks it, which does not say that anything uses it */
	size_t peeled; /* as in struct bounds */
};

struct elf_addresses {
	struct elf_address *at;
	size_t len, cap;
};

/* From labels, relocations and instructions, in the order of `at` and then of `peeled`.
 * `addresses_ret` starts zeroed, and needs freeing even after a failure. */
bool elf_find_addresses(const struct elf *elf, struct elf_addresses *addresses_ret,
			struct error *err);
/* How many of the characters before `at`, in a data section, the instructions around `user` move to
 * registers. See `peeled` in struct bounds. */
size_t elf_count_peeled(struct span file, const struct elf_section *section, size_t at,
			size_t user);
/* The index of the first one past `at`, or addresses->len. */
size_t elf_address_after(const struct elf_addresses *addresses, size_t at);

#endif
