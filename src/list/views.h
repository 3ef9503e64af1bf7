/* The views, one a file, and what they share. */
#ifndef LIST_VIEWS_H
#define LIST_VIEWS_H

#include "list/list.h"

struct lister {
	const struct index *index;
	const struct list_request *request;
	struct table excepted; /* the identities of the images that --except hides */
	bool *unreadable;      /* for each file, whether any view failed to parse it */
	struct listing *listing;
};

/* The processes come first, since the others name them. */
bool list_processes(const struct lister *l, struct error *err);
bool list_images(const struct lister *l, struct error *err);
bool list_kernels(const struct lister *l, struct error *err);
bool list_strings(const struct lister *l, struct error *err);
bool list_buffers(const struct lister *l, struct error *err);
/* Looks for each listed image in the private files of --match. */
bool match_images(const struct lister *l, struct error *err);

static inline struct span digest_span(struct digest *digest)
{
	return SPAN_OF_OBJECT(digest->bytes);
}

bool is_excepted(const struct lister *l, const struct image *image);

/* Where a thread keeps text for the listing. */
static inline struct arena *thread_text(const struct lister *l, unsigned worker)
{
	return &l->listing->more_text.at[worker];
}

#endif
