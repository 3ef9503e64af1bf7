#include "capture/liveness.h"

#include "base/text.h"
#include "capture/events.h"
#include "store/folder.h"

#include <limits.h>
#include <stdio.h>
#include <sys/file.h>

#define ADVICE "stop it first, or pass --assume-stopped"
/* In /proc/<pid>/stat, counted from the field after the command's name. */
#define START_TIME_FIELD 19

struct proc_text {
	char text[1024];
};

/* Processes come and go, and some are not ours to see. Any other failure could hide a writer. */
static bool is_out_of_sight(void)
{
	return errno == ENOENT || errno == ESRCH || errno == EACCES || errno == EPERM;
}

/* The text is empty if the file is out of sight. */
static bool read_proc(const char *process, const char *name, struct proc_text *out,
		      struct error *err)
{
	struct span room = { (uint8_t *)out->text, sizeof out->text - 1 };
	char path[64];
	size_t got = 0;

	snprintf(path, sizeof path, "/proc/%s/%s", process, name);

	int fd = io_open(AT_FDCWD, path, O_RDONLY);
	bool ok = (fd >= 0 && io_read(fd, room, &got)) || is_out_of_sight() ||
		  fail_errno(err, "%s", path);
	out->text[got] = '\0';
	io_drop(&fd);
	return ok;
}

static bool started_at(const char *pid, struct span start, bool *found_ret, struct error *err)
{
	struct proc_text stat;

	if (!read_proc(pid, "stat", &stat, err))
		return false;

	const char *field = strrchr(stat.text, ')');
	if (!field || strlen(field) < 3 || field[2] == 'Z')
		return true;
	for (int i = 0; field && i <= START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	*found_ret = field &&
		     span_equal(span_cut(span_of(field + 1), 0, strcspn(field + 1, " ")), start);
	return true;
}

static bool writes_to(const char *pid, const struct stat *events, bool *found_ret,
		      struct error *err)
{
	struct strings fds = { 0 };
	struct arena scratch = { 0 };
	char path[64];

	snprintf(path, sizeof path, "/proc/%s/fd", pid);

	bool ok = folder_names(AT_FDCWD, path, &scratch, &fds, err) || is_out_of_sight() ||
		  fail_in(err, "%s", path);
	vec_each(fd, &fds) {
		char target[PATH_MAX];
		struct stat link, file;

		/* The name is tested first, since a stat can hang on someone else's dead mount. The
		 * link's own mode tells how the file was opened. */
		snprintf(path, sizeof path, "/proc/%s/fd/%s", pid, *fd);
		ssize_t len = readlink(path, target, sizeof target);
		*found_ret |= len > 0 &&
			      span_ends((struct span){ (uint8_t *)target, len }, "/" EVENTS_NAME) &&
			      lstat(path, &link) == 0 && link.st_mode & S_IWUSR &&
			      stat(path, &file) == 0 && file.st_dev == events->st_dev &&
			      file.st_ino == events->st_ino;
	}
	free(fds.at);
	arena_free(&scratch);
	return ok;
}

struct search {
	const struct tree *tree;
	struct strings pids;
	struct arena text;
	struct error *err;
};

/* Inside a container the folder's pid is not the host's, so every process is a candidate. */
static bool find_writer(struct search *s, struct span start, const struct stat *events,
			const char **pid_ret)
{
	*pid_ret = NULL;
	if (!s->pids.len && !folder_names(AT_FDCWD, "/proc", &s->text, &s->pids, s->err))
		return errno == ENOENT || fail_in(s->err, "/proc");
	vec_each(name, &s->pids) {
		bool found = false;
		uint64_t pid;

		if (!parse_decimal(span_of(*name), &pid) || pid == (uint64_t)getpid())
			continue;
		if (!(events ? writes_to(*name, events, &found, s->err)
			     : started_at(*name, start, &found, s->err)))
			return false;
		if (found)
			*pid_ret = *name;
	}
	return true;
}

static bool refuse(const struct search *s, const struct entry *entry, const char *pid)
{
	error_set(s->err, ST_REFUSED, "the capture's writer is still running%s%s; " ADVICE,
		  pid ? " as process " : "", pid ? pid : "");
	return tree_blame(s->tree, entry, s->err);
}

/* The marker is "<boot id> <start time>". */
static bool check_marker(struct search *s, const struct entry *marker, bool strict)
{
	struct proc_text boot;
	struct buf content = { 0 };
	const char *pid = NULL;
	bool ok = read_proc("sys", "kernel/random/boot_id", &boot, s->err) &&
		  tree_load(s->tree, marker, 256, &content, s->err);
	struct span line = buf_span(&content);

	if (strchr(boot.text, '\n'))
		*strchr(boot.text, '\n') = ' ';
	while (ok && line.len && is_one_of(line.data[line.len - 1], "\r\n "))
		line.len--;
	if (ok && *boot.text && span_starts(line, boot.text)) {
		ok = find_writer(s, span_from(line, strlen(boot.text)), NULL, &pid) &&
		     (!pid || refuse(s, marker, pid));
	} else if (ok && strict) {
		error_set(
			s->err, ST_REFUSED,
			"the marker is from another boot, so the writer may be running on another "
			"node; pass --assume-stopped if it is not");
		ok = tree_blame(s->tree, marker, s->err);
	}
	buf_free(&content);
	return ok;
}

/* Older writers make no marker, and one that hits its size limit removes it early. */
static bool check_events(struct search *s, const struct process *process)
{
	uint8_t last[TRAILER_SIZE] = { 0 };
	struct span end = { last, sizeof last };
	const char *pid = NULL;
	struct reader reader;
	struct stat st;

	if (!reader_open(s->tree, process->events, &reader, s->err))
		return false;

	bool ok = reader.size < end.len || reader_read(&reader, reader.size - end.len, end, s->err);
	if (ok && flock(reader.fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		ok = refuse(s, process->events, NULL);
	if (ok && !(process->manifest && record_is_trailer(end)))
		ok = (fstat(reader.fd, &st) == 0 || fail_errno(s->err, "%s", s->tree->name)) &&
		     find_writer(s, end, &st, &pid) && (!pid || refuse(s, process->events, pid));
	return reader_close(&reader, ok, s->err);
}

bool liveness_check(const struct capture *capture, bool strict, struct error *err)
{
	struct search s = { &capture->tree, .err = err };
	bool ok = true;

	/* A container is a snapshot, whatever its markers say. */
	vec_each(process, &capture->processes) {
		if (!ok || capture->tree.type != TREE_FOLDER)
			break;
		ok = (!process->marker || process->marker->type != ENTRY_FILE ||
		      check_marker(&s, process->marker, strict)) &&
		     (!process->events || check_events(&s, process));
	}
	free(s.pids.at);
	arena_free(&s.text);
	return ok;
}
