#include "base/ranges.h"

bool ranges_add(struct ranges *set, size_t from, size_t len, struct error *err)
{
	len = min_size(len, SIZE_MAX - from);
	return !len || vec_push(set, err, (struct range){ from, from + len });
}

static int by_start(const void *a, const void *b)
{
	return order_of(((const struct range *)a)->from, ((const struct range *)b)->from);
}

void ranges_join(struct ranges *set)
{
	size_t kept = 0;

	vec_sort(set, by_start);
	for (size_t i = 0; i < set->len; i++) {
		if (kept && set->at[i].from < set->at[kept - 1].to)
			set->at[kept - 1].to = max_size(set->at[kept - 1].to, set->at[i].to);
		else
			set->at[kept++] = set->at[i];
	}
	set->len = kept;
}

size_t ranges_after(const struct ranges *set, size_t at)
{
	size_t low = 0, high = set->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (set->at[middle].to <= at)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool ranges_overlap(const struct ranges *set, struct range r)
{
	size_t i = ranges_after(set, r.from);

	return i < set->len && set->at[i].from < r.to;
}

struct range ranges_around(const struct ranges *set, size_t at, bool *inside_ret)
{
	size_t i = ranges_after(set, at);

	*inside_ret = i < set->len && set->at[i].from <= at;
	if (*inside_ret)
		return set->at[i];
	return (struct range){ i ? set->at[i - 1].to : 0,
			       i < set->len ? set->at[i].from : SIZE_MAX };
}
