#include "store/journal.h"

#include "base/digest.h"
#include "store/durability.h"
#include "store/member.h"
#include "store/reader.h"

#include <stdio.h>

#define JOURNAL_NAME "journal"
#define DRAFT_NAME "journal.draft"
/* The heading is followed by four NUL-terminated fields for each step. */
#define HEADING "hrrscrub journal 1\n"

bool journal_absent(const struct workdir *work, struct error *err)
{
	if (faccessat(work->fd, JOURNAL_NAME, F_OK, 0) == 0)
		return fail(err, ST_REFUSED,
			    "another run was interrupted here just now; run again");
	return errno == ENOENT || fail_errno(err, "cannot examine %s", work->name);
}

void journal_free(struct journal *journal)
{
	free(journal->steps.at);
	arena_free(&journal->text);
}

static bool add_to_digest(void *digest, struct span chunk, uint64_t offset, struct error *err)
{
	(void)offset;
	(void)err;
	digest_add(digest, chunk);
	return true;
}

static bool digest_file(const struct tree *tree, const struct entry *entry,
			struct digest_text *text_ret, struct error *err)
{
	struct digest digest = { { 0 } };
	bool ok = tree_stream(tree, entry, 0, add_to_digest, &digest, err);

	*text_ret = digest_text(digest);
	return ok;
}

bool journal_add(struct journal *journal, const struct tree *tree, enum step_type type,
		 const char *staged, const char *path, struct error *err)
{
	struct digest_text digest = { "" };
	struct step step = { .type = type, .path = path };

	return (type != STEP_REPLACE || digest_file(tree, tree_find(tree, path), &digest, err)) &&
	       (step.staged = arena_copy(&journal->text, span_of(staged), err)) &&
	       (step.expected = arena_copy(&journal->text, span_of(digest.text), err)) &&
	       vec_push(&journal->steps, err, step);
}

bool journal_write(const struct journal *journal, struct workdir *work, struct error *err)
{
	struct buf text = { 0 };
	bool ok = buf_append(&text, span_of(HEADING), err);
	int fd = -1;

	vec_each(step, &journal->steps) {
		const char type[] = { (char)step->type, '\0' };
		const char *fields[] = { type, step->staged, step->path, step->expected };

		for (size_t i = 0; ok && i < COUNT_OF(fields); i++)
			ok = buf_append(&text,
					(struct span){ .data = span_of(fields[i]).data,
						       .len = strlen(fields[i]) + 1 },
					err);
	}
	ok = ok && (((fd = io_open(work->fd, DRAFT_NAME, O_WRONLY | O_CREAT | O_EXCL)) >= 0 &&
		     io_write(fd, buf_span(&text)) && io_sync(fd) && io_close(&fd) &&
		     renameat(work->fd, DRAFT_NAME, work->fd, JOURNAL_NAME) == 0 &&
		     io_sync(work->fd) && io_sync(work->parent)) ||
		    fail_errno(err, "cannot write the journal"));
	io_drop(&fd);
	buf_free(&text);
	return ok;
}

static bool do_step(const struct step *step, const struct workdir *work, int folder)
{
	const char *name = path_base(step->path);
	struct stat st;

	if (step->type == STEP_DELETE)
		return unlinkat(folder, name, 0) == 0 || errno == ENOENT ||
		       ((errno == EISDIR || errno == EPERM) &&
			unlinkat(folder, name, AT_REMOVEDIR) == 0);
	/* A staged file that is gone was moved by the run before, so its target must be there. */
	return renameat(work->fd, step->staged, folder, name) == 0 ||
	       (errno == ENOENT && fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) == 0);
}

/* It goes before the files that it names: whoever found it without them would take its steps for
 * done, and go on to delete what the records still use. */
static bool retire(struct workdir *work, struct error *err)
{
	return (unlinkat(work->fd, JOURNAL_NAME, 0) == 0 ? io_sync(work->fd) : errno == ENOENT) ||
	       fail_errno(err, "cannot remove the journal");
}

static bool replaces_log(const struct step *step)
{
	return step->type == STEP_REPLACE && strcmp(path_base(step->path), JOURNAL_LOG_NAME) == 0;
}

/* Steps whose order does not matter to replay, and which therefore share their syncs. */
struct round {
	struct table folders, added;
};

static void round_free(struct round *round)
{
	table_free(&round->folders);
	table_free(&round->added);
}

/* The logs change after all that they will name, and before what they named goes. A new folder
 * comes before its files. */
static bool starts_new_round(const struct round *round, const struct step *before,
			     const struct step *step)
{
	return replaces_log(step) != replaces_log(before) ||
	       (step->type == STEP_DELETE) != (before->type == STEP_DELETE) ||
	       table_has(&round->added, path_parent(step->path));
}

static bool take_step(const struct step *step, const struct workdir *work, struct round *round,
		      struct error *err)
{
	if (!table_insert(&round->folders, path_parent(step->path), err) ||
	    (step->type == STEP_ADD && !table_insert(&round->added, span_of(step->path), err)))
		return false;

	int folder = io_open_parent(work->parent, step->path);
	if (folder < 0)
		return (step->type == STEP_DELETE && errno == ENOENT) ||
		       fail_errno(err, "cannot open the folder of %s", step->path);

	bool ok = do_step(step, work, folder) ||
		  fail_errno(err, "cannot %s %s", step->type == STEP_DELETE ? "remove" : "write",
			     step->path);
	io_drop(&folder);
	return ok;
}

bool journal_finish(const struct journal *journal, struct workdir *work, struct error *err)
{
	const struct step *steps = journal->steps.at;
	bool ok = true;

	for (size_t i = 0; ok && i < journal->steps.len;) {
		struct round round = { 0 };

		do
			ok = take_step(&steps[i++], work, &round, err);
		while (ok && i < journal->steps.len &&
		       !starts_new_round(&round, &steps[i - 1], &steps[i]));
		ok = ok && sync_folders(work->parent, &round.folders, err);
		round_free(&round);
	}
	return ok && retire(work, err) && workdir_remove(work, err) &&
	       (io_sync(work->parent) || fail_errno(err, "cannot sync"));
}

/* A journal may have come with the capture, so no step may reach outside it. */
static bool parse(struct journal *journal, struct span text, struct error *err)
{
	struct tree names = TREE_EMPTY;
	char *copy = arena_copy(&journal->text, text, err);
	bool sound = span_starts(text, HEADING), ok = copy != NULL;

	for (size_t at = strlen(HEADING); ok && sound && at < text.len;) {
		const char *fields[4];

		for (size_t i = 0; i < COUNT_OF(fields); i++) {
			fields[i] = copy + min_size(at, text.len);
			at += strlen(fields[i]) + 1;
		}

		struct step step = { .type = (enum step_type)fields[0][0],
				     .staged = fields[1],
				     .path = fields[2],
				     .expected = fields[3] };
		const char *clean = member_path(&names, step.path, err);
		ok = clean || err->status == ST_CORRUPT;
		sound = at <= text.len && clean && *clean && strcmp(clean, step.path) == 0 &&
			strspn(step.staged, "0123456789") == strlen(step.staged) &&
			(step.type == STEP_ADD || step.type == STEP_REPLACE ||
			 step.type == STEP_DELETE);
		ok = ok && vec_push(&journal->steps, err, step);
	}
	if (!sound)
		journal->steps.len = 0;
	tree_close(&names);
	return ok;
}

/* A journal that no longer fits the capture comes out empty. Following it would overwrite newer
 * records or, if its staged files were lost, delete the only copies. What it had added by then is
 * only clean code. */
bool journal_load(const struct tree *tree, const struct entry *work, struct journal *journal,
		  const char **folder_ret, struct error *err)
{
	const struct entry *file = tree_find_in(tree, work->path, JOURNAL_NAME);
	struct buf text = { 0 };
	bool ok =
		(*folder_ret = arena_copy(&journal->text, path_parent(work->path), err)) &&
		(!file || file->type != ENTRY_FILE ||
		 (tree_load(tree, file, GIB, &text, err) && parse(journal, buf_span(&text), err)));

	buf_free(&text);
	for (size_t i = 0; ok && i < journal->steps.len; i++) {
		const struct step *step = &journal->steps.at[i];
		const struct entry *target = tree_find_in(tree, *folder_ret, step->path);
		struct digest_text now = { "" };

		if (step->type == STEP_DELETE)
			continue;
		if (step->type == STEP_REPLACE && target && target->type == ENTRY_FILE)
			ok = digest_file(tree, target, &now, err);

		bool pending = tree_find_in(tree, work->path, step->staged);
		bool as_before = step->type == STEP_REPLACE ? strcmp(now.text, step->expected) == 0
							    : !target;
		if (pending != as_before || !(pending || target))
			journal->steps.len = 0;
	}
	return ok;
}
