/* --remove timing: the times of a process's region files, and which files still hold real ones. */
#include "capture/regions.h"
#include "engine/survey/steps.h"

struct timing_survey {
	const struct subject *s;
	struct file_facts *files;
	struct timeline *timeline;
	struct buf bytes; /* of the file at hand */
	struct error *err;
};

static bool learn_times(struct timing_survey *t, size_t file)
{
	struct span rest = regions_batches(buf_span(&t->bytes));
	struct finding unread = { .kind = KIND_UNREADABLE,
				  .remedy = REMEDY_ON_REQUEST,
				  .why = "a list of regions in which not all times can be found" };

	while (regions_take(&rest).len)
		continue;
	if (!regions_rest_is_torn(rest) &&
	    !add_file_finding(t->s, file, &t->files[file], unread, t->err))
		return false;
	return t->files[file].goes ||
	       timeline_add_regions(t->timeline, buf_span(&t->bytes), t->err);
}

static bool try_flattening(struct timing_survey *t, size_t file)
{
	t->files[file].loses_times = flatten_regions(t->timeline, buf_mut(&t->bytes));
	return true;
}

static bool each_region_file(struct timing_survey *t, size_t process,
			     bool (*each)(struct timing_survey *t, size_t file))
{
	const struct index *index = t->s->index;

	for (size_t i = 0; i < index_file_count(index); i++) {
		struct place place = index_place(index, i);

		if (place.role == ROLE_REGIONS && place.process == process && !t->files[i].goes &&
		    !(tree_load(&index->capture->tree, index_entry(index, i), SIZE_MAX, &t->bytes,
				t->err) &&
		      each(t, i)))
			return false;
	}
	return true;
}

bool survey_timing(const struct subject *s, size_t process, struct file_facts *files,
		   struct timeline *timeline_ret, struct error *err)
{
	const struct log_index *log = &s->index->processes[process].log;
	struct timing_survey t = { .s = s, .files = files, .timeline = timeline_ret, .err = err };

	if (!rules_remove(&s->job->policy->rules, KIND_TIMING) || s->index->processes[process].goes)
		return true;

	bool ok = each_region_file(&t, process, learn_times);
	vec_each(time, &log->times.of_allocator)
		ok = ok && timeline_add(timeline_ret, *time, err);
	timeline_settle(timeline_ret);
	ok = ok && each_region_file(&t, process, try_flattening);
	if (log->events.process)
		files[index_file(s->index, log->events.process->events)].loses_times =
			log->times.has_threads ||
			!timeline_is_flat(timeline_ret, log->times.latest);
	buf_free(&t.bytes);
	return ok;
}
