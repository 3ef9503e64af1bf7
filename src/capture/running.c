#include "capture/running.h"

#include "base/activity.h"
#include "base/text.h"
#include "capture/layout.h"
#include "store/folder.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

/* In /proc/<pid>/stat, counted from the field after the command's name. */
#define START_TIME_FIELD 19
/* A writer that starts later than the look is noticed when its log changes. */
#define FRESH_SECONDS 2

/* A start time, or a file's device and inode. */
struct fact {
	uint64_t key[2], pid;
};

struct survey {
	bool (*examine)(struct survey *survey, const char *process, uint64_t pid,
			struct error *err);
	pthread_mutex_t lock;
	VEC(struct fact) facts;
	time_t fresh_until;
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
	struct mut_span room = { .data = (uint8_t *)out->text, .len = sizeof out->text - 1 };
	struct span text;
	char path[64];

	snprintf(path, sizeof path, "/proc/%s/%s", process, name);

	bool found = io_peek(path, room, &text);
	out->text[found ? text.len : 0] = '\0';
	return found || is_out_of_sight() || fail_errno(err, "%s", path);
}

bool running_boot_id(struct proc_text *id_ret, struct error *err)
{
	if (!read_proc("sys", "kernel/random/boot_id", id_ret, err))
		return false;

	char *end = strchr(id_ret->text, '\n');
	if (end)
		*end = ' ';
	return true;
}

static bool examine_start(struct survey *survey, const char *process, uint64_t pid,
			  struct error *err)
{
	struct fact fact = { .pid = pid };
	struct proc_text stat;

	if (!read_proc(process, "stat", &stat, err))
		return false;

	const char *field = strrchr(stat.text, ')');
	if (!field || strlen(field) < 3 || field[2] == 'Z')
		return true;
	for (int i = 0; field && i <= START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return true;
	fact.key[0] = strtoull(field, NULL, 10);
	return vec_push(&survey->facts, err, fact);
}

/* The name is tested first, since a stat can hang on someone else's dead mount. The link's own
 * mode tells how the file was opened. */
static bool writes_a_log(const char *link_path, struct stat *log_ret)
{
	char target[PATH_MAX];
	ssize_t len = readlink(link_path, target, sizeof target);
	struct stat link;

	return len > 0 &&
	       span_ends((struct span){ .data = (uint8_t *)target, .len = len }, "/" EVENTS_NAME) &&
	       lstat(link_path, &link) == 0 && link.st_mode & S_IWUSR &&
	       stat(link_path, log_ret) == 0;
}

static bool examine_files(struct survey *survey, const char *process, uint64_t pid,
			  struct error *err)
{
	struct strings fds = { 0 };
	struct arena scratch = { 0 };
	char path[64];

	snprintf(path, sizeof path, "/proc/%s/fd", process);

	bool ok = folder_names(AT_FDCWD, path, &scratch, &fds, err) || is_out_of_sight() ||
		  fail_in(err, "%s", path);
	for (size_t i = 0; ok && i < fds.len; i++) {
		struct stat log;

		snprintf(path, sizeof path, "/proc/%s/fd/%s", process, fds.at[i]);
		if (writes_a_log(path, &log))
			ok = vec_push(
				&survey->facts, err,
				(struct fact){ .key = { log.st_dev, log.st_ino }, .pid = pid });
	}
	free(fds.at);
	arena_free(&scratch);
	return ok;
}

static time_t seconds_now(void)
{
	struct timespec now = { 0 };

	(void)clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

/* Inside a container the folder's pid is not the host's, so every process is a candidate. */
static bool take(struct survey *survey, struct error *err)
{
	struct strings names = { 0 };
	struct arena scratch = { 0 };
	bool ok = folder_names(AT_FDCWD, "/proc", &scratch, &names, err) || errno == ENOENT ||
		  fail_in(err, "/proc");

	survey->facts.len = 0;
	for (size_t i = 0; ok && i < names.len; i++) {
		uint64_t pid;

		if (parse_decimal(span_of(names.at[i]), &pid) && pid != (uint64_t)getpid())
			ok = activity_continue(err) &&
			     survey->examine(survey, names.at[i], pid, err);
	}
	if (ok)
		survey->fresh_until = seconds_now() + FRESH_SECONDS;
	free(names.at);
	arena_free(&scratch);
	return ok;
}

static bool find(struct survey *survey, struct fact wanted, uint64_t *pid_ret, struct error *err)
{
	pthread_mutex_lock(&survey->lock);

	bool ok = seconds_now() < survey->fresh_until || take(survey, err);
	*pid_ret = 0;
	vec_each(fact, &survey->facts)
		if (fact->key[0] == wanted.key[0] && fact->key[1] == wanted.key[1])
			*pid_ret = fact->pid;
	pthread_mutex_unlock(&survey->lock);
	return ok;
}

bool running_since(uint64_t start, uint64_t *pid_ret, struct error *err)
{
	static struct survey starts = { .examine = examine_start,
					.lock = PTHREAD_MUTEX_INITIALIZER };

	return find(&starts, (struct fact){ .key = { start } }, pid_ret, err);
}

bool running_writer_of(const struct stat *events, uint64_t *pid_ret, struct error *err)
{
	static struct survey logs = { .examine = examine_files, .lock = PTHREAD_MUTEX_INITIALIZER };

	return find(&logs, (struct fact){ .key = { events->st_dev, events->st_ino } }, pid_ret,
		    err);
}
