#include "engine/content_digest.h"

#include "base/activity.h"
#include "base/text.h"
#include "base/workers.h"
#include "capture/signing.h"

struct hashing {
	struct file_digests *digests;
	const struct file_digests *known; /* of the tree that unchanged entries point into */
};

static bool is_known(const struct hashing *h, const struct entry *entry)
{
	return entry->unchanged && h->known && h->known->of;
}

static bool hash_file(struct task task, struct error *err)
{
	const struct hashing *h = task.context;
	const struct tree *tree = h->digests->tree;
	const struct entry *entry = &tree->entries.at[task.index];
	uint8_t *digest = h->digests->of[task.index];

	if (entry->type != ENTRY_FILE)
		return true;
	if (is_known(h, entry)) {
		memcpy(digest, h->known->of[entry->unchanged - h->known->tree->entries.at],
		       SHA256_SIZE);
		return true;
	}
	return signing_digest_entry(tree, entry, digest, err);
}

static bool hash_files(const struct tree *tree, unsigned threads, struct hashing *h,
		       struct error *err)
{
	uint64_t bytes = 0;

	vec_each(entry, &tree->entries)
		bytes += is_known(h, entry) ? 0 : entry->size;
	activity_begin("hashing", bytes);
	h->digests->tree = tree;
	h->digests->of = alloc_array(tree->entries.len, SHA256_SIZE, err);
	return h->digests->of && workers_run(threads, tree->entries.len, hash_file, NULL, h, err);
}

bool file_digests_take(const struct tree *tree, unsigned threads, struct file_digests *digests,
		       struct error *err)
{
	struct hashing h = { .digests = digests };

	return digests->of ? true : hash_files(tree, threads, &h, err);
}

void file_digests_free(struct file_digests *digests)
{
	free(digests->of);
	*digests = (struct file_digests){ 0 };
}

static bool add_text(struct sha256 *hash, const char *text, struct error *err)
{
	return sha256_add(hash, span_of(text), err);
}

/* The line that sha256sum prints for ./PATH. It escapes three characters, and marks such a line. */
static bool add_line(struct sha256 *hash, const uint8_t *digest, const char *path,
		     struct error *err)
{
	static const char special[] = "\\\n\r";
	struct sha256_text digits = sha256_text(digest);
	bool ok = add_text(hash, strpbrk(path, special) ? "\\" : "", err) &&
		  add_text(hash, digits.text, err) && add_text(hash, "  ./", err);

	while (ok) {
		size_t plain = strcspn(path, special);

		ok = sha256_add(hash, span_cut(span_of(path), 0, plain), err);
		path += plain;
		if (!*path)
			break;
		ok = ok && add_text(hash,
				    *path == '\\'   ? "\\\\"
				    : *path == '\n' ? "\\n"
						    : "\\r",
				    err);
		path++;
	}
	return ok && add_text(hash, "\n", err);
}

static bool finish(struct sha256 *hash, struct content_digest *digest, struct error *err)
{
	uint8_t bytes[SHA256_SIZE];

	digest->known = sha256_finish(hash, bytes, err);
	if (digest->known)
		hex_encode(SPAN_OF_OBJECT(bytes), digest->sha256);
	return digest->known;
}

static bool sum_up(const struct file_digests *digests, struct content_digest *digest_ret,
		   struct error *err)
{
	const struct tree *tree = digests->tree;
	struct sha256 hash = { 0 };
	bool ok = sha256_start(&hash, err);

	*digest_ret = (struct content_digest){ .of_folder = true };
	for (size_t i = 0; ok && i < tree->entries.len; i++) {
		const struct entry *entry = &tree->entries.at[i];

		if (entry->unlistable)
			ok = fail(err, ST_SYSTEM,
				  "%s: no digest, since a folder in it cannot be listed",
				  tree->name);
		else if (entry->type == ENTRY_FILE)
			ok = add_line(&hash, digests->of[i], entry->path, err);
		digest_ret->size += entry->size;
	}
	ok = ok && finish(&hash, digest_ret, err);
	sha256_free(&hash);
	return ok;
}

bool digest_folder(const struct tree *tree, unsigned threads, struct file_digests *digests,
		   struct content_digest *digest_ret, struct error *err)
{
	return file_digests_take(tree, threads, digests, err) && sum_up(digests, digest_ret, err);
}

bool digest_view(const struct tree *view, const struct file_digests *input, unsigned threads,
		 struct content_digest *digest_ret, struct error *err)
{
	struct file_digests digests = { 0 };
	struct hashing h = { .digests = &digests, .known = input };
	bool ok = hash_files(view, threads, &h, err) && sum_up(&digests, digest_ret, err);

	file_digests_free(&digests);
	return ok;
}

bool digest_stream(struct sha256 *tapped, struct content_digest *digest_ret, struct error *err)
{
	*digest_ret = (struct content_digest){ .size = tapped->size };
	return finish(tapped, digest_ret, err);
}
