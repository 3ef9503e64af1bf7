/* Owned memory: vectors, byte buffers and string arenas. All are valid when zeroed, and their
 * free functions accept that state. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/error.h"
#include "base/span.h"

#include <stdlib.h>

/* Zeroed; never NULL on success, even for a count of 0. */
void *alloc_array(size_t count, size_t size, struct error *err);

#define VEC(type) \
	struct { \
		type *at; \
		size_t len, cap; \
	}

/* `items` is the address of a vector's `at`. */
bool vec_grow(void *items, size_t *cap, size_t need, size_t size, struct error *err);

#define vec_reserve(v, need, err) vec_grow(&(v)->at, &(v)->cap, need, sizeof *(v)->at, err)
#define vec_push(v, err, ...) \
	(((v)->len < (v)->cap || vec_reserve(v, (v)->len + 1, err)) && \
	 ((v)->at[(v)->len++] = (__VA_ARGS__), true))
#define vec_each(item, v) \
	for (__typeof__(*(v)->at) *(item) = (v)->at; (item) && (item) < (v)->at + (v)->len; \
	     (item)++)
#define vec_sort(v, order) sort_array((v)->at, (v)->len, sizeof *(v)->at, order)
#define vec_first_from(v, key, order) first_from(key, (v)->at, (v)->len, sizeof *(v)->at, order)

/* In a sorted array, the index of the first item that is not below `key`, or `count`. */
size_t first_from(const void *key, const void *items, size_t count, size_t size,
		  int (*order)(const void *, const void *));
/* qsort, but an empty array may be NULL. */
void sort_array(void *items, size_t count, size_t size, int (*order)(const void *, const void *));
/* For these two, where the items are uint64_t. */
int number_order(const void *a, const void *b);

struct buf {
	uint8_t *data;
	size_t len, cap;
	bool has_spilled; /* `data` is from spill_map */
};

static inline struct span buf_span(const struct buf *b)
{
	return (struct span){ b->data, b->len };
}

static inline struct mut_span buf_mut(struct buf *b)
{
	return (struct mut_span){ b->data, b->len };
}

/* Makes it `len` bytes long. The old content is lost. */
bool buf_reset(struct buf *b, size_t len, struct error *err);
/* The same for what may be very large. It may spill, and buf_append cannot then be used on it. */
bool buf_reset_large(struct buf *b, size_t len, struct error *err);
/* Makes it `len` bytes long, and keeps its content. It may spill. */
bool buf_resize_large(struct buf *b, size_t len, struct error *err);
bool buf_append(struct buf *b, struct span bytes, struct error *err);
void buf_free(struct buf *b);

/* Strings that are freed together. */
struct arena {
	struct arena_block *last;
};

char *arena_copy(struct arena *a, struct span text, struct error *err);
PRINTF_LIKE(3) char *arena_printf(struct arena *a, struct error *err, const char *format, ...);
void arena_free(struct arena *a);

struct strings {
	const char **at;
	size_t len, cap;
};

/* Sorts, and drops repeats. */
void strings_sort_unique(struct strings *list);

#endif
