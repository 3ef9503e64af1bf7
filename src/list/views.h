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

/* list_processes must run first, since the other views name processes. */
bool list_processes(const struct lister *l, struct error *err);
bool list_images(const struct lister *l, struct error *err);
bool list_kernels(const struct lister *l, struct error *err);
bool list_strings(const struct lister *l, struct error *err);
bool list_buffers(const struct lister *l, struct error *err);
bool list_data(const struct lister *l, struct error *err);
/* A source of the events of the index, which lasts as long as its arguments do. */
struct event_view event_view_of(const struct index *index, const struct list_request *request,
				const struct listing *listing);
/* Makes `view` the listing's source of events. */
bool list_events(const struct index *index, const struct list_request *request,
		 struct event_view *view, struct listing *listing, struct error *err);
/* Finds the allocations of one process that --address is about. */
bool list_allocations(const struct log_index *log, size_t process, struct listing *listing,
		      struct error *err);
/* Looks for each listed image in the private files of --match. */
bool match_images(const struct lister *l, struct error *err);

/* `sample` is not all zeros, and starts at a multiple of 8 in its buffer. */
enum look look_of(struct span sample);
/* The start of the sample as text, as numbers or in hex. */
const char *preview_of(struct span sample, enum look look, struct arena *arena, struct error *err);

/* Whether a format defines the text, or derives it from one of `all`. */
bool is_format_text(struct span text, unsigned sources, const struct table *all);

bool is_excepted(const struct lister *l, const struct image *image);

/* Where a thread keeps text for the listing. */
static inline struct arena *thread_text(const struct lister *l, unsigned worker)
{
	return &l->listing->more_text.at[worker];
}

#endif
