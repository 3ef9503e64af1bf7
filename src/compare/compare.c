#include "capture/public_names.h"
#include "compare/session.h"

struct checker *session_checker(const struct session *s, unsigned worker,
				const struct process_pair *process, struct error *err)
{
	struct checker *c = &s->checkers[worker];

	c->gpus = process && process->gpus.len ? &process->gpus : NULL;
	c->err = err;
	return c;
}

static bool keep_difference(struct comparison_result *result, const char *file, const char *what,
			    struct error *err)
{
	struct difference difference;

	if (result->first.len == DIFFERENCES_KEPT)
		return true;
	difference.file = arena_copy(&result->text, span_of(file), err);
	difference.what = arena_copy(&result->text, span_of(what), err);
	return difference.file && difference.what && vec_push(&result->first, err, difference);
}

static bool note_named(struct comparison_result *result, const char *file, struct error *err)
{
	result->differences++;
	return file && keep_difference(result, file, err->text, err);
}

bool differences_append(struct comparison_result *result, const struct comparison_result *more,
			struct error *err)
{
	result->differences += more->differences;
	result->records += more->records;
	vec_each(difference, &more->first)
		if (!keep_difference(result, difference->file, difference->what, err))
			return false;
	return true;
}

bool note_difference(const struct session *s, struct comparison_result *result,
		     const struct capture *side, size_t file, struct error *err)
{
	const char *name = entry_of(side, file)->path;

	if (err->status != ST_CORRUPT)
		return false;
	if (!s->policy->rules.want_values && result->first.len < DIFFERENCES_KEPT)
		name = public_file_name(side, file, &result->text, err);
	return note_named(result, name, err);
}

bool note_log_difference(const struct session *s, struct comparison_result *result,
			 const struct process_pair *process, struct error *err)
{
	return note_difference(s, result, s->old, file_of(s->old, process->old->events), err);
}

bool note_named_difference(const struct session *s, const char *name, const char *how,
			   struct error *err)
{
	error_set(err, ST_CORRUPT, "%s", how);
	return note_named(s->result, name, err);
}

bool note_process_difference(const struct session *s, const struct capture *side,
			     const struct process *process, const char *how, struct error *err)
{
	size_t number = (size_t)(process - side->processes.at);
	const char *name = shown_process_name(side, number, s->policy->rules.want_values,
					      &s->result->text, err);

	return name && note_named_difference(s, name, how, err);
}

static bool session_start(struct session *s, struct error *err)
{
	size_t files = s->old->tree.entries.len;

	if (!(s->processes = alloc_array(s->old->processes.len, sizeof *s->processes, err)) ||
	    !(s->files = alloc_array(files, sizeof *s->files, err)) ||
	    !(s->is_paired = alloc_array(s->new->tree.entries.len, sizeof *s->is_paired, err)) ||
	    !(s->checkers = alloc_array(s->request->threads, sizeof *s->checkers, err)))
		return false;
	for (size_t i = 0; i < files; i++)
		s->files[i] = (struct file_links){ .code = NO_FILE,
						   .data = NO_FILE,
						   .registered_at = UINT64_MAX };
	for (size_t i = 0; i < s->request->threads; i++)
		s->checkers[i] = (struct checker){ .rules = &s->policy->rules,
						   .map = s->request->map,
						   .has_acceptances = s->policy->acceptances.len,
						   .identifiers = &s->identifiers,
						   .payload_memory = &s->payload_memory };
	return true;
}

static void session_free(struct session *s)
{
	for (size_t i = 0; s->processes && i < s->old->processes.len; i++) {
		struct process_pair *process = &s->processes[i];

		vec_each(piece, &process->pieces)
			log_facts_free(piece);
		free(process->pieces.at);
		free(process->gpus.at);
		free(process->allocations.at);
		free(process->memory.at);
		free(process->times.at);
		counted_numbers_free(&process->kept);
	}
	for (size_t i = 0; s->checkers && i < s->request->threads; i++)
		checker_free(&s->checkers[i]);
	free(s->processes);
	free(s->files);
	free(s->kept_links.at);
	free(s->is_paired);
	free(s->checkers);
	needles_free(&s->identifiers);
	arena_free(&s->text);
}

bool compare_captures(const struct compare_request *request, struct comparison_result *result_ret,
		      struct error *err)
{
	/* A thread takes from the first budget before the second, so that none waits for ever. */
	struct session s = { .request = request,
			     .old = request->old,
			     .new = request->new,
			     .policy = request->policy,
			     .file_memory = BUDGET_OF(request->memory / 2),
			     .payload_memory = BUDGET_OF(request->memory / 2),
			     .result = result_ret };

	if (s.old->form != s.new->form)
		return fail(err, ST_REFUSED, "a capture cannot be compared with a single file");

	bool ok = session_start(&s, err) && pair_processes(&s, err) && compare_logs(&s, err) &&
		  learn_launched_gpus(&s, err) && follow_links(&s, err) && compare_notes(&s, err) &&
		  compare_files(&s, err) && check_signatures(&s, err) && check_lookups(&s, err) &&
		  check_variables(&s, err);
	session_free(&s);
	return ok;
}

void comparison_free(struct comparison_result *result)
{
	free(result->first.at);
	arena_free(&result->text);
}
