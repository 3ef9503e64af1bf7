/* MD5 of several messages at once. Each step of MD5 waits for the one before, so four messages in
 * one vector take little longer than one does. libcrypto has no such interface. */
#ifndef BASE_MD5_LANES_H
#define BASE_MD5_LANES_H

#include "base/span.h"

#define MD5_LANES 4
#define MD5_BLOCK 64
#define MD5_PADDING_MOST (MD5_BLOCK + 8)

struct md5_lanes {
	uint32_t state[4][MD5_LANES];
};

void md5_lanes_start(struct md5_lanes *md5, size_t lane);
/* Takes `len` bytes, which are whole blocks, for every lane. */
void md5_lanes_add(struct md5_lanes *md5, const uint8_t *const data[MD5_LANES], size_t len);
/* Writes what follows a message of `message_len` bytes, and returns its length. */
size_t md5_pad(uint64_t message_len, uint8_t padding_ret[MD5_PADDING_MOST]);
/* What md5_prefix gives, once the lane has taken its message and the padding. */
uint64_t md5_lanes_prefix(const struct md5_lanes *md5, size_t lane);

#endif
