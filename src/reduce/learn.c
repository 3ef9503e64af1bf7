/* Runs the original, one process after another, until one shows a fault. */
#include "capture/ending.h"
#include "capture/public_names.h"
#include "engine/kept_events.h"
#include "engine/process_choice.h"
#include "reduce/plain_blobs.h"
#include "reduce/reducer.h"

/* The replayer's own limit. */
#define FIRST_TIMEOUT 3600
/* A candidate may take so many times as long as the original, and at least so many seconds. */
#define TIMEOUT_FACTOR 5
#define LEAST_TIMEOUT 10

struct learning {
	struct reducer *r;
	const struct index *index;
	const char *name;  /* of the input */
	struct digest key; /* of the last run */
	struct sighting sighting;
	bool has_run;
	int unknown_status; /* of the first run that failed in no known way, or 0 */
	double longest;
};

double first_timeout(const struct reduce_request *request)
{
	return request->timeout > 0 ? request->timeout : FIRST_TIMEOUT;
}

static struct reduction described(const struct learning *l, const struct fault *fault)
{
	const struct sighting *seen = &fault->seen;
	struct reduction words = l->r->outcome->reduction;
	bool is_traced = fault->event != NO_EVENT && sighting_ends_at_launch(seen);

	words.kind = seen->kind;
	words.event = fault->event;
	words.has_address = fault->has_address;
	words.address = seen->address;
	words.is_weak = fault_is_weak(fault);
	words.is_untraced = fault->is_untraced;
	if (l->r->request->policy->rules.want_values && (seen->named_kernel || is_traced))
		words.kernel = seen->named_kernel ? seen->named_text : seen->traced_text;
	return words;
}

static bool run_original(struct learning *l)
{
	struct reducer *r = l->r;
	struct reduction kind_only = { .event = NO_FAULT_EVENT,
				       .process = r->outcome->reduction.process };
	bool is_new;

	digest_add_number(&l->key, r->process);
	if (!replay(r, r->best, &l->key, &l->sighting, &is_new))
		return false;
	l->has_run = true;
	if (l->sighting.kind == FAULT_UNKNOWN && !l->unknown_status)
		l->unknown_status = l->sighting.end.status;
	kind_only.kind = l->sighting.kind;
	if (is_new)
		tell(r, "run %s, the original: %s", label_count(r->outcome->reduction.runs).text,
		     fault_words(&kind_only).text);
	return true;
}

/* A hang lasts for as long as it is let, so what counts is the time until its launch. */
static void note_duration(struct learning *l, const struct fault *fault)
{
	const struct sighting *seen = &fault->seen;
	bool was_ended =
		seen->kind == FAULT_HANG && !seen->has_watchdog && fault->event != NO_EVENT;
	double seconds = was_ended ? seen->traced_after : seen->end.seconds;

	l->longest = seconds > l->longest ? seconds : l->longest;
}

static bool confirm(struct learning *l)
{
	struct reducer *r = l->r;
	struct fault second = { 0 };

	for (unsigned try = 0; try < r->request->tries; try++) {
		if (!run_original(l))
			return false;
		second = fault_of(&l->sighting, &r->whole, &r->outline);
		if (fault_confirm(&r->fault, &second)) {
			note_duration(l, &second);
			return true;
		}
	}

	struct reduction first = described(l, &r->fault), other = described(l, &second);
	other.process = NULL;
	return fail(
		r->err, ST_REFUSED,
		"%s: showed %s, and then %s. For a fault that comes and goes, raise --tries; for "
		"one that moves, give --test",
		l->name, fault_words(&first).text, fault_words(&other).text);
}

/* The policy of the result must be able to name the process. */
static bool name_process(struct learning *l)
{
	const struct capture *capture = l->index->capture;
	uint64_t pid = l->index->processes[l->r->process].pid;
	size_t namesakes = 0;

	l->r->pid = capture->processes.len > 1 ? pid : UINT64_MAX;
	for (size_t i = 0; i < capture->processes.len; i++)
		namesakes += l->index->processes[i].pid == pid && process_is_current(l->index, i);
	return capture->processes.len == 1 ||
	       (pid != UINT64_MAX && namesakes == 1 &&
		process_is_current(l->index, l->r->process)) ||
	       fail(l->r->err, ST_REFUSED,
		    "%s: the fault is in %s, which no pid names alone; give that folder as INPUT",
		    l->name, l->r->outcome->reduction.process);
}

static bool study(struct learning *l)
{
	struct reducer *r = l->r;
	const struct events *events = &l->index->processes[r->process].log.events;

	if (!name_process(l) || !candidate_of_log(events, &r->whole, r->err))
		return false;

	struct fault_site site = { sighting_event(&l->sighting, &r->whole), l->sighting.address };
	if (!outline_read(events, site, &r->outline, r->err) ||
	    !find_plain_blobs(events, &r->outline.memory, r->request->job.resources.threads,
			      &r->space.plain_blobs, r->err))
		return false;
	r->fault = fault_of(&l->sighting, &r->whole, &r->outline);
	note_duration(l, &r->fault);
	if (!r->request->test && !confirm(l))
		return false;
	r->outcome->reduction = described(l, &r->fault);
	if (r->outcome->reduction.kernel &&
	    !(r->outcome->reduction.kernel =
		      arena_copy(&r->outcome->text, span_of(r->outcome->reduction.kernel), r->err)))
		return false;
	if (r->request->timeout <= 0)
		r->timeout = TIMEOUT_FACTOR * l->longest > LEAST_TIMEOUT
				     ? TIMEOUT_FACTOR * l->longest
				     : LEAST_TIMEOUT;
	tell(r, "the fault is %s", fault_words(&r->outcome->reduction).text);
	return true;
}

static bool try_process(struct learning *l, size_t process)
{
	struct reducer *r = l->r;
	const struct capture *capture = l->index->capture;
	const char **name = &r->outcome->reduction.process;

	r->process = process;
	*name = shown_process_name(capture, process, r->request->policy->rules.want_values,
				   &r->outcome->text, r->err);
	/* It may point into the capture, which is closed before the report is written. */
	*name = *name ? arena_copy(&r->outcome->text, span_of(*name), r->err) : NULL;
	draft_remove(&r->best);
	if (!*name || !draft_copy(&r->space, capture, process, &r->best, r->err))
		return false;
	for (unsigned try = 0; try < r->request->tries && !sighting_has_fault(&l->sighting); try++)
		if (!run_original(l))
			return false;
	return true;
}

static bool try_processes(struct learning *l, enum process_end wanted)
{
	const struct capture *capture = l->index->capture;

	for (size_t i = 0; i < capture->processes.len && !sighting_has_fault(&l->sighting); i++) {
		const struct events *events = &l->index->processes[i].log.events;
		enum process_end end;

		if (!events->records)
			continue;
		if (!process_end_of(&capture->tree, events->process, events,
				    &l->r->request->policy->rules.limits, &end, l->r->err) ||
		    (end == wanted && !try_process(l, i)))
			return false;
	}
	return true;
}

static bool refuse(const struct learning *l)
{
	const struct child_end *end = &l->sighting.end;
	struct error *err = l->r->err;

	if (!l->has_run)
		return fail(err, ST_REFUSED, "%s: has no record to replay", l->name);
	if (l->r->request->test && end->timed_out)
		return fail(err, ST_REFUSED, "%s: --test ran out of time on it; raise --timeout",
			    l->name);
	if (l->r->request->test)
		return fail(err, ST_REFUSED,
			    "%s: --test ends with status %d on it, and 0 would mean the fault. "
			    "Run it by hand, with a process's folder as its last argument",
			    l->name, end->status);
	if (l->unknown_status)
		return fail(
			err, ST_REFUSED,
			"%s: the replayer ends with status %d, and prints no fault that is known. "
			"Run it by hand to see why; if that is the fault, give --test",
			l->name, l->unknown_status);
	return fail(err, ST_REFUSED,
		    "%s: replays without a fault. For one that comes and goes, raise --tries; for "
		    "one that the replayer does not report, give --test",
		    l->name);
}

bool learn_fault(struct reducer *r, const struct capture *input)
{
	static const enum process_end order[] = { PROCESS_CRASHED, PROCESS_KILLED,
						  PROCESS_FINISHED };
	const struct job *job = &r->request->job;
	struct index index;
	struct learning l = { .r = r, .index = &index, .name = job->input };
	bool ok = index_frame(input, job->policy, job->resources, &index, r->err);

	for (size_t i = 0; ok && i < input->processes.len; i++)
		ok = !index.processes[i].log.events.process ||
		     check_kept_data(&index.processes[i].log, r->err);
	r->timeout = first_timeout(r->request);
	for (size_t i = 0; ok && i < COUNT_OF(order); i++)
		ok = try_processes(&l, order[i]);
	ok = ok && (sighting_has_fault(&l.sighting) ? study(&l) : refuse(&l));
	index_free(&index);
	return ok;
}
