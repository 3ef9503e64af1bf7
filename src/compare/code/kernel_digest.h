/* A hash of all that a kernel does, wherever it lies in its image. */
#ifndef COMPARE_CODE_KERNEL_DIGEST_H
#define COMPARE_CODE_KERNEL_DIGEST_H

#include "compare/code/address_map.h"

/* *digest_ret is 0 if some of the kernel is not understood. */
bool kernel_digest(const struct address_map *map, uint64_t descriptor, uint64_t *digest_ret,
		   struct error *err);

#endif
