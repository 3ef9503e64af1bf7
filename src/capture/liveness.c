#include "capture/liveness.h"

#include "base/text.h"
#include "capture/events.h"
#include "capture/running.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>

#define MARKER_SIZE_MOST 256

/* `pid` is 0 if it is not known. */
static bool refuse(const struct tree *tree, const struct entry *entry, uint64_t pid,
		   struct error *err)
{
	char process[48] = "";

	if (pid)
		snprintf(process, sizeof process, " as process %" PRIu64, pid);
	error_set(
		err, ST_REFUSED,
		"the capture's writer is still running%s; stop it first, or pass --assume-stopped",
		process);
	return tree_blame(tree, entry, err);
}

/* The line is "<boot id> <start time>". */
static bool check_marker_line(const struct tree *tree, const struct entry *marker, struct span line,
			      bool strict, struct error *err)
{
	struct proc_text boot;
	uint64_t start, pid;

	if (!running_boot_id(&boot, err))
		return false;
	while (line.len && is_one_of(line.data[line.len - 1], "\r\n "))
		line.len--;
	if (*boot.text && span_starts(line, boot.text)) {
		if (!parse_decimal(span_from(line, strlen(boot.text)), &start))
			return true;
		return running_since(start, &pid, err) && (!pid || refuse(tree, marker, pid, err));
	}
	if (!strict)
		return true;
	error_set(err, ST_REFUSED,
		  "the marker is from another boot, so the writer may be running on another "
		  "node; pass --assume-stopped if it is not");
	return tree_blame(tree, marker, err);
}

static bool check_marker(const struct tree *tree, const struct entry *marker, bool strict,
			 struct error *err)
{
	struct buf content = { 0 };
	bool ok = tree_load(tree, marker, MARKER_SIZE_MOST, &content, err) &&
		  check_marker_line(tree, marker, buf_span(&content), strict, err);

	buf_free(&content);
	return ok;
}

/* Older writers make no marker, and one that hits its size limit removes it early. */
static bool check_log(const struct tree *tree, const struct process *process,
		      const struct reader *log, struct error *err)
{
	uint8_t last[TRAILER_SIZE] = { 0 };
	struct mut_span end = MUT_OF_ARRAY(last);
	struct stat st;
	uint64_t pid;

	if (log->size >= end.len && !reader_read(log, log->size - end.len, end, err))
		return false;
	if (flock(log->fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		return refuse(tree, process->events, 0, err);
	if (process->manifest && record_is_trailer(mut_view(end)))
		return true;
	if (fstat(log->fd, &st) != 0)
		return fail_errno(err, "%s", tree->name);
	return running_writer_of(&st, &pid, err) &&
	       (!pid || refuse(tree, process->events, pid, err));
}

static bool check_process(const struct tree *tree, const struct process *process, bool strict,
			  struct error *err)
{
	struct reader log;

	if (process->marker && process->marker->type == ENTRY_FILE &&
	    !check_marker(tree, process->marker, strict, err))
		return false;
	if (!process->events)
		return true;
	return reader_open(tree, process->events, &log, err) &&
	       reader_close(&log, check_log(tree, process, &log, err), err);
}

bool liveness_check(const struct capture *capture, bool strict, struct error *err)
{
	/* A container is a snapshot, whatever its markers say. */
	if (capture->tree.type != TREE_FOLDER)
		return true;
	vec_each(process, &capture->processes)
		if (!check_process(&capture->tree, process, strict, err))
			return false;
	return true;
}
