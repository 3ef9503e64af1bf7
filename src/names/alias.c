#include "names/alias.h"

#include "base/crypto.h"
#include "base/text.h"

#define FILLER 'x'

/* These have no vowels, and so spell no words. */
#define LOWER "bcdfghjkmnqrtvwz"
#define UPPER "BCDFGHJKLMNQRTVW"
#define DIGITS "23456789"
#define ANY_FIRST "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static const char *const shapely[ALIAS_STEM] = {
	LOWER, DIGITS, UPPER, LOWER UPPER DIGITS, LOWER UPPER DIGITS, LOWER UPPER,
};

/* The replayer packs a kernel's arguments differently if its name holds "Sp3" or "sp3". In a
 * mangled name, the length of the next identifier can supply the 3. */
static size_t sp3_length_at(struct span identifier, size_t at)
{
	struct span rest = span_from(identifier, at);

	if (rest.len < 2 || !is_one_of(rest.data[0], "Ss") || rest.data[1] != 'p')
		return 0;
	if (rest.len == 2)
		return 2;
	return rest.data[2] == '3' ? 3 : 0;
}

static size_t fixed_length_at(struct span identifier, size_t at)
{
	if (!at && span_starts(identifier, TENSILE_PREFIX))
		return strlen(TENSILE_PREFIX);
	return sp3_length_at(identifier, at);
}

bool alias_is_possible(struct span identifier)
{
	size_t at = 0;

	while (fixed_length_at(identifier, at))
		at += fixed_length_at(identifier, at);
	return at < identifier.len;
}

bool alias_suits(struct span identifier, struct span alias)
{
	for (size_t at = 0; at < identifier.len; at++)
		if (sp3_length_at(identifier, at) != sp3_length_at(alias, at) ||
		    (sp3_length_at(alias, at) && alias.data[at] != identifier.data[at]))
			return false;
	return !span_equal(identifier, alias) && !span_starts(alias, "_Z");
}

/* The key comes first and the digest is never shown whole, so it cannot be extended. */
static bool keyed_digest(const uint8_t key[MAP_KEY_SIZE], struct span identifier, uint32_t attempt,
			 uint8_t digest_ret[SHA256_SIZE], struct error *err)
{
	uint8_t head[MAP_KEY_SIZE + sizeof attempt];
	struct sha256 hash = { 0 };

	memcpy(head, key, MAP_KEY_SIZE);
	put_le(head + MAP_KEY_SIZE, sizeof attempt, attempt);

	bool ok = sha256_start(&hash, err) && sha256_add(&hash, SPAN_OF_OBJECT(head), err) &&
		  sha256_add(&hash, identifier, err) && sha256_finish(&hash, digest_ret, err);
	sha256_free(&hash);
	return ok;
}

static const char *alphabet_at(size_t at, size_t drawn, uint32_t attempt)
{
	if (attempt < ALIAS_SHAPELY_ATTEMPTS)
		return shapely[drawn];
	return at ? ANY_FIRST "0123456789" : ANY_FIRST;
}

bool alias_candidate(const uint8_t key[MAP_KEY_SIZE], struct span identifier, struct span ending,
		     uint32_t attempt, uint8_t *alias_ret, struct error *err)
{
	size_t own = identifier.len - ending.len, drawn = 0;
	uint8_t digest[SHA256_SIZE];

	if (!keyed_digest(key, identifier, attempt, digest, err))
		return false;
	for (size_t at = 0; at < own;) {
		size_t fixed = fixed_length_at(identifier, at);

		if (fixed) {
			memcpy(alias_ret + at, identifier.data + at, fixed);
			at += fixed;
		} else if (drawn < ALIAS_STEM) {
			const char *alphabet = alphabet_at(at, drawn, attempt);

			alias_ret[at++] = alphabet[le16(digest + 2 * drawn++) % strlen(alphabet)];
		} else {
			alias_ret[at++] = FILLER;
		}
	}
	if (ending.len)
		memcpy(alias_ret + own, ending.data, ending.len);
	return true;
}
