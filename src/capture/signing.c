#include "capture/signing.h"

#include "base/activity.h"
#include "base/text.h"
#include "capture/layout.h"

#define KEY_FILE_MOST 256
#define DIGITS (2 * SHA256_SIZE)

_Static_assert(SEED_SIZE == PUBLIC_KEY_SIZE, "both kinds of key file have one form");

static bool load_key(const char *path, uint8_t key_ret[SEED_SIZE], struct error *err)
{
	struct buf text = { 0 };
	bool ok = io_load(path, KEY_FILE_MOST, &text, err) &&
		  (text_normalize(&text, err) || fail_in(err, "%s", path));

	while (ok && text.len && is_one_of(text.data[text.len - 1], "\r\n"))
		text.len--;
	if (ok && (text.len != 2 * SEED_SIZE || !hex_decode(buf_span(&text), key_ret)))
		ok = fail(err, ST_REFUSED, "%s: an HRR key is 64 hex digits", path);
	if (text.data)
		explicit_bzero(text.data, text.cap);
	buf_free(&text);
	return ok;
}

bool signing_key_load(const char *path, struct signing_key *key_ret, struct error *err)
{
	struct stat st;

	if (stat(path, &st) != 0)
		return fail_errno(err, "%s", path);
	if (st.st_mode & 077)
		return fail(err, ST_REFUSED,
			    "%s: others have access to this private key; chmod 600 it", path);
	return load_key(path, key_ret->seed, err) &&
	       ed25519_public_key(key_ret->seed, key_ret->public_half.bytes, err);
}

bool trusted_key_load(const char *path, struct trusted_key *key_ret, struct error *err)
{
	return load_key(path, key_ret->bytes, err);
}

const char *signed_path(const char *folder, const char *path, enum entry_type type)
{
	if (type == ENTRY_FOLDER || !path_within(path, span_of(folder)))
		return NULL;
	path += strlen(folder) + (*folder != '\0');
	if (strcmp(path, SIGNED_LIST_NAME) == 0 || strcmp(path, SIGNATURE_NAME) == 0)
		return NULL;
	return path;
}

static bool add_chunk(void *hash, struct span chunk, uint64_t offset, struct error *err)
{
	(void)offset;
	activity_advance(chunk.len);
	return sha256_add(hash, chunk, err);
}

bool signing_digest(const struct reader *reader, uint8_t digest_ret[SHA256_SIZE], struct error *err)
{
	struct sha256 hash = { 0 };
	bool ok = sha256_start(&hash, err) && reader_stream(reader, 0, add_chunk, &hash, err) &&
		  sha256_finish(&hash, digest_ret, err);

	sha256_free(&hash);
	return ok;
}

bool signing_digest_entry(const struct tree *tree, const struct entry *entry,
			  uint8_t digest_ret[SHA256_SIZE], struct error *err)
{
	struct reader reader;

	return reader_open(tree, entry, &reader, err) &&
	       reader_close(&reader, signing_digest(&reader, digest_ret, err), err);
}

bool signed_list_add(struct buf *list, const uint8_t digest[SHA256_SIZE], const char *path,
		     struct error *err)
{
	struct sha256_text digits = sha256_text(digest);

	if (strchr(path, '\n'))
		return fail(err, ST_REFUSED,
			    "a file with a line break in its name cannot be signed");
	return buf_append(list, span_of(digits.text), err) &&
	       buf_append(list, span_of("  "), err) && buf_append(list, span_of(path), err) &&
	       buf_append(list, span_of("\n"), err);
}

bool signed_list_next(struct span *list, uint8_t digest_ret[SHA256_SIZE], struct span *path_ret)
{
	size_t len = span_find_byte(*list, '\n');

	if (len == list->len || len < DIGITS + 2 ||
	    !hex_decode(span_cut(*list, 0, DIGITS), digest_ret) ||
	    !span_starts(span_from(*list, DIGITS), "  "))
		return false;
	*path_ret = span_cut(*list, DIGITS + 2, len - DIGITS - 2);
	*list = span_from(*list, len + 1);
	return true;
}
