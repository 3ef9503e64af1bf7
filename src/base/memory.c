#include "base/memory.h"

#include "base/spill.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)

void *alloc_array(size_t count, size_t size, struct error *err)
{
	void *items = calloc(max_size(count, 1), size);

	if (!items)
		(void)fail_memory(err);
	return items;
}

bool vec_grow(void *items, size_t *cap, size_t need, size_t size, struct error *err)
{
	void *old, *grown;

	if (need <= *cap)
		return true;
	need = max_size(need, *cap + *cap / 2);
	memcpy(&old, items, sizeof old);
	grown = need <= SIZE_MAX / size ? realloc(old, need * size) : NULL;
	if (!grown)
		return fail_memory(err);
	memcpy(items, &grown, sizeof grown);
	*cap = need;
	return true;
}

int number_order(const void *a, const void *b)
{
	return order_of(*(const uint64_t *)a, *(const uint64_t *)b);
}

void sort_array(void *items, size_t count, size_t size, int (*order)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, order);
}

size_t first_from(const void *key, const void *items, size_t count, size_t size,
		  int (*order)(const void *, const void *))
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (order((const char *)items + middle * size, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool buf_reset(struct buf *b, size_t len, struct error *err)
{
	if (len > b->cap || !b->data) {
		/* Faulting in a large bundle 4 KiB at a time costs more than decompressing it. */
		bool large = len >= 2 * HUGE_PAGE;
		size_t cap = large ? align_up(len, HUGE_PAGE) : len + 1;

		buf_free(b);
		b->data = large ? aligned_alloc(HUGE_PAGE, cap) : malloc(cap);
		if (!b->data)
			return fail_memory(err);
		if (large)
			madvise(b->data, cap, MADV_HUGEPAGE);
		b->cap = cap;
	}
	b->len = len;
	return true;
}

bool buf_reset_large(struct buf *b, size_t len, struct error *err)
{
	/* Memory is faster, so a later and smaller content does not inherit the file. */
	if (b->has_spilled)
		buf_free(b);

	uint8_t *data = len > b->cap ? spill_map(len) : NULL;
	if (!data)
		return buf_reset(b, len, err);
	buf_free(b);
	*b = (struct buf){ .data = data, .len = len, .cap = len, .has_spilled = true };
	return true;
}

bool buf_resize_large(struct buf *b, size_t len, struct error *err)
{
	struct buf longer = { 0 };

	if (len > b->cap) {
		if (!buf_reset_large(&longer, len, err))
			return false;
		spill_put(buf_mut(&longer), buf_span(b));
		buf_free(b);
		*b = longer;
	}
	b->len = len;
	return true;
}

bool buf_append(struct buf *b, struct span bytes, struct error *err)
{
	assert(!b->has_spilled);
	if (!vec_grow(&b->data, &b->cap, b->len + bytes.len, 1, err))
		return false;
	if (bytes.len)
		memcpy(b->data + b->len, bytes.data, bytes.len);
	b->len += bytes.len;
	return true;
}

void buf_free(struct buf *b)
{
	if (b->has_spilled)
		spill_unmap(b->data);
	else
		free(b->data);
	*b = (struct buf){ 0 };
}

struct arena_block {
	struct arena_block *previous;
	size_t used, size;
	char text[];
};

static char *arena_take(struct arena *a, size_t len, struct error *err)
{
	struct arena_block *block = a->last;

	if (!block || block->size - block->used < len) {
		/* Starts small: every code file has an arena, and most hold a name or two. */
		size_t size = max_size(len, block ? min_size(2 * block->size, 64 * KIB) : 96);

		block = alloc_array(1, sizeof *block + size, err);
		if (!block)
			return NULL;
		block->previous = a->last;
		block->size = size;
		a->last = block;
	}
	block->used += len;
	return block->text + block->used - len;
}

char *arena_copy(struct arena *a, struct span text, struct error *err)
{
	char *copy = arena_take(a, text.len + 1, err);

	if (copy && text.len)
		memcpy(copy, text.data, text.len);
	return copy;
}

char *arena_printf(struct arena *a, struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);

	char *text = arena_take(a, size, err);
	if (text) {
		va_start(args, format);
		vsnprintf(text, size, format, args);
		va_end(args);
	}
	return text;
}

void arena_free(struct arena *a)
{
	while (a->last) {
		struct arena_block *previous = a->last->previous;
		free(a->last);
		a->last = previous;
	}
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(struct strings *list)
{
	size_t kept = 0;

	vec_sort(list, by_text);
	for (size_t i = 0; i < list->len; i++)
		if (!kept || strcmp(list->at[kept - 1], list->at[i]) != 0)
			list->at[kept++] = list->at[i];
	list->len = kept;
}
