#include "reduce/workspace.h"

#include "engine/code_memo.h"
#include "engine/open.h"
#include "store/folder.h"

#include <inttypes.h>
#include <stdio.h>

#define DRAFTS "candidates"
/* One part in this many of the memory limit holds what is known of the code in earlier drafts. */
#define MEMO_SHARE 4

static bool remove_drafts(const struct workspace *space, struct error *err)
{
	return faccessat(space->work.fd, DRAFTS, F_OK, 0) != 0 ||
	       folder_remove(space->work.fd, DRAFTS, err);
}

bool workspace_open(struct workspace *space, const struct job *job, struct error *err)
{
	const char *output = job->to.path;
	const char *folder = path_split(&space->text, output, &space->name, err);

	space->job = job;
	if (!folder || !(space->memo = code_memo_make(job->resources.memory / MEMO_SHARE, err)))
		return false;
	if ((space->parent = io_open(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY)) < 0)
		return fail_errno(err, "cannot write %s in %s", output, folder);
	space->work = workdir_beside(space->parent, space->name);
	if (!(space->path = path_join(&space->text, folder, space->work.name, err)))
		return false;
	if (!workdir_claim(&space->work, err) || !remove_drafts(space, err))
		return fail_in(err, "%s", output);
	return (mkdirat(space->work.fd, DRAFTS, PRIVATE_FOLDER) == 0 && io_sync(space->parent)) ||
	       fail_errno(err, "cannot write in %s", space->path);
}

void workspace_close(struct workspace *space, bool keeps_journal)
{
	struct error ignored; /* the next run clears what this one cannot */

	if (!keeps_journal)
		(void)workdir_remove(&space->work, &ignored);
	else if (space->work.fd >= 0)
		(void)remove_drafts(space, &ignored);
	workdir_abandon(&space->work);
	io_drop(&space->parent);
	code_memo_free(space->memo);
	table_free(&space->plain_blobs);
	arena_free(&space->text);
}

bool draft_start(struct workspace *space, const char *name, struct draft *draft_ret,
		 struct error *err)
{
	const char *holder = arena_printf(&space->text, err, "%s/" DRAFTS "/%ld-%" PRIu64,
					  space->path, (long)getpid(), ++space->drafts);

	if (!holder)
		return false;
	if (mkdirat(AT_FDCWD, holder, PRIVATE_FOLDER) != 0)
		return fail_errno(err, "cannot create %s", holder);
	*draft_ret = (struct draft){ holder, path_join(&space->text, holder, name, err) };
	return draft_ret->path != NULL;
}

static bool list_process(const struct capture *capture, size_t process, struct items *items,
			 struct error *err)
{
	const char *folder = capture->processes.at[process].folder;
	size_t prefix = *folder ? strlen(folder) + 1 : 0;

	for (size_t i = 0; i < capture->tree.entries.len; i++) {
		const struct entry *entry = &capture->tree.entries.at[i];
		struct place place = capture->places[i];

		if (place.process != process || place.role == ROLE_FOREIGN ||
		    place.role == ROLE_LEFTOVER || !entry_has_content(entry) ||
		    strlen(entry->path) <= prefix)
			continue;
		if (!vec_push(items, err,
			      (struct item){ .path = entry->path + prefix, .origin = entry }))
			return false;
	}
	return true;
}

bool draft_copy(struct workspace *space, const struct capture *capture, size_t process,
		struct draft *draft_ret, struct error *err)
{
	const char *name = path_base(capture->processes.at[process].folder);
	struct resources resources = space->job->resources;
	struct sink sink = SINK_EMPTY;
	struct items items = { 0 };
	bool ok = draft_start(space, is_process_name(span_of(name)) ? name : "capture", draft_ret,
			      err) &&
		  list_process(capture, process, &items, err) &&
		  sink_open(&sink,
			    &(struct destination){ .path = draft_ret->path, .is_scratch = true },
			    &capture->tree, err) &&
		  sink_commit(&sink, &items, resources.threads, resources.memory, err);

	sink_close(&sink);
	free(items.at);
	return ok;
}

static struct job job_on(const struct workspace *space, struct draft draft)
{
	return (struct job){ .policy = space->job->policy,
			     .resources = space->job->resources,
			     .activity = space->job->activity,
			     .input = draft.path,
			     .assume_stopped = true };
}

bool draft_derive(struct workspace *space, struct draft base, const struct policy *policy,
		  struct job_run *run_ret, struct draft *draft_ret, struct error *err)
{
	struct job job = job_on(space, base);

	*run_ret = JOB_RUN_EMPTY;
	if (!draft_start(space, path_base(base.path), draft_ret, err))
		return false;
	job.purpose = PURPOSE_SCRUB;
	job.policy = policy;
	job.memo = space->memo;
	job.plain_blobs = &space->plain_blobs;
	job.resources.memory -= job.resources.memory / MEMO_SHARE;
	job.to = (struct destination){ .path = draft_ret->path,
				       .is_scratch = true,
				       .links_input = true };
	return engine_run(&job, run_ret, err);
}

bool draft_open(const struct workspace *space, struct draft draft, struct capture *capture_ret,
		size_t *process_ret, struct error *err)
{
	struct job job = job_on(space, draft);
	bool recovered;

	/* As for a scrub, an archive is then spooled beside the output and not in TMPDIR. */
	job.purpose = PURPOSE_SCRUB;
	job.to = space->job->to;
	if (!open_input(&job, capture_ret, &recovered, err))
		return false;
	for (*process_ret = 0; *process_ret < capture_ret->processes.len; ++*process_ret)
		if (capture_ret->processes.at[*process_ret].events)
			return true;
	return fail(err, ST_REFUSED, "%s: has lost its " EVENTS_NAME, draft.path);
}

bool draft_publish(struct workspace *space, struct draft draft, struct error *err)
{
	if (!io_rename_new(AT_FDCWD, draft.path, space->parent, space->name))
		return fail_errno(err, "cannot create %s", space->job->to.path);
	if (io_sync(space->parent))
		return true;
	/* The result may not survive a power cut. Take it back, since exit 2 means no output. */
	error_set_errno(err, "cannot sync the folder of %s", space->job->to.path);
	(void)renameat(space->parent, space->name, AT_FDCWD, draft.path);
	return false;
}

void draft_remove(struct draft *draft)
{
	struct error ignored; /* workspace_close tries again */

	if (draft->holder)
		(void)folder_remove(AT_FDCWD, draft->holder, &ignored);
	*draft = (struct draft){ 0 };
}
