/* Pairs processes by the names of their folders, and learns their pids and GPUs. */
#include "base/text.h"
#include "capture/ending.h"
#include "capture/manifest.h"
#include "code/code.h"
#include "code/elf/target.h"
#include "compare/session.h"

static bool learn_process(struct session *s, struct process_pair *process,
			  const struct manifest *manifest, struct error *err)
{
	uint64_t devices = 0, number;

	vec_each(token, &manifest->tokens) {
		bool is_number = parse_decimal(token->text, &number);
		const char *gpu;

		if (token->key == KEY_DEVICE_COUNT && is_number)
			devices = number;
		/* An earlier process of the same pid is not the one that --process names. */
		if (token->key == KEY_PID && is_number && process->pid == UINT64_MAX &&
		    !is_process_name(span_of(process->old->folder)))
			process->pid = number;
		if (token->key == KEY_ARCH_NAME &&
		    !((gpu = arena_copy(&s->text, token->text, err)) &&
		      vec_push(&process->gpus, err, gpu)))
			return false;
	}
	if (!manifest->is_whole || process->gpus.len < devices)
		process->gpus.len = 0;
	strings_sort_unique(&process->gpus);
	return true;
}

static bool learn_manifest(struct session *s, size_t file, struct error *err)
{
	struct process_pair *process = process_of(s, file);
	struct manifest manifest = { 0 };
	bool ok = manifest_load(&s->old->tree, entry_of(s->old, file), &s->policy->rules.limits,
				&manifest, err) &&
		  manifest_identifiers(&manifest, &s->identifiers, err);

	if (ok && process)
		ok = learn_process(s, process, &manifest, err);
	manifest_free(&manifest);
	return ok;
}

bool pid_is_wanted(const struct session *s, uint64_t pid)
{
	for (size_t i = 0; i < s->old->processes.len; i++)
		if (s->processes[i].pid == pid && !s->processes[i].must_go)
			return true;
	return !cut_chooses_processes(&s->policy->cut);
}

static bool decide_process(const struct session *s, struct process_pair *process, struct error *err)
{
	const struct cut *cut = &s->policy->cut;
	enum process_end end;
	struct events events;

	process->must_go = cut_chooses_processes(cut);
	vec_each(wanted, &cut->processes)
		process->must_go &= *wanted != process->pid;
	if (!process->must_go || !cut->crashed || !process->old->events)
		return true;
	if (!events_survey(&s->old->tree, process->old, &events, err) ||
	    !process_end_of(&s->old->tree, process->old, &events, &s->policy->rules.limits, &end,
			    err))
		return false;
	process->must_go = end == PROCESS_FINISHED;
	return true;
}

/* Event numbers mean nothing unless they are of one log. */
static bool check_one_log(const struct session *s, struct error *err)
{
	size_t logs = 0;

	for (size_t i = 0; i < s->old->processes.len; i++)
		logs += !s->processes[i].must_go && s->processes[i].old->events;
	return logs == 1 || !(s->policy->cut.events.len || s->policy->kept_data.parts.len) ||
	       fail(err, ST_REFUSED, "%s: --only-events and --keep-data need exactly one process",
		    s->old->tree.name);
}

static const struct process *namesake(const struct capture *side, const char *folder)
{
	const struct entry *inside = tree_find(&side->tree, *folder ? folder : EVENTS_NAME);
	uint32_t number = inside ? side->places[file_of(side, inside)].process : NO_PROCESS;

	if (number == NO_PROCESS || strcmp(side->processes.at[number].folder, folder) != 0)
		return NULL;
	return &side->processes.at[number];
}

static bool pair_process(struct session *s, struct process_pair *process, struct error *err)
{
	process->new = namesake(s->new, process->old->folder);
	if (!decide_process(s, process, err))
		return false;
	if (process->must_go && process->new)
		return note_process_difference(s, s->old, process->old,
					       "is still there, though no --process names it", err);
	if (process->must_go || process->new || !process->old->events)
		return true;
	process->is_skipped = true;
	return note_process_difference(
		s, s->old, process->old,
		cut_chooses_processes(&s->policy->cut)
			? "the process is missing"
			: "the process is missing, which --process would explain",
		err);
}

bool pair_processes(struct session *s, struct error *err)
{
	for (size_t i = 0; i < s->old->processes.len; i++)
		s->processes[i] = (struct process_pair){ .old = &s->old->processes.at[i],
							 .pid = s->old->processes.at[i].pid };
	for (size_t i = 0; i < s->old->tree.entries.len; i++)
		if (s->old->places[i].role == ROLE_MANIFEST && !learn_manifest(s, i, err))
			return false;
	for (size_t i = 0; i < s->old->processes.len; i++)
		if (!pair_process(s, &s->processes[i], err))
			return false;
	vec_each(process, &s->new->processes)
		if (!namesake(s->old, process->folder) &&
		    !note_process_difference(s, s->new, process,
					     "the process is only in the scrubbed capture", err))
			return false;
	return check_one_log(s, err);
}

static bool learn_launched_gpu(struct session *s, struct process_pair *process,
			       const struct link *link, struct error *err)
{
	size_t file = process_find(process->old, STORE_CODE_OBJECTS, link->old);
	struct buf head = { 0 };

	if (link->use != USE_LAUNCH || file == NO_FILE)
		return true;

	bool ok = tree_load(&s->old->tree, entry_of(s->old, file), CODE_HEAD_SIZE, &head, err);
	struct elf_target target = elf_target_of(buf_span(&head));
	const char *gpu;

	buf_free(&head);
	if (!ok || !target.is_one_gpu)
		return ok;
	return (gpu = arena_copy(&s->text, span_of(target.text), err)) &&
	       vec_push(&process->gpus, err, gpu);
}

/* Without a manifest's list, a process had the GPUs that it launched code for. */
bool learn_launched_gpus(struct session *s, struct error *err)
{
	for (size_t i = 0; i < s->old->processes.len; i++) {
		struct process_pair *process = &s->processes[i];

		if (process->gpus.len || !rules_allow(&s->policy->rules, on_request(KIND_UNUSED)))
			continue;
		vec_each(piece, &process->pieces)
			vec_each(counted, &piece->links)
				if (!learn_launched_gpu(s, process, &counted->link, err))
					return false;
		strings_sort_unique(&process->gpus);
	}
	return true;
}
