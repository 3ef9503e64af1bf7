#include "engine/survey/code_judge.h"

#include "engine/select/targets.h"
#include "engine/survey/decider.h"

static bool entry_is_needed(const void *gpus, struct span id)
{
	return target_fits(id, gpus);
}

static bool holds_gpu_code(const struct findings *found, bool count_unreadable)
{
	vec_each(image, &found->images)
		if (image->for_gpu || (count_unreadable &&
				       strcmp(image->format, code_format_name(CODE_UNKNOWN)) == 0))
			return true;
	return false;
}

/* Its bytes are the program's input or expected output, so none of them may change. */
static bool judge_buffer(const struct policy *policy, struct code_turn *turn,
			 struct code_outcome *outcome, struct error *err)
{
	struct findings *found = &outcome->found;
	bool unclean = outcome->changed;
	size_t kept = 0;

	vec_each(finding, &found->list) {
		bool is_word = kind_is_secret_word(finding->kind);
		bool needs_edit = finding->action == ACTION_FAILS || action_edits(finding->action);

		unclean |= needs_edit && !is_word;
		if (is_word && action_edits(finding->action))
			finding->action =
				(uint8_t)rules_decide(&policy->rules, finding->kind, REMEDY_NONE);
		if (!needs_edit || is_word)
			found->list.at[kept++] = *finding;
	}
	found->list.len = kept;
	if (!unclean)
		return true;

	struct detector d = detector_for(&policy->rules, &turn->scratch->matcher, err);
	struct detection whole = { .kind = KIND_CODE_IN_BUFFER,
				   .size = turn->first->entry->size,
				   .why = "changing it could change what the program computes" };
	struct detections detections = { 0 };
	struct edits none = { 0 };
	bool ok = detections_add(&d, NULL, whole, (struct span){ 0 }, &detections) &&
		  resolve_detections(policy, d.matcher, &detections,
				     found->images.len ? 0 : NO_IMAGE, found, &none, err);

	detections_free(&detections);
	edits_free(&none);
	return ok;
}

/* Unreadable code can only be left out with its whole file. If that file is the whole input, it
 * cannot be left out, and its findings count as unchecked. */
static bool goes_as_unreadable(const struct subject *s, struct findings *found)
{
	bool is_in_capture = s->index->capture->form == FORM_CAPTURE, goes = false;

	vec_each(finding, &found->list)
		goes |= finding->kind == KIND_UNREADABLE && finding->action == ACTION_LEFT_OUT;
	vec_each(finding, &found->list)
		if (goes)
			finding->action = is_in_capture ? ACTION_LEFT_OUT : ACTION_UNCHECKED;
	if (goes)
		found->choices.len = 0;
	return goes;
}

/* Whether `check` came across the file in a package or a search. Only its GPU code is then of
 * interest. If the user names a library of objects or bitcode, all of it is judged. */
static bool is_incidental(const struct subject *s)
{
	enum form form = s->index->capture->form;

	return !job_edits(s->job) &&
	       (form == FORM_PACKAGE || (form == FORM_CODE_FILE && s->job->among_others));
}

static bool skips_host_code(const struct subject *s, const struct code_turn *turn)
{
	return is_incidental(s) || (s->index->capture->form == FORM_CODE_FILE &&
				    code_is_host_program(buf_span(turn->bytes)));
}

static enum code_use use_of(const struct subject *s, const struct queued_code *code)
{
	if (!(s->selection->files[code->file].uses & USES_OF_DATA))
		return USED_AS_CODE;
	return code->may_be_data ? USED_AS_DATA : USED_AS_BOTH;
}

bool judge_code(const struct subject *s, struct code_turn *turn, bool edit,
		struct judged_code *judged_ret, struct error *err)
{
	size_t file = turn->first->file;
	enum code_use use = use_of(s, turn->first);
	bool is_data = use != USED_AS_CODE;
	const struct strings *gpus = selection_gpus(s->selection, file);
	struct code_request request = {
		.policy = s->job->policy,
		.edit = edit && !is_data,
		.use = use,
		.skips_host_code = skips_host_code(s, turn),
		.entry_is_needed = gpus ? entry_is_needed : NULL,
		.entry_context = gpus,
		.roots = selection_roots(s->selection, file),
		.hook = renaming_hook(s->renaming),
	};
	struct code_outcome outcome = { 0 };
	bool ok = code_pass(&request, turn->scratch, turn->bytes, &outcome, err);

	*judged_ret = (struct judged_code){ 0 };

	/* With no GPU code in it, even the tables of a library are host code. */
	if (ok && is_incidental(s) && !holds_gpu_code(&outcome.found, true)) {
		findings_free(&outcome.found);
		outcome = (struct code_outcome){ .found.host_bytes = turn->first->entry->size };
	}

	bool is_code =
		ok && (!turn->first->may_be_data || holds_gpu_code(&outcome.found, !is_data));
	if (is_code && is_data) {
		ok = judge_buffer(s->job->policy, turn, &outcome, err);
	} else if (is_code) {
		judged_ret->goes = goes_as_unreadable(s, &outcome.found);
		judged_ret->changes = outcome.changed && !judged_ret->goes;
	}
	if (is_code && ok && (ok = (judged_ret->found = alloc_array(1, sizeof outcome.found, err))))
		*judged_ret->found = outcome.found;
	else
		findings_free(&outcome.found);
	return ok;
}
