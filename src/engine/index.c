#include "engine/index.h"

#include "base/text.h"
#include "base/workers.h"
#include "capture/manifest.h"
#include "engine/kept_events.h"
#include "engine/log_index.h"
#include "engine/process_choice.h"
#include "engine/values.h"
#include "engine/variable_uses.h"
#include "engine/whole_log.h"

static bool add_text(struct index *index, struct strings *list, struct span text, struct error *err)
{
	const char *copy = arena_copy(&index->text, text, err);

	return copy && vec_push(list, err, copy);
}

static bool learn_process(struct index *index, struct process_index *process,
			  const struct manifest *manifest, struct error *err)
{
	uint64_t devices = 0, number;

	vec_each(token, &manifest->tokens) {
		bool is_number = parse_decimal(token->text, &number);

		if (token->key == KEY_PID && is_number && process->pid == UINT64_MAX &&
		    token->pid == UINT64_MAX)
			process->pid = number;
		if (token->key == KEY_DEVICE_COUNT && is_number)
			devices = number;
		if (token->key == KEY_ARCH_NAME &&
		    !add_text(index, &process->gpus, token->text, err))
			return false;
	}
	if (!manifest->is_whole || process->gpus.len < devices)
		process->gpus.len = 0;
	strings_sort_unique(&process->gpus);
	return true;
}

static bool learn_manifest(struct index *index, size_t file, const struct manifest *manifest,
			   struct error *err)
{
	uint32_t process = index_place(index, file).process;

	return manifest_identifiers(manifest, &index->identifiers, err) &&
	       (process == NO_PROCESS ||
		learn_process(index, &index->processes[process], manifest, err));
}

static bool learn_manifests(struct index *index, const struct limits *limits, struct error *err)
{
	const struct tree *tree = &index->capture->tree;
	bool ok = true;

	for (size_t i = 0; ok && i < index_file_count(index); i++) {
		struct manifest manifest = { 0 };

		if (index_place(index, i).role != ROLE_MANIFEST)
			continue;
		ok = manifest_load(tree, index_entry(index, i), limits, &manifest, err) &&
		     (learn_manifest(index, i, &manifest, err) ||
		      tree_blame(tree, index_entry(index, i), err));
		manifest_free(&manifest);
	}
	return ok;
}

struct surveying {
	struct index *index;
	const struct policy *policy;
	struct resources resources;
};

static bool cut_log(struct task task, struct error *err)
{
	const struct surveying *s = task.context;
	struct log_index *log = &s->index->processes[task.index].log;

	log->kept_data = s->policy->kept_data;
	if (!log->events.process)
		return true;
	if (!log_cut_find(&log->events, s->policy, s->resources, &log->cut, err))
		return false;

	struct finding tail = tail_finding(&log->events);
	log->tail_stays = log->events.tail && !log->cut.drops_records &&
			  !action_edits(rules_decide(&s->policy->rules, tail.kind, tail.remedy));
	return true;
}

static bool prepare_log(struct task task, struct error *err)
{
	const struct surveying *s = task.context;
	struct log_index *log = &s->index->processes[task.index].log;

	if (!log->events.process)
		return true;
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (action_edits(rules_decide(&s->policy->rules, kind, REMEDY_SAFE)))
			log->safe_removals |= KIND_BIT(kind);
	log->loses_buffers = rules_remove(&s->policy->rules, KIND_BUFFER);
	log->loses_values = rules_remove(&s->policy->rules, KIND_ARGUMENT);
	log->counts_values =
		log->loses_values || note_leaves_little(&s->index->note, NOTE_ARGUMENTS);
	return hash_net_build(&log->net, log->events.process, err) && check_kept_data(log, err) &&
	       (!log->counts_values || find_memory(s->index->capture, task.index, log, err));
}

struct finding tail_finding(const struct events *events)
{
	bool torn = events->tail == TAIL_TORN;

	return (struct finding){ .kind = torn ? KIND_LEFTOVER : KIND_UNREADABLE,
				 .remedy = torn ? REMEDY_SAFE : REMEDY_ON_REQUEST,
				 .offset = events->whole_len,
				 .size = events->process->events->size - events->whole_len,
				 .why = torn ? "an incomplete last record"
					     : "records behind a corrupt length" };
}

static void note_use(struct index *index, size_t file, const struct reference *reference)
{
	if (file == NO_FILE)
		return;

	struct file_index *uses = &index->files[file];
	*(reference->count ? &uses->uses : &uses->cut_uses) |= USE_BIT(reference->use);
	if (reference->count && reference->kept <= KEPT_WHOLE)
		*(reference->kept ? &uses->whole_uses : &uses->open_uses) |=
			USE_BIT(reference->use);
}

static void note_uses(struct index *index, size_t number)
{
	const struct process *process = &index->capture->processes.at[number];

	vec_each(reference, &index->processes[number].log.references) {
		note_use(index, reference->file, reference);
		if (!reference->type)
			note_use(index, process_find(process, STORE_BLOBS, reference->hash),
				 reference);
	}
	vec_each(object, &process->stores[STORE_CODE_OBJECTS]) {
		size_t blob = process_find(process, STORE_BLOBS, object->hash);

		if (blob != NO_FILE)
			index->files[blob].is_also_code_object = true;
	}
}

bool index_frame(const struct capture *capture, const struct policy *policy,
		 struct resources resources, struct index *index_ret, struct error *err)
{
	struct index *index = index_ret;
	struct surveying surveying = { .index = index, .policy = policy, .resources = resources };
	size_t processes = capture->processes.len;

	*index = (struct index){ .capture = capture };
	if (!(index->processes = alloc_array(processes, sizeof *index->processes, err)) ||
	    !(index->files = alloc_array(index_file_count(index), sizeof *index->files, err)))
		return false;
	for (size_t i = 0; i < processes; i++)
		index->processes[i].pid = capture->processes.at[i].pid;
	return learn_manifests(index, &policy->rules.limits, err) &&
	       choose_processes(index, policy, resources.threads, err) &&
	       workers_run(resources.threads, processes, cut_log, NULL, &surveying, err);
}

bool index_take(const struct capture *capture, const struct policy *policy,
		struct resources resources, const struct log_reader *also, struct index *index_ret,
		struct error *err)
{
	struct index *index = index_ret;
	struct surveying surveying = { .index = index, .policy = policy };
	size_t processes = capture->processes.len;
	unsigned threads = resources.threads;

	if (!index_frame(capture, policy, resources, index, err) ||
	    !note_load(capture, &index->note, err) ||
	    !workers_run(threads, processes, prepare_log, NULL, &surveying, err) ||
	    !index_logs(index, threads, also, err) || !count_dropped_logs(index, threads, err))
		return false;
	for (size_t i = 0; i < processes; i++)
		note_uses(index, i);
	return !rules_remove(&policy->rules, KIND_UNUSED) ||
	       find_idle_variables(index, threads, err);
}

void index_free(struct index *index)
{
	for (size_t i = 0; index->processes && i < index->capture->processes.len; i++) {
		free(index->processes[i].gpus.at);
		log_index_free(&index->processes[i].log);
	}
	free(index->processes);
	free(index->files);
	free(index->staying_pids.at);
	needles_free(&index->identifiers);
	arena_free(&index->text);
	*index = (struct index){ 0 };
}
