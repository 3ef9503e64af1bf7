#include "engine/select/copies.h"

static int by_name(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct digest));
}

static int by_name_and_digest(const void *first, const void *second)
{
	const struct named_likeness *a = first, *b = second;
	int order = by_name(a, b);

	order = order ? order : order_of(a->likeness.is_known, b->likeness.is_known);
	return order ? order : by_name(&a->likeness.digest, &b->likeness.digest);
}

bool likeness_add(struct defined_code *code, struct span name, struct likeness likeness,
		  struct error *err)
{
	return vec_push(&code->likenesses, err,
			(struct named_likeness){ .name = digest_of(name), .likeness = likeness });
}

void likenesses_settle(struct defined_code *code)
{
	size_t len = 0;

	vec_sort(&code->likenesses, by_name_and_digest);
	vec_each(next, &code->likenesses) {
		if (!len || by_name(&code->likenesses.at[len - 1], next) != 0) {
			code->likenesses.at[len++] = *next;
			continue;
		}

		struct likeness *all = &code->likenesses.at[len - 1].likeness;
		all->is_known &= next->likeness.is_known;
		all->has_state |= next->likeness.has_state;
		digest_add(&all->digest, SPAN_OF_OBJECT(next->likeness.digest));
	}
	code->likenesses.len = code->names.is_unreadable ? 0 : len;
}

struct likeness likeness_in(const struct defined_code *code, struct digest name)
{
	size_t at = vec_first_from(&code->likenesses, &name, by_name);

	return at < code->likenesses.len && digests_equal(code->likenesses.at[at].name, name)
		       ? code->likenesses.at[at].likeness
		       : (struct likeness){ 0 };
}

static int by_kernel_and_time(const void *first, const void *second)
{
	const struct kernel_copy *a = first, *b = second;
	int order = by_name_and_digest(&a->kernel, &b->kernel);

	order = order ? order : order_of(a->loaded_at, b->loaded_at);
	order = order ? order : order_of(b->stays, a->stays);
	return order ? order : order_of(a->file, b->file);
}

void copies_choose(struct kernel_copies *copies)
{
	vec_sort(copies, by_kernel_and_time);
	vec_each(copy, copies)
		copy->stays |= !copy->kernel.likeness.is_known || copy == copies->at ||
			       by_name_and_digest(&copy[-1].kernel, &copy->kernel) != 0;
}
