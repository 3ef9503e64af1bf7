/* Finds the hashes of a process's files at any offset of any bytes. It is a safety net for
 * references that the call table does not know: sixteen bytes do not match by chance. */
#ifndef CAPTURE_HASH_NET_H
#define CAPTURE_HASH_NET_H

#include "capture/record.h"

/* Valid when zeroed. */
struct hash_net {
	const struct process *process;
	uint8_t *filter;
	unsigned shift;
};

bool hash_net_build(struct hash_net *net, const struct process *process, struct error *err);
/* The offset of the next hash from `from` on, or bytes.len. */
size_t hash_net_find(const struct hash_net *net, struct span bytes, size_t from);
/* The same in a parsed record, but for its header and the fields that hold a hash or a name. */
size_t hash_net_next_stray(const struct hash_net *net, const struct record *record, size_t from);
/* Where to start in the part of a log's tail that begins `offset` bytes into it. The header is left
 * out there too, since another length could make a record of the tail. */
static inline size_t hash_net_tail_start(uint64_t offset)
{
	return RECORD_HEADER_SIZE - min_size(offset, RECORD_HEADER_SIZE);
}

void hash_net_free(struct hash_net *net);

#endif
