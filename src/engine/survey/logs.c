/* The findings that concern a log as a whole. */
#include "base/text.h"
#include "engine/survey/steps.h"

#include <stdio.h>

struct log_survey {
	const struct subject *s;
	const struct log_index *log;
	struct file_facts *facts;
	struct error *err;
};

static bool add_unknown(const struct log_survey *l, struct range where, const char *why)
{
	struct finding unknown = { .kind = KIND_UNKNOWN_VERSION,
				   .offset = where.from,
				   .size = where.to - where.from,
				   .why = why };

	return add_finding(l->s, l->facts, unknown, l->err);
}

/* Where the tables that fit a log disagree on something that this job relies on. */
static bool survey_disputes(const struct log_survey *l)
{
	const struct events *events = &l->log->events;
	const struct cut *cut = &l->s->job->policy->cut;
	const struct {
		bool matters;
		const char *about;
	} disputes[DISPUTE_COUNT] = {
		[DISPUTE_PRIVATE] = { true, "holds an identifier, a handle or a path" },
		[DISPUTE_BUFFER] = { selection_withholds(l->s->selection), "names a buffer" },
		[DISPUTE_STREAM_CAPTURE] = { cut->has_until && cut->until < events->last_sequence,
					     "begins or ends a stream capture" },
		[DISPUTE_VALUES] = { l->log->loses_values, "holds values" },
		[DISPUTE_CALL] = { cut->events.len, "is of one call or another" },
	};

	for (enum dispute i = 0; i < DISPUTE_COUNT; i++) {
		struct line why;

		if (!disputes[i].matters || !events->disputed[i].to)
			continue;
		snprintf(why.text, sizeof why.text,
			 "no launch shows how its calls are numbered, and the tables disagree on "
			 "whether this one %s",
			 disputes[i].about);
		if (!add_unknown(l, events->disputed[i], why.text))
			return false;
	}
	return true;
}

static bool survey_version(const struct log_survey *l)
{
	const struct numbering *numbering = &l->log->events.numbering;
	const struct range version = { 4, 6 };
	struct line why;

	snprintf(why.text, sizeof why.text,
		 "version %u is newer than %u, and was read by record shape", numbering->version,
		 version_newest());
	if (numbering->version && !numbering->known && !add_unknown(l, version, why.text))
		return false;
	if (numbering->is_old && !numbering->table &&
	    !add_unknown(l, version, "its launches have an id that no table gives them"))
		return false;
	if (l->log->values.first_unknown.to &&
	    !add_unknown(l, l->log->values.first_unknown,
			 "the tables do not say which of this record's bytes are values"))
		return false;
	vec_each(call, &l->log->unknown_calls) {
		snprintf(why.text, sizeof why.text, "call %u has a layout that the tables lack",
			 call->id);
		if (!add_unknown(l, call->first, why.text))
			return false;
	}
	return true;
}

static bool tail_is_finding(const struct log_index *log)
{
	const struct events *events = &log->events;

	if (!log->cut.drops_records)
		return events->tail;
	/* Threads write out of order, so a record from before the cut may lie in the tail. */
	return events->tail == TAIL_CORRUPT && log->records && !log->cut.renumbers &&
	       log->records != log->cut.last - events->first_sequence + 1;
}

bool survey_log(const struct subject *s, size_t file, struct file_facts *facts, struct error *err)
{
	const struct log_index *log = &s->index->processes[index_place(s->index, file).process].log;
	struct log_survey l = { .s = s, .log = log, .facts = facts, .err = err };

	facts->is_accounted_for = true;
	return survey_version(&l) && survey_disputes(&l) &&
	       (!tail_is_finding(log) || add_finding(s, facts, tail_finding(&log->events), err));
}
