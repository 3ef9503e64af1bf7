/* Ties the images of a capture back to the private files that they came from. */
#include "list/code_visit.h"
#include "list/readable.h"
#include "list/views.h"

#include <pthread.h>

/* What two images have in common, by rising strength. */
#define BASIS_INSTRUCTIONS 0
#define BASIS_LAYOUT 1   /* also the size and the number of kernels, which renaming keeps */
#define BASIS_IDENTITY 2 /* also the size and the kernels' names */
#define BASIS_BUILD_ID 3
#define BASIS_COUNT 4

struct match_key {
	unsigned basis;
	struct digest digest;
	size_t image;
};

struct offer {
	size_t image;
	unsigned basis;
	struct digest content;
	const char *path;
};

struct match_search {
	VEC(struct match_key) keys; /* sorted */
	pthread_mutex_t lock;       /* for the two below */
	VEC(struct offer) offers;
	struct arena *text;
};

/* The key is all zeros if the image lacks what this basis compares. A trimmed image stands for the
 * one that it was made from. */
static bool key_of(const struct image *image, unsigned basis, struct match_key *key_ret,
		   struct error *err)
{
	bool is_readable = strcmp(image->format, code_format_name(CODE_UNKNOWN)) != 0;
	bool is_trimmed = origin_is_known(&image->origin);
	struct image renamed = *image;

	*key_ret = (struct match_key){ .basis = basis };
	renamed.kernel_names_hash = image->kernels;
	if (basis == BASIS_BUILD_ID && image->build_id)
		key_ret->digest = digest_of(span_of(image->build_id));
	if (basis == BASIS_IDENTITY && is_readable)
		key_ret->digest = image_identity(image);
	if (basis == BASIS_LAYOUT && is_readable && !is_trimmed)
		key_ret->digest = image_identity(&renamed);
	if (basis == BASIS_INSTRUCTIONS && is_trimmed)
		key_ret->digest = image->origin.code_tag;
	else if (basis == BASIS_INSTRUCTIONS && !span_is_zero(SPAN_OF_OBJECT(image->code_hash)))
		return code_tag_of(image->code_hash, &key_ret->digest, err);
	return true;
}

static int by_key(const void *first, const void *second)
{
	const struct match_key *a = first, *b = second;
	int order = order_of(a->basis, b->basis);

	return order ? order : memcmp(&a->digest, &b->digest, sizeof a->digest);
}

static const char *path_of(const struct code_file *file, const struct entry *entry,
			   struct arena *text, struct error *err)
{
	const struct tree *tree = file->tree;
	const char *path = tree->type == TREE_FILE ? tree->name
						   : path_join(text, tree->name, entry->path, err);

	return path ? safe_copy(text, span_of(path), err) : NULL;
}

/* Offers a private file as the source of each listed image whose key equals keys.at[first]. */
static bool add_offers(struct match_search *s, const struct code_file *file, size_t first,
		       struct digest content, struct error *err)
{
	const struct match_key *keys = s->keys.at;

	for (const struct queued_code *q = file->turn->first; q; q = q->next_equal) {
		struct offer offer = { .basis = keys[first].basis,
				       .content = content,
				       .path = path_of(file, q->entry, s->text, err) };

		if (!offer.path)
			return false;
		for (size_t i = first; i < s->keys.len && by_key(&keys[i], &keys[first]) == 0;
		     i++) {
			offer.image = keys[i].image;
			if (!vec_push(&s->offers, err, offer))
				return false;
		}
	}
	return true;
}

static bool offer_image(const struct code_file *file, const struct walked_image *walked,
			struct error *err)
{
	struct match_search *s = file->visit->context;
	struct digest content = { 0 };
	bool ok = true;

	for (unsigned basis = 0; ok && basis < BASIS_COUNT; basis++) {
		struct match_key key;

		if (!key_of(&walked->image, basis, &key, err))
			return false;

		size_t first = vec_first_from(&s->keys, &key, by_key);
		if (first == s->keys.len || by_key(&s->keys.at[first], &key) != 0)
			continue;
		if (span_is_zero(SPAN_OF_OBJECT(content)))
			content = digest_of(walked->part->bytes);
		pthread_mutex_lock(&s->lock);
		ok = add_offers(s, file, first, content, err);
		pthread_mutex_unlock(&s->lock);
	}
	return ok;
}

static bool offer_file(const struct code_file *file, struct error *err)
{
	return walk_images(file, true, offer_image, err);
}

static int by_image_and_strength(const void *first, const void *second)
{
	const struct offer *a = first, *b = second;
	int order = order_of(a->image, b->image);

	order = order ? order : order_of(b->basis, a->basis);
	return order ? order : memcmp(&a->content, &b->content, sizeof a->content);
}

static bool take_best_offers(struct match_search *s, struct listing *listing, struct error *err)
{
	const struct offer *best = NULL;

	vec_sort(&s->offers, by_image_and_strength);
	vec_each(offer, &s->offers) {
		struct listed_image *row = &listing->images.at[offer->image];

		if (!best || best->image != offer->image)
			best = offer;
		if (offer->basis != best->basis)
			continue;
		row->builds += offer == best || by_image_and_strength(offer - 1, offer) != 0;
		row->matched_by = offer->basis == BASIS_BUILD_ID ? "build-id" : "code-hash";
		if (!vec_push(&row->matches, err, offer->path))
			return false;
	}
	vec_each(row, &listing->images)
		strings_sort_unique(&row->matches);
	return true;
}

static bool gather_keys(struct match_search *s, const struct listing *listing, struct error *err)
{
	for (size_t i = 0; i < listing->images.len; i++) {
		for (unsigned basis = 0; basis < BASIS_COUNT; basis++) {
			struct match_key key;

			if (!key_of(&listing->images.at[i].image, basis, &key, err))
				return false;
			key.image = i;
			if (!span_is_zero(SPAN_OF_OBJECT(key.digest)) &&
			    !vec_push(&s->keys, err, key))
				return false;
		}
	}
	vec_sort(&s->keys, by_key);
	return true;
}

bool match_images(const struct lister *l, struct error *err)
{
	struct match_search s = { .lock = PTHREAD_MUTEX_INITIALIZER, .text = &l->listing->text };
	struct code_visit visit = { .request = l->request, .each = offer_file, .context = &s };
	bool ok = gather_keys(&s, l->listing, err) &&
		  visit_private_code(&l->request->matches, &visit, err) &&
		  take_best_offers(&s, l->listing, err);

	free(s.keys.at);
	free(s.offers.at);
	return ok;
}
