#include "engine/open.h"
#include "engine/steps.h"

bool inspection_of_file(struct plan *plan, size_t file, struct workspace *work,
			struct inspection *ins_ret, struct error *err)
{
	struct findings **found = &plan->files[file].found;

	if (!*found && !(*found = alloc_array(1, sizeof **found, err)))
		return false;
	*ins_ret = inspection_start(&plan->job.policy->rules, work, *found, err);
	return true;
}

bool report_file(struct plan *plan, size_t file, struct sighting seen, struct error *err)
{
	struct inspection ins;
	bool leave_out;

	seen.size = plan_entry(plan, file)->size;
	if (!inspection_of_file(plan, file, NULL, &ins, err) ||
	    !inspection_report(&ins, seen, &leave_out))
		return false;
	if (leave_out)
		plan->files[file].fate = FATE_LEFT_OUT;
	return true;
}

bool not_verified(const struct plan *plan, const struct entry *entry, struct error *err)
{
	error_set(err, ST_SYSTEM,
		  "the scrubbed file would not pass `check`; does a pattern match the mask 'x'?");
	return tree_blame(&plan->capture.tree, entry, err);
}

static bool inspect(struct plan *plan, struct error *err)
{
	return learn_identifiers(plan, err) && inspect_manifests(plan, err) &&
	       inspect_events(plan, err) && inspect_code_files(plan, err) &&
	       follow_references(plan, err) && inspect_other_files(plan, err) &&
	       inspect_signatures(plan, err) && gather_folders(plan, err) &&
	       inspect_buffers(plan, err) && tree_unchanged(&plan->capture.tree, err);
}

bool plan_run(const struct job *job, struct plan *plan_ret, struct error *err)
{
	struct plan *plan = plan_ret;

	*plan = (struct plan){ *job, CAPTURE_EMPTY, SINK_EMPTY };
	if (!open_input(job, &plan->capture, &plan->written, err) ||
	    !(plan->files = alloc_array(plan_file_count(plan), sizeof *plan->files, err)) ||
	    !(plan->processes =
		      alloc_array(plan->capture.processes.len, sizeof *plan->processes, err)) ||
	    !survey_events(plan, err))
		return false;
	if (job->purpose == PURPOSE_IDENTIFY && plan->capture.tree.type != TREE_FILE)
		return true;

	bool ok = (job->purpose != PURPOSE_SCRUB ||
		   sink_open(&plan->sink, &job->to, &plan->capture.tree, err)) &&
		  inspect(plan, err);
	if (ok)
		take_tally(plan);
	if (ok && plan_goes_ahead(plan))
		ok = name_changed_files(plan, err) && rewrite_events(plan, err) &&
		     rewrite_manifests(plan, err) && publish(plan, err);
	sink_close(&plan->sink);
	if (!ok)
		plan->verdict = VERDICT_ERROR;
	return ok;
}

static void free_findings(struct findings *found)
{
	if (found)
		findings_free(found);
	free(found);
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; plan->files && i < plan_file_count(plan); i++) {
		free_findings(plan->files[i].found);
		free_findings(plan->files[i].owns_code ? plan->files[i].code : NULL);
	}
	free(plan->files);
	free(plan->processes);
	free(plan->folders.at);
	free(plan->unknown_keys.at);
	needles_free(&plan->identifiers);
	arena_free(&plan->text);
	capture_close(&plan->capture);
}

struct digest plan_identity(const struct plan *plan)
{
	struct digest digest = { { 0 } };

	for (size_t i = 0; i < plan->capture.processes.len; i++) {
		uint8_t headers[8];

		put_le(headers, sizeof headers, plan->processes[i].events.identity);
		digest_add(&digest, span_of(plan->capture.processes.at[i].folder));
		digest_add(&digest, (struct span){ headers, sizeof headers });
	}
	if (plan->capture.tree.type == TREE_FILE) {
		vec_each(image, &plan->files[0].code->images) {
			struct digest identity = image_identity(image);

			digest_add(&digest, (struct span){ identity.bytes, sizeof identity });
		}
	}
	return digest;
}
