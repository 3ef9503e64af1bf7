/* The list of renames and deletions that turns a capture into its scrubbed form. It is written
 * once every new file, final counts included, is whole and synced in the work folder. From then
 * on, whoever finds it can finish the job, and each step leaves a capture that replays. */
#ifndef STORE_JOURNAL_H
#define STORE_JOURNAL_H

#include "store/tree.h"
#include "store/workdir.h"

/* The file whose records name the others. */
#define JOURNAL_LOG_NAME "events.bin"

enum step_type { STEP_ADD = 'A', STEP_REPLACE = 'R', STEP_DELETE = 'D' };

struct step {
	enum step_type type;
	const char *staged; /* a name in the work folder */
	const char *path;
	const char *expected; /* a digest of the file that is replaced */
};

struct journal {
	VEC(struct step) steps;
	struct arena text;
};

/* Fails if the work folder holds a journal, which only journals_recover may touch. */
bool journal_absent(const struct workdir *work, struct error *err);
bool journal_add(struct journal *journal, const struct tree *tree, enum step_type type,
		 const char *staged, const char *path, struct error *err);
bool journal_write(const struct journal *journal, struct workdir *work, struct error *err);
/* Does the steps that are not done yet, in order, and then removes the work folder. */
bool journal_finish(const struct journal *journal, struct workdir *work, struct error *err);
/* Reads the journal of the work folder `work`. Its paths are relative to *folder_ret. */
bool journal_load(const struct tree *tree, const struct entry *work, struct journal *journal,
		  const char **folder_ret, struct error *err);
void journal_free(struct journal *journal);

/* Finishes or discards the interrupted runs in a folder tree, which must then be listed again
 * if *any_ret is set. */
bool journals_recover(const struct tree *tree, bool *any_ret, struct error *err);
/* Changes the listing, and nothing on disk, to what finishing those runs would give. */
bool journals_preview(struct tree *tree, struct error *err);

#endif
