#include "list/inventory.h"

static int by_text(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

/* The same kernels for the same GPU. */
static int by_purpose(const struct listed_image *a, const struct listed_image *b)
{
	int order = order_of(a->image->kernel_names_hash, b->image->kernel_names_hash);

	return order ? order : by_text(a->image->target, b->image->target);
}

static int by_build(const struct listed_image *a, const struct listed_image *b)
{
	int order = by_purpose(a, b);

	order = order ? order
		      : memcmp(&a->image->code_hash, &b->image->code_hash, sizeof(struct digest));
	return order ? order : by_text(a->image->build_id, b->image->build_id);
}

static int by_build_and_process(const void *a, const void *b)
{
	const struct listed_image *x = a, *y = b;

	return by_build(x, y) ? by_build(x, y) : order_of(x->process, y->process);
}

static int by_place(const void *a, const void *b)
{
	const struct listed_image *x = a, *y = b;
	int order = order_of(x->process, y->process);

	order = order ? order : order_of(x->file, y->file);
	return order ? order : order_of((uintptr_t)x->image, (uintptr_t)y->image);
}

static void compare_processes(struct inventory *inventory)
{
	struct listed_image *all = inventory->images.at;
	size_t count = inventory->images.len;

	vec_sort(&inventory->images, by_build_and_process);
	for (size_t first = 0, end; first < count; first = end) {
		size_t processes = 1;

		for (end = first + 1; end < count && by_build(&all[first], &all[end]) == 0; end++)
			processes += all[end].process != all[end - 1].process;

		bool has_sibling = (first && by_purpose(&all[first - 1], &all[first]) == 0) ||
				   (end < count && by_purpose(&all[first], &all[end]) == 0);
		for (size_t i = first; i < end; i++) {
			all[i].loaded_by = processes;
			all[i].other_build = has_sibling && all[i].image->kernels &&
					     processes < inventory->processes;
		}
	}
	vec_sort(&inventory->images, by_place);
}

bool inventory_take(const struct plan *plan, struct inventory *inventory_ret, struct error *err)
{
	for (size_t i = 0; i < plan_file_count(plan); i++) {
		const struct findings *code = plan->files[i].code;
		size_t first = inventory_ret->images.len;

		if (!code)
			continue;
		vec_each(image, &code->images)
			if (!vec_push(&inventory_ret->images, err,
				      (struct listed_image){ image, i,
							     plan->capture.places[i].process }))
				return false;
		vec_each(finding, &code->list)
			if (finding->image != NO_IMAGE)
				inventory_ret->images.at[first + finding->image].holds |=
					KIND_BIT(finding->kind);
	}
	vec_sort(&inventory_ret->images, by_place);
	for (size_t i = 0; i < inventory_ret->images.len; i++)
		inventory_ret->processes += !i || inventory_ret->images.at[i].process !=
							  inventory_ret->images.at[i - 1].process;
	compare_processes(inventory_ret);
	return true;
}

void inventory_free(struct inventory *inventory)
{
	free(inventory->images.at);
	arena_free(&inventory->text);
}
