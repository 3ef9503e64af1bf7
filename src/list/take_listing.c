#include "engine/open.h"
#include "list/code_visit.h"
#include "list/views.h"

#include <pthread.h>

struct exception_search {
	struct table *identities;
	pthread_mutex_t lock;
};

static bool except_image(const struct code_file *file, const struct walked_image *walked,
			 struct error *err)
{
	struct exception_search *search = file->visit->context;
	struct digest identity = image_identity(&walked->image);

	if (walked->format == CODE_UNKNOWN)
		return true;
	pthread_mutex_lock(&search->lock);

	bool ok = table_insert(search->identities, SPAN_OF_OBJECT(identity), err);
	pthread_mutex_unlock(&search->lock);
	return ok;
}

static bool except_file(const struct code_file *file, struct error *err)
{
	return walk_images(file, true, except_image, err);
}

static bool find_exceptions(struct lister *l, struct error *err)
{
	struct exception_search search = { .identities = &l->excepted,
					   .lock = PTHREAD_MUTEX_INITIALIZER };
	struct code_visit visit = { .request = l->request,
				    .each = except_file,
				    .context = &search };

	if (!(l->request->views & (VIEW_IMAGES | VIEW_KERNELS)))
		return true;
	return visit_private_code(&l->request->excepts, &visit, err);
}

bool is_excepted(const struct lister *l, const struct image *image)
{
	struct digest identity = image_identity(image);

	return table_has(&l->excepted, SPAN_OF_OBJECT(identity));
}

static bool make_thread_texts(const struct lister *l, struct error *err)
{
	for (unsigned i = 0; i < l->request->resources.threads; i++)
		if (!vec_push(&l->listing->more_text, err, (struct arena){ 0 }))
			return false;
	return true;
}

bool listing_take(const struct index *index, const struct list_request *request,
		  struct listing *listing_ret, struct error *err)
{
	static const struct {
		enum view view;
		bool (*take)(const struct lister *l, struct error *err);
	} views[] = {
		{ .view = VIEW_IMAGES, .take = list_images },
		{ .view = VIEW_KERNELS, .take = list_kernels },
		{ .view = VIEW_STRINGS, .take = list_strings },
		{ .view = VIEW_BUFFERS, .take = list_buffers },
		{ .view = VIEW_DATA, .take = list_data },
	};
	struct lister l = { .index = index, .request = request, .listing = listing_ret };

	*listing_ret = (struct listing){ .views = request->views,
					 .searched = request->matches.len > 0,
					 .excepted = request->excepts.len > 0 };

	bool ok = (l.unreadable = alloc_array(index_file_count(index), sizeof(bool), err)) &&
		  make_thread_texts(&l, err) && list_processes(&l, err) && find_exceptions(&l, err);
	for (size_t i = 0; ok && i < COUNT_OF(views); i++)
		if (request->views & views[i].view)
			ok = views[i].take(&l, err);
	for (size_t i = 0; ok && i < index_file_count(index); i++)
		listing_ret->unreadable += l.unreadable[i];
	free(l.unreadable);
	table_free(&l.excepted);
	return ok;
}

static bool open_to_read(const struct job *job, struct capture *capture_ret, struct error *err)
{
	struct job reading = { .policy = job->policy,
			       .resources = job->resources,
			       .purpose = PURPOSE_CHECK,
			       .input = job->input,
			       .assume_stopped = job->assume_stopped };
	bool recovered;

	return open_input(&reading, capture_ret, &recovered, err);
}

bool list_open(const struct job *job, struct capture *capture_ret, struct index *index_ret,
	       struct error *err)
{
	struct policy uncut = { .rules.limits = job->policy->rules.limits };

	*index_ret = (struct index){ 0 };
	return open_to_read(job, capture_ret, err) &&
	       index_take(capture_ret, &uncut, job->resources, NULL, index_ret, err);
}

static bool open_events(const struct job *job, struct listed_input *listed, struct error *err)
{
	if (!open_to_read(job, &listed->capture, err))
		return false;
	if (listed->capture.form != FORM_CAPTURE)
		return fail(err, ST_NOT_CAPTURE, "%s: is no capture, and so has no events",
			    listed->capture.tree.name);
	return index_frame(&listed->capture, job->policy, job->resources, &listed->index, err);
}

/* Host code is not read, so an empty list would say that a host program holds nothing. */
static bool check_has_code(const struct capture *capture, const struct listing *listing,
			   struct error *err)
{
	size_t found = listing->images.len + listing->hidden_images + listing->strings.len +
		       listing->hidden_strings + listing->unreadable;

	if (found || capture->form == FORM_CAPTURE ||
	    !(listing->views & (VIEW_IMAGES | VIEW_STRINGS)))
		return true;
	return fail(err, ST_NOT_CAPTURE, "%s: holds no GPU code", capture->tree.name);
}

bool listed_input_take(const struct job *job, const struct list_request *request,
		       struct listed_input *listed_ret, struct error *err)
{
	struct listed_input *listed = listed_ret;

	*listed = (struct listed_input){ .capture = CAPTURE_EMPTY };
	if (request->views & (VIEW_EVENTS | VIEW_ADDRESS))
		return open_events(job, listed, err) &&
		       listing_take(&listed->index, request, &listed->listing, err) &&
		       list_events(&listed->index, request, &listed->events, &listed->listing, err);
	return list_open(job, &listed->capture, &listed->index, err) &&
	       listing_take(&listed->index, request, &listed->listing, err) &&
	       check_has_code(&listed->capture, &listed->listing, err);
}

void listed_input_free(struct listed_input *listed)
{
	listing_free(&listed->listing);
	index_free(&listed->index);
	capture_close(&listed->capture);
}
