/* Turns the difference between the input and the result into a journal, and follows it. Files are
 * replaced and never edited, so a hard link from elsewhere keeps the old content. */
#include "base/activity.h"
#include "store/journal.h"
#include "store/sink.h"

static bool stage_item(struct sink *sink, const struct item *item, struct journal *journal,
		       struct error *err)
{
	const struct entry *old = tree_find(sink->tree, item->path);
	struct staged_name staged =
		staged_name(item->fresh ? item->staged.id : stash_reserve(&sink->stash));
	int fd = -1;

	if (!activity_continue(err))
		return false;

	bool ok = (item->fresh || mkdirat(sink->work.fd, staged.text, PRIVATE_FOLDER) == 0) &&
		  (fd = io_open(sink->work.fd, staged.text, O_RDONLY)) >= 0 &&
		  adopt_attributes(fd, item->origin);

	io_drop(&fd);
	if (!ok)
		return fail_errno(err, "cannot give %s/%s its mode and owner", sink->name,
				  item->path);
	/* journal_add reads the old file for its digest, and fails if it has changed. */
	return journal_add(journal, sink->tree, old ? STEP_REPLACE : STEP_ADD, staged.text,
			   item->path, err);
}

static bool plan_steps(struct sink *sink, const struct items *items, struct journal *journal,
		       struct error *err)
{
	static const enum stage stages[] = { STAGE_CONTENT, STAGE_EVENTS, STAGE_MANIFESTS };
	const struct tree *tree = sink->tree;

	/* New folders first, so that one round of syncs serves them all. */
	vec_each(item, items)
		if (!item->fresh && !tree_find(tree, item->path) &&
		    !stage_item(sink, item, journal, err))
			return false;
	for (size_t i = 0; i < COUNT_OF(stages); i++)
		vec_each(item, items)
			if (item->fresh && item->stage == stages[i] &&
			    !stage_item(sink, item, journal, err))
				return false;
	for (size_t i = tree->entries.len; i--;)
		if (!items_find(items, tree->entries.at[i].path) &&
		    !journal_add(journal, tree, STEP_DELETE, "", tree->entries.at[i].path, err))
			return false;
	return true;
}

/* A folder that we may not write to would stop the job halfway. */
static bool check_access(const struct sink *sink, const struct journal *journal, struct error *err)
{
	struct span checked = { 0 };

	vec_each(step, &journal->steps) {
		struct span parent = path_parent(step->path);
		char folder[PATH_MAX];

		if (span_equal(parent, checked))
			continue;
		checked = parent;
		*(char *)mempcpy(folder, parent.data, parent.len) = '\0';
		if (parent.len && faccessat(sink->tree->input_fd, folder, W_OK, 0) != 0 &&
		    errno != ENOENT)
			return fail_errno(err, "cannot write in %s/%s", sink->name, folder);
	}
	return true;
}

/* Syncing can take long, and the captured program may have resumed meanwhile. Its new records would
 * be lost, or would stay without having been searched. */
static bool check_unchanged(const struct tree *tree, const struct items *items, struct error *err)
{
	vec_each(item, items) {
		const struct entry *old = tree_find(tree, item->path);
		struct stat st;

		if (!old || old->type != ENTRY_FILE)
			continue;
		if (fstatat(tree->input_fd, old->path, &st, AT_SYMLINK_NOFOLLOW) != 0)
			return fail_errno(err, "%s", old->path);
		if (!entry_check(old, &st, old->path, err))
			return false;
	}
	return true;
}

bool commit_in_place(struct sink *sink, const struct items *items, unsigned threads,
		     struct error *err)
{
	struct journal journal = { 0 };
	bool ok = plan_steps(sink, items, &journal, err) && check_access(sink, &journal, err);

	activity_begin("syncing", 0);
	ok = ok && ((workdir_sync(&sink->work, sink->stash.next, threads, err) &&
		     activity_continue(err) && check_unchanged(sink->tree, items, err) &&
		     journal_write(&journal, &sink->work, err)) ||
		    fail_in(err, "%s", sink->name));
	/* Signals are not heeded from here on: finishing is the quickest way to a tidy capture. */
	if (ok && !journal_finish(&journal, &sink->work, err)) {
		workdir_abandon(&sink->work);
		ok = fail_in(err, "%s still replays, and running again will finish it", sink->name);
	}
	journal_free(&journal);
	return ok;
}
