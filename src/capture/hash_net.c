#include "capture/hash_net.h"

/* The search reads only every eighth offset. Wherever a hash lies, one of those reads falls wholly
 * inside it, so the filter holds each hash's 8-byte words at offsets 0 to 7. */
#define WORD 8
#define BITS_PER_WORD 32

static size_t slot_of(const struct hash_net *net, const uint8_t *word)
{
	return le64(word) * 0x9e3779b97f4a7c15u >> net->shift;
}

/* A made-up name such as 00...01 would be found in every small number. */
static bool is_distinctive(const uint8_t *hash)
{
	size_t zeros = 0;

	for (size_t i = 0; i < HASH_SIZE; i++)
		zeros += !hash[i];
	return zeros < 6;
}

bool hash_net_build(struct hash_net *net, const struct process *process, struct error *err)
{
	size_t files = process->stores[STORE_BLOBS].len + process->stores[STORE_CODE_OBJECTS].len;
	unsigned bits = 17;

	while (((size_t)1 << bits) < files * WORD * BITS_PER_WORD)
		bits++;
	*net = (struct hash_net){ .process = process,
				  .filter = alloc_array((size_t)1 << (bits - 3), 1, err),
				  .shift = 64 - bits };
	for (size_t store = 0; net->filter && store < STORE_COUNT; store++) {
		vec_each(stored, &process->stores[store]) {
			uint8_t bytes[HASH_SIZE];

			hash_put(bytes, stored->hash);
			for (size_t i = 0; i < WORD && is_distinctive(bytes); i++)
				net->filter[slot_of(net, bytes + i) / 8] |=
					(uint8_t)(1 << slot_of(net, bytes + i) % 8);
		}
	}
	return net->filter != NULL;
}

static bool in_filter(const struct hash_net *net, const uint8_t *word)
{
	size_t slot = slot_of(net, word);

	return net->filter[slot / 8] >> slot % 8 & 1;
}

static bool names_a_file(const struct hash_net *net, const uint8_t *bytes)
{
	return in_filter(net, bytes) && is_distinctive(bytes) &&
	       (process_find(net->process, STORE_BLOBS, hash_at(bytes)) != SIZE_MAX ||
		process_find(net->process, STORE_CODE_OBJECTS, hash_at(bytes)) != SIZE_MAX);
}

size_t hash_net_find(const struct hash_net *net, struct span bytes, size_t from)
{
	const struct hash_net local = *net;

	for (size_t start = from; start + HASH_SIZE <= bytes.len; start += WORD) {
		if (__builtin_expect(!in_filter(&local, bytes.data + start + WORD - 1), true))
			continue;
		for (size_t at = start; at < start + WORD && at + HASH_SIZE <= bytes.len; at++)
			if (names_a_file(net, bytes.data + at))
				return at;
	}
	return bytes.len;
}

size_t hash_net_next_stray(const struct hash_net *net, const struct record *record, size_t from)
{
	from = max_size(from, RECORD_HEADER_SIZE);
	vec_each(field, &record->fields) {
		if ((!field_is_hash(field) && field->type != FIELD_NAME) ||
		    field->at + field->len <= from)
			continue;

		size_t at = hash_net_find(net, span_cut(record->bytes, 0, field->at), from);
		if (at < field->at)
			return at;
		from = field->at + field->len;
	}
	return hash_net_find(net, record->bytes, from);
}

void hash_net_free(struct hash_net *net)
{
	free(net->filter);
	net->filter = NULL;
}
