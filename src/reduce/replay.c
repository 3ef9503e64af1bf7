/* Runs the replayer or the user's test, and tells how it went. */
#include "reduce/reducer.h"

#include <stdarg.h>
#include <stdio.h>

void tell(const struct reducer *r, const char *format, ...)
{
	struct line progress;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(progress.text, sizeof progress.text, format, arguments);
	va_end(arguments);
	r->request->tell(r->request->context, progress.text);
}

const char *command_of(const struct reduce_request *request)
{
	if (request->test)
		return request->test;
	return request->replayer ? request->replayer : DEFAULT_REPLAYER;
}

static bool check_has_run(const struct reducer *r, const struct sighting *sighting)
{
	int status = sighting->end.status;

	return sighting_has_fault(sighting) ||
	       (status != CANNOT_EXECUTE && status != NO_SUCH_COMMAND) ||
	       fail(r->err, ST_SYSTEM,
		    "the shell cannot %s the command of --%s, or one that it calls",
		    status == NO_SUCH_COMMAND ? "find" : "execute",
		    r->request->test ? "test" : "replayer");
}

static bool run_command(struct reducer *r, struct draft draft, struct sighting *sighting)
{
	bool is_test = r->request->test != NULL;
	double left = r->deadline > 0 ? r->deadline - seconds_now() : r->timeout;
	struct child_request child = { .command = command_of(r->request),
				       .argument = draft.path,
				       .timeout = left < r->timeout ? left : r->timeout,
				       .take_line = is_test ? NULL : sighting_take_line,
				       .context = sighting };

	sighting_start(sighting);
	activity_begin("replaying", 0);
	if (left > 0 && !child_run(&child, &sighting->end, r->err))
		return false;
	if (left <= 0 || (sighting->end.timed_out && left < r->timeout)) {
		r->is_out_of_time = true;
		return fail(r->err, ST_LIMIT, "--time-limit is over");
	}
	if (!is_test)
		sighting_finish(sighting);
	else if (!sighting->end.status && !sighting->end.timed_out)
		sighting->kind = FAULT_BY_TEST;
	r->outcome->reduction.runs++;
	return check_has_run(r, sighting);
}

bool replay(struct reducer *r, struct draft draft, const struct digest *key,
	    struct sighting *sighting_ret, bool *is_new_ret)
{
	const struct sighting *known = key ? history_find(&r->history, *key) : NULL;

	*is_new_ret = !known;
	if (known) {
		*sighting_ret = *known;
		return true;
	}
	return run_command(r, draft, sighting_ret) &&
	       (!key || history_add(&r->history, *key, sighting_ret, r->err) ||
		fail_in(r->err, "%s", r->space.path));
}

static struct line size_words(const struct candidate *candidate)
{
	struct line words = { "" };
	uint64_t bytes = 0;

	vec_each(part, &candidate->data.parts)
		bytes += part->bytes.to == SIZE_MAX ? 0 : part->bytes.to - part->bytes.from;
	line_add(&words, "%s", label_of(candidate->events.count, "record", "records").text);
	if (bytes)
		line_add(&words, ", %s chosen", label_size(bytes).text);
	return words;
}

static const char *outcome_words(const struct sighting *sighting, bool shows)
{
	if (shows)
		return "the fault is there";
	if (sighting->end.timed_out)
		return "it ran out of time";
	return sighting->kind ? "it fails in another way" : "the fault is gone";
}

bool shows_fault(struct reducer *r, struct draft draft, const struct candidate *candidate,
		 enum occasion occasion, bool *shows_ret)
{
	bool has_aliases = occasion == OF_RESULT && r->request->policy->renames.len, is_new;
	struct digest key = candidate_digest(candidate);
	struct sighting sighting;

	*shows_ret = false;
	for (unsigned try = 0; try < r->request->tries && !*shows_ret; try++) {
		digest_add_number(&key, r->process);
		if (!replay(r, draft, occasion == OF_CANDIDATE ? &key : NULL, &sighting, &is_new))
			return false;
		*shows_ret = fault_is_in(&r->fault, &r->outline, &sighting, candidate, has_aliases);
		if (is_new)
			tell(r, "run %s, %s (%s): %s", label_count(r->outcome->reduction.runs).text,
			     r->stage, size_words(candidate).text,
			     outcome_words(&sighting, *shows_ret));
	}
	return true;
}
