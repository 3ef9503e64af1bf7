/* What becomes of an in-place run that was interrupted. */
#include "store/journal.h"

#include <stdio.h>

/* A work folder lies at the capture's root, or in a process folder that was scrubbed by itself. */
static bool is_workdir(const struct tree *tree, const struct entry *entry)
{
	struct span parent = path_parent(entry->path);
	char log[PATH_MAX];

	if (entry->type != ENTRY_FOLDER || entry->outside ||
	    strcmp(path_base(entry->path), WORKDIR_IN_PLACE) != 0)
		return false;
	snprintf(log, sizeof log, "%.*s/" JOURNAL_LOG_NAME, (int)parent.len, entry->path);
	return !parent.len || tree_find(tree, log);
}

static bool recover(const struct tree *tree, const struct entry *entry, struct error *err)
{
	int parent = io_open_parent(tree->input_fd, entry->path);
	struct workdir work = workdir_in_place(parent);
	struct journal journal = { 0 };
	const char *folder;
	bool ok = (parent >= 0 || fail_errno(err, "cannot open %s", entry->path)) &&
		  workdir_claim(&work, err) && journal_load(tree, entry, &journal, &folder, err) &&
		  journal_finish(&journal, &work, err);

	workdir_abandon(&work);
	journal_free(&journal);
	io_drop(&parent);
	return ok || fail_in(err, "%s", tree->name);
}

bool journals_recover(const struct tree *tree, bool *any_ret, struct error *err)
{
	*any_ret = false;
	vec_each(entry, &tree->entries) {
		if (is_workdir(tree, entry)) {
			*any_ret = true;
			if (!recover(tree, entry, err))
				return false;
		}
	}
	return true;
}

struct preview {
	bool *gone;
	VEC(struct entry) added;
};

static bool preview_one(struct tree *tree, const struct entry *work, struct preview *p,
			struct error *err)
{
	struct journal journal = { 0 };
	const char *folder;
	bool ok = journal_load(tree, work, &journal, &folder, err);

	for (size_t i = 0; ok && i < journal.steps.len; i++) {
		const struct step *step = &journal.steps.at[i];
		const struct entry *target = tree_find_in(tree, folder, step->path);
		const struct entry *staged = tree_find_in(tree, work->path, step->staged);

		if (target && (staged || step->type == STEP_DELETE))
			p->gone[target - tree->entries.at] = true;
		if (!staged || !entry_has_content(staged))
			continue;

		struct entry moved = *staged;
		moved.source = staged->path;
		ok = (moved.path = path_join(&tree->text, folder, step->path, err)) &&
		     vec_push(&p->added, err, moved);
	}
	journal_free(&journal);
	return ok;
}

bool journals_preview(struct tree *tree, struct error *err)
{
	struct preview p = { .gone = alloc_array(tree->entries.len, sizeof *p.gone, err) };
	bool ok = p.gone != NULL;
	size_t kept = 0;

	vec_each(entry, &tree->entries)
		ok = ok && (!is_workdir(tree, entry) || preview_one(tree, entry, &p, err));
	for (size_t i = 0; ok && i < tree->entries.len; i++)
		if (!p.gone[i])
			tree->entries.at[kept++] = tree->entries.at[i];
	if (ok)
		tree->entries.len = kept;
	vec_each(entry, &p.added)
		ok = ok && vec_push(&tree->entries, err, *entry);
	if (p.added.len)
		tree_sort(tree);
	free(p.added.at);
	free(p.gone);
	return ok;
}
