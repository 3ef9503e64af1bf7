#include "report/words.h"

#include <inttypes.h>
#include <stdio.h>

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "error", "findings", "unchecked", "passes", "clean" };

	return names[verdict];
}

const char *match_basis_name(enum match_basis basis)
{
	return basis == MATCH_BUILD_ID ? "build-id" : "code-hash";
}

const char *process_name(const struct plan *plan, uint32_t process)
{
	if (process == NO_PROCESS)
		return NULL;
	return *plan->capture.processes.at[process].folder
		       ? plan->capture.processes.at[process].folder
		       : ".";
}

const char *file_name(const struct plan *plan, size_t file)
{
	enum role role = plan->capture.places[file].role;

	if (plan->job.policy->rules.want_values)
		return plan_entry(plan, file)->path;
	if (role == ROLE_REGIONS)
		return "(a file in regions/)";
	return role == ROLE_FOREIGN ? "(a foreign file)" : plan_entry(plan, file)->path;
}

struct line finding_place(const struct plan *plan, const struct sighted *s)
{
	const struct finding *f = s->finding;
	const char *entry = s->image && s->image->entry ? s->image->entry : "";
	bool whole_file = !s->image && !f->offset && f->size == plan_entry(plan, s->file)->size;
	char offset[32] = "";
	struct line raw;

	if (!whole_file)
		snprintf(offset, sizeof offset, " at 0x%" PRIx64, f->offset);
	snprintf(raw.text, sizeof raw.text, "%s%s%s%s%s%s, %s", file_name(plan, s->file),
		 *entry ? ", " : "", entry, f->section ? ", " : "", f->section ? f->section : "",
		 offset, label_size(f->size).text);
	return escaped(raw.text);
}

const char *finding_state(const struct plan *plan, enum action action)
{
	return action_edits(action) && !plan_goes_ahead(plan) ? "found" : action_name(action);
}

bool finding_is_open(const struct plan *plan, enum action action)
{
	return action_blocks(action) || (action_edits(action) && !plan_edits(plan));
}

struct line acceptance_warning(const struct acceptance *acceptance)
{
	struct line line;

	snprintf(line.text, sizeof line.text, "the policy's acceptance of %s %s matched nothing",
		 kind_table[acceptance->kind].name, digest_text(acceptance->fingerprint).text);
	return line;
}
