#include "engine/code_file.h"

#include "code/code.h"

struct judge {
	struct plan *plan;
	size_t file;
	struct desk *desk;
	VEC(kind_set) accepted;
	struct inspection ins;
	struct error *err;
};

bool code_file_is_doubtful(const struct plan *plan, size_t file)
{
	struct place place = plan->capture.places[file];

	return place.role == ROLE_STORED && place.store == STORE_BLOBS &&
	       !(plan->files[file].uses & USED_AS_CODE);
}

static bool run(struct judge *j, struct findings *found, bool dry)
{
	struct buf *file = &j->desk->file;

	j->ins = inspection_start(&j->plan->job.policy->rules, &j->desk->work, found, j->err);
	j->ins.dry = dry;
	j->ins.seal_room = j->desk->seal_room;
	j->ins.accepted = j->accepted.at;
	j->ins.accepted_len = j->accepted.len;

	bool is_host =
		j->plan->capture.tree.type == TREE_FILE && code_is_host_program(buf_span(file));
	return (is_host ? code_inspect_host_program(&j->ins, buf_span(file))
			: code_inspect_file(&j->ins, file)) ||
	       tree_blame(&j->plan->capture.tree, plan_entry(j->plan, j->file), j->err);
}

/* A fingerprint covers a whole image, so it takes a pass of its own to know what is accepted. */
static bool find_acceptances(struct judge *j)
{
	const struct policy *policy = j->plan->job.policy;
	struct findings found = { 0 };
	bool ok = run(j, &found, true);

	vec_each(image, &found.images) {
		kind_set kinds = 0;

		for (enum kind kind = 0; kind < KIND_COUNT; kind++)
			kinds |= policy_acceptance(policy, image, kind) ? KIND_BIT(kind) : 0;
		ok = ok && vec_push(&j->accepted, j->err, kinds);
	}
	findings_free(&found);
	return ok &&
	       (!j->ins.edits || tree_load(&j->plan->capture.tree, plan_entry(j->plan, j->file),
					   SIZE_MAX, &j->desk->file, j->err));
}

static bool holds_gpu_code(const struct findings *found, bool count_unreadable)
{
	vec_each(image, &found->images)
		if (image->for_gpu || (count_unreadable && strcmp(image->format, "unknown") == 0))
			return true;
	return false;
}

static bool has_action(const struct findings *found, enum kind kind, enum action action)
{
	vec_each(finding, &found->list)
		if (finding->kind == kind && finding->action == action)
			return true;
	return false;
}

/* Its bytes are the program's input or expected output, so none of them may change. */
static bool judge_buffer(struct judge *j, struct findings *found)
{
	struct sighting seen = { KIND_CODE_IN_BUFFER, REMEDY_NONE, 0,
				 plan_entry(j->plan, j->file)->size,
				 .why = "changing it could change what the program computes" };
	size_t kept = 0;
	bool unclean = false;

	vec_each(finding, &found->list) {
		bool needs_edit = finding->action == ACTION_FAILS || action_edits(finding->action);

		unclean |= needs_edit;
		if (needs_edit && finding->kind == KIND_MATCH)
			finding->action = ACTION_FAILS;
		if (!needs_edit || finding->kind == KIND_MATCH)
			found->list.at[kept++] = *finding;
	}
	found->list.len = kept;
	j->ins.image = found->images.len ? 0 : NO_IMAGE;
	return !unclean || inspection_report_fixed(&j->ins, seen);
}

/* Whatever a second look at the scrubbed bytes finds becomes an obstacle. */
static bool verify(struct judge *j, struct findings *found)
{
	struct findings again = { 0 };
	bool ok = run(j, &again, true);

	vec_each(finding, &again.list)
		if (finding->action < ACTION_KEPT)
			ok = ok &&
			     findings_add(
				     found,
				     (struct finding){ finding->offset, finding->size,
						       .kind = finding->kind,
						       .image = finding->image < found->images.len
									? finding->image
									: NO_IMAGE,
						       .why = "it is still there after scrubbing" },
				     j->err);
	findings_free(&again);
	return ok;
}

static bool is_blocked(const struct findings *found)
{
	vec_each(finding, &found->list)
		if (action_blocks(finding->action))
			return true;
	return false;
}

static bool judge(struct judge *j, struct findings *found, bool *is_code_ret)
{
	struct file_plan *file = &j->plan->files[j->file];
	bool is_data = file->uses & USED_AS_DATA;

	j->desk->unsealed = false;
	if ((j->plan->job.policy->acceptances.len && !find_acceptances(j)) ||
	    !run(j, found, is_data || !plan_edits(j->plan)))
		return false;
	*is_code_ret = !code_file_is_doubtful(j->plan, j->file) || holds_gpu_code(found, !is_data);
	if (!*is_code_ret)
		return true;
	if (is_data)
		return judge_buffer(j, found);
	if (has_action(found, KIND_UNREADABLE, ACTION_LEFT_OUT)) {
		bool is_only_file = j->plan->capture.tree.type == TREE_FILE;

		file->fate = FATE_LEFT_OUT;
		vec_each(finding, &found->list)
			finding->action = is_only_file ? ACTION_UNCHECKED : ACTION_LEFT_OUT;
		return true;
	}
	file->fate = j->ins.edits ? FATE_CHANGED : FATE_COPIED;
	j->desk->unsealed = j->ins.unsealed;
	return !j->ins.edits || !plan_edits(j->plan) || is_blocked(found) || verify(j, found);
}

bool code_file_judge(struct plan *plan, size_t file, struct desk *desk, struct error *err)
{
	struct judge j = { plan, file, desk, .err = err };
	struct findings *found = alloc_array(1, sizeof *found, err);
	bool is_code = false, ok = found && judge(&j, found, &is_code);

	free(j.accepted.at);
	if (!ok || !is_code) {
		if (found)
			findings_free(found);
		free(found);
		return ok;
	}
	vec_each(finding, &found->list)
		if (finding->action == ACTION_ACCEPTED) {
			struct acceptance *acceptance = policy_acceptance(
				plan->job.policy, &found->images.at[finding->image], finding->kind);

			if (acceptance)
				acceptance->used = true;
		}
	plan->files[file].code = found;
	plan->files[file].owns_code = true;
	return true;
}
