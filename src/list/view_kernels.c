/* The kernels that the code defines or the records launch. */
#include "base/activity.h"
#include "base/demangle.h"
#include "base/workers.h"
#include "list/code_visit.h"
#include "list/kernel_name.h"
#include "list/readable.h"
#include "list/views.h"

#define NAMES_PER_TASK 256

enum { IN_SHOWN_CODE = 1 << 0, IN_EXCEPTED_CODE = 1 << 1 };

struct launch_count {
	uint64_t launches, graph_nodes;
};

struct kernel_search {
	const struct lister *lister;
	struct censuses names;
	struct censuses launched;
	VEC(struct launch_count) counts; /* one for each key of `launched` */
};

static bool add_image(const struct code_file *file, const struct walked_image *walked,
		      struct error *err)
{
	struct kernel_search *s = file->visit->context;
	struct census *census = &s->names.at[file->turn->worker];
	struct census_row row = { .flags = is_excepted(s->lister, &walked->image) ? IN_EXCEPTED_CODE
										  : IN_SHOWN_CODE };

	s->lister->unreadable[file->turn->first->file] |= walked->format == CODE_UNKNOWN;
	for (struct span rest = walked->kernels; rest.len;)
		if (!census_add(census, next_name(&rest), row, NULL, err))
			return false;
	return true;
}

static bool add_file(const struct code_file *file, struct error *err)
{
	struct kernel_search *s = file->visit->context;

	census_take_owners(&s->names.at[file->turn->worker], s->lister->index, file);
	return walk_images(file, s->lister->listing->excepted, add_image, err);
}

static bool add_launch(struct kernel_search *s, const struct lookup *lookup, struct error *err)
{
	struct census_row row = { 0 };
	size_t number;

	if (!census_add(s->names.at, lookup->name, row, NULL, err) ||
	    !census_add(s->launched.at, lookup->name, row, &number, err))
		return false;
	if (number == s->counts.len && !vec_push(&s->counts, err, (struct launch_count){ 0 }))
		return false;
	if (lookup->use == USE_LAUNCH)
		s->counts.at[number].launches += lookup->count;
	else
		s->counts.at[number].graph_nodes += lookup->count;
	return true;
}

static bool add_launches(struct kernel_search *s, struct error *err)
{
	const struct index *index = s->lister->index;

	for (uint32_t i = 0; i < index->capture->processes.len; i++) {
		census_choose_owner(s->names.at, i);
		census_choose_owner(s->launched.at, i);
		vec_each(lookup, &index->processes[i].log.lookups) {
			bool is_kernel = USE_BIT(lookup->use) & USES_OF_KERNELS && lookup->name.len;

			if (is_kernel && !add_launch(s, lookup, err))
				return false;
		}
	}
	return true;
}

/* A row has the number of its name in the census, until make_rows drops the hidden ones. */
static bool add_row(struct kernel_search *s, size_t number, struct error *err)
{
	struct listing *listing = s->lister->listing;
	size_t launched = table_find(&s->launched.at->keys, s->names.at->keys.keys.at[number]);
	struct listed_kernel kernel = { .ranks = census_ranks(s->names.at, number, listing, err) };

	if (!kernel.ranks)
		return false;
	if (launched != NOT_IN_TABLE) {
		kernel.launches = s->counts.at[launched].launches;
		kernel.graph_nodes = s->counts.at[launched].graph_nodes;
		if (!(kernel.launched_by = census_ranks(s->launched.at, launched, listing, err)))
			return false;
	}
	return vec_push(&listing->kernels, err, kernel);
}

static bool name_kernel(struct span mangled, struct buf *plain, struct arena *text,
			struct listed_kernel *kernel, struct error *err)
{
	return demangle(mangled, plain, err) && (kernel->mangled = safe_copy(text, mangled, err)) &&
	       (kernel->name = safe_copy(text, buf_span(plain), err)) &&
	       (kernel->scope = safe_copy(text, kernel_scope(buf_span(plain)), err));
}

static bool name_kernels(struct task task, struct error *err)
{
	const struct kernel_search *s = task.context;
	struct listing *listing = s->lister->listing;
	size_t end = min_size(listing->kernels.len, (task.index + 1) * NAMES_PER_TASK);
	struct buf plain = { 0 };
	bool ok = activity_continue(err);

	for (size_t i = task.index * NAMES_PER_TASK; ok && i < end; i++)
		ok = name_kernel(s->names.at->keys.keys.at[i], &plain,
				 thread_text(s->lister, task.worker), &listing->kernels.at[i], err);
	buf_free(&plain);
	return ok;
}

static int by_use_and_name(const void *first, const void *second)
{
	const struct listed_kernel *a = first, *b = second;
	int order = order_of(kernel_is_launched(b), kernel_is_launched(a));

	order = order ? order : strcmp(a->scope, b->scope);
	order = order ? order : order_of(b->launches, a->launches);
	order = order ? order : strcmp(a->name, b->name);
	return order ? order : strcmp(a->mangled, b->mangled);
}

static bool make_rows(struct kernel_search *s, unsigned threads, struct error *err)
{
	struct listing *listing = s->lister->listing;
	size_t count = s->names.at->rows.len, shown = 0;

	for (size_t i = 0; i < count; i++)
		if (!add_row(s, i, err))
			return false;
	if (!workers_run(threads, (count + NAMES_PER_TASK - 1) / NAMES_PER_TASK, name_kernels, NULL,
			 s, err))
		return false;
	for (size_t i = 0; i < count; i++)
		if (s->names.at->rows.at[i].flags != IN_EXCEPTED_CODE)
			listing->kernels.at[shown++] = listing->kernels.at[i];
	listing->kernels.len = shown;
	listing->hidden_kernels = count - shown;
	vec_sort(&listing->kernels, by_use_and_name);
	return true;
}

bool list_kernels(const struct lister *l, struct error *err)
{
	unsigned threads = l->request->resources.threads;
	size_t processes = l->listing->processes.len;
	struct kernel_search s = { .lister = l };
	struct code_visit visit = { .request = l->request, .each = add_file, .context = &s };
	bool ok = censuses_start(&s.names, threads, processes, err) &&
		  censuses_start(&s.launched, 1, processes, err) &&
		  visit_stored_code(l->index, &visit, err) && censuses_merge(&s.names, err) &&
		  add_launches(&s, err) && make_rows(&s, threads, err);

	censuses_free(&s.names);
	censuses_free(&s.launched);
	free(s.counts.at);
	return ok;
}
