#include "engine/open.h"

#include "capture/liveness.h"
#include "code/code.h"
#include "code/embedded.h"
#include "engine/carve.h"
#include "names/map_probe.h"
#include "store/journal.h"

#include <sys/file.h>

bool input_may_be_code(struct span head)
{
	head.len = min_size(head.len, CODE_HEAD_SIZE);
	if (code_is_host_program(head))
		return span_starts(head,
				   "\177ELF\2\1"); /* HIP's hosts are 64-bit and little-endian */
	return code_is_likely(head);
}

static bool check_single_file(const struct job *job, const struct tree *tree, struct error *err)
{
	struct buf head = { 0 };
	bool ok = tree_load(tree, tree->entries.at, CODE_HEAD_SIZE, &head, err);

	if (ok && !code_format_of(buf_span(&head)))
		ok = fail(err, ST_NOT_CAPTURE, "%s: not a capture, an archive of one, or GPU code",
			  tree->name);
	else if (ok && job_edits(job) && code_is_host_program(buf_span(&head)))
		ok = fail(err, ST_REFUSED, "%s: a host program can be checked, but not scrubbed",
			  tree->name);
	else if (ok && job->key)
		ok = fail(err, ST_REFUSED, "%s: only a capture can be signed", tree->name);
	buf_free(&head);
	return ok;
}

static bool check_folder(const struct tree *tree, struct error *err)
{
	bool is_capture;

	if (!layout_looks_like_capture(tree->input_fd, "", &is_capture, err))
		return fail_in(err, "%s", tree->name);
	return is_capture || fail(err, ST_NOT_CAPTURE,
				  "%s: not a capture: no " EVENTS_NAME
				  " here or in a pid-N folder (--recursive searches below)",
				  tree->name);
}

static bool changes_folder(const struct job *job, const struct tree *tree)
{
	return job->purpose == PURPOSE_SCRUB && job_is_in_place(job) && tree->type == TREE_FOLDER;
}

static bool may_be_code_or_map(struct span head)
{
	return input_may_be_code(head) || map_may_start(head);
}

static bool list_tree(const struct job *job, struct tree *tree, struct error *err)
{
	struct listing_rules rules = { .limits = &job->policy->rules.limits,
				       .wanted_name = EVENTS_NAME,
				       .wants_content = job_edits(job) ? input_may_be_code
								       : may_be_code_or_map,
				       .find_code = embedded_find,
				       .skips_code = job_edits(job) };

	if (tree->type == TREE_FOLDER && !check_folder(tree, err))
		return false;
	rules.spool_folder = destination_spool_folder(
		job->purpose == PURPOSE_SCRUB ? &job->to : NULL, job->input, &tree->text, err);
	return rules.spool_folder && tree_list(tree, &rules, err);
}

/* An archive without code is a package all the same if it holds a map, which must be reported. */
static bool read_package(struct capture *capture, struct error *err)
{
	bool has_map = false;

	if (layout_read_package(capture, input_may_be_code, err))
		return true;
	vec_each(entry, &capture->tree.entries)
		if (err->status == ST_NOT_CAPTURE && entry->type == ENTRY_FILE && !has_map &&
		    !entry_is_map(&capture->tree, entry, &has_map, err))
			return false;
	return has_map;
}

static bool list_and_classify(const struct job *job, struct capture *capture, struct error *err)
{
	struct tree *tree = &capture->tree;

	if (!list_tree(job, tree, err))
		return false;

	bool may_be_package =
		!job_edits(job) && tree->type != TREE_FOLDER && !tree_has_name(tree, EVENTS_NAME);
	if (may_be_package && !carve_code(tree, &job->policy->rules.limits, err))
		return false;
	if (may_be_package && (tree->type == TREE_PACKED || tree->entries.len > 1))
		return read_package(capture, err);
	if (tree->type == TREE_FILE && !check_single_file(job, tree, err))
		return false;
	if (tree->type == TREE_PACKED && !layout_find_root(tree, err))
		return false;
	/* After an interrupted in-place run, `check` judges the files as they lie. A copy is made
	 * of the files as they will be once that run is finished. */
	if (job_edits(job) && !changes_folder(job, tree) && !journals_preview(tree, err))
		return false;
	return layout_read(capture, err);
}

static bool list(const struct job *job, struct capture *capture, struct error *err)
{
	if (list_and_classify(job, capture, err))
		return true;
	if (err->status == ST_NOT_CAPTURE && capture->tree.holds_code)
		error_set(err, ST_ONLY_CODE,
			  "%s: not a capture, but an archive of code, which can be checked and not "
			  "scrubbed",
			  capture->tree.name);
	return false;
}

/* Readers share the lock, so that none of them sees an in-place run halfway. */
static bool lock(const struct job *job, struct capture *capture, struct error *err)
{
	const struct tree *tree = &capture->tree;
	bool exclusive = job->purpose == PURPOSE_SCRUB && job_is_in_place(job);

	if (exclusive && !S_ISDIR(tree->input_stat.st_mode) && !S_ISREG(tree->input_stat.st_mode))
		return fail(err, ST_REFUSED, "%s: a pipe or device cannot be scrubbed in place",
			    tree->name);
	if (strcmp(job->input, "-") == 0 ||
	    lock_now(tree->input_fd, exclusive ? LOCK_EX : LOCK_SH, err))
		return true;
	return fail_in(err, "%s", tree->name);
}

/* A run on a whole capture and one on a pid-N folder of it lock different folders. */
static bool check_overlapping_runs(const struct capture *capture, struct error *err)
{
	const struct tree *tree = &capture->tree;
	bool ok = true;

	vec_each(process, &capture->processes) {
		int fd = ok ? io_open_folder(tree->input_fd,
					     *process->folder ? process->folder : "..")
			    : -1;

		ok = ok && ((fd >= 0 ? lock_now(fd, LOCK_SH, err)
				     : errno == EACCES || fail_errno(err, "cannot lock")) ||
			    fail_in(err, "%s", tree->name));
		io_drop(&fd);
	}
	return ok;
}

static bool start_digest(const struct job *job, struct tree *tree, struct error *err)
{
	return !job->digest || tree->type == TREE_FOLDER || sha256_start(&tree->input_hash, err);
}

bool open_input(const struct job *job, struct capture *capture_ret, bool *recovered_ret,
		struct error *err)
{
	struct capture *capture = capture_ret;
	struct tree *tree = &capture->tree;

	*capture = CAPTURE_EMPTY;
	*recovered_ret = false;
	if ((job_edits(job) && !destination_check(&job->to, job->input, err)) ||
	    !tree_open(tree, job->input, err) || !start_digest(job, tree, err) ||
	    !lock(job, capture, err) || !list(job, capture, err) ||
	    (!job->assume_stopped && !liveness_check(capture, job_is_in_place(job), err)))
		return false;
	if (!changes_folder(job, tree))
		return true;
	if (!check_overlapping_runs(capture, err) || !journals_recover(tree, recovered_ret, err))
		return false;
	return !*recovered_ret || list(job, capture, err);
}
