#include "reduce/child.h"

#include "base/activity.h"
#include "base/text.h"
#include "store/io.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

/* Between SIGTERM and SIGKILL. A command such as srun needs it to end what it has started
 * elsewhere. */
#define GRACE_SECONDS 5
#define LONGEST_PAUSE_MS 50
#define LONGEST_LINE (64 * KIB)
#define PIPE_SIZE_MOST MIB
#define DESCRIPTORS_MOST 1024
#define BY_SIGNAL 128

struct child {
	const struct child_request *request;
	pid_t pid, guardian; /* 0 until they exist */
	int output, lifeline;
	double start;
	uint8_t text[LONGEST_LINE]; /* the start of a line */
	size_t len;
};

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Like guard, it runs after a fork of several threads, and so makes only system calls. */
static _Noreturn void become_shell(const char *script, const char *argument, int output)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	if (setpgid(0, 0) == 0 && setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0 &&
	    nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(output, STDERR_FILENO) >= 0)
		execl("/bin/sh", "sh", "-c", script, "sh", argument, (char *)NULL);
	_exit(CANNOT_EXECUTE);
}

/* A replay must not hold the GPU after hrrscrub is killed. So a second process waits for the end of
 * a pipe that only hrrscrub can write to, and then ends the group. */
static _Noreturn void guard(pid_t group, int lifeline)
{
	char byte;

	setpgid(0, 0);
	for (int fd = 0; fd < DESCRIPTORS_MOST; fd++)
		if (fd != lifeline)
			close(fd);
	while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
		continue;
	kill(-group, SIGTERM);
	for (int i = 0; i < GRACE_SECONDS && kill(-group, 0) == 0; i++)
		sleep(1);
	kill(-group, SIGKILL);
	_exit(0);
}

static bool start_shell(struct child *c, const char *script)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	c->output = ends[0];

	pid_t pid = fork();
	if (!pid)
		become_shell(script, c->request->argument, ends[1]);
	io_drop(&ends[1]);
	if (pid < 0)
		return false;
	/* Both sides do this, so that the group exists whichever runs first. */
	setpgid(pid, pid);
	c->pid = pid;
	return true;
}

static bool start_guardian(struct child *c)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	c->lifeline = ends[1];

	pid_t pid = fork();
	if (!pid) {
		close(ends[1]);
		guard(c->pid, ends[0]);
	}
	io_drop(&ends[0]);
	c->guardian = pid < 0 ? 0 : pid;
	return pid > 0;
}

static bool start(struct child *c, struct error *err)
{
	struct arena text = { 0 };
	struct span command = span_of(c->request->command);

	/* After a line break, the argument would be a command of its own. */
	while (command.len && is_one_of(command.data[command.len - 1], " \t\r\n"))
		command.len--;

	const char *script =
		arena_printf(&text, err, "%.*s \"$@\"", (int)command.len, c->request->command);
	bool ok = script && ((start_shell(c, script) && start_guardian(c)) ||
			     fail_errno(err, "cannot start a shell"));
	arena_free(&text);
	return ok;
}

static void hand_out_lines(struct child *c)
{
	struct span rest = { c->text, c->len };

	while (rest.len) {
		size_t len = span_find_byte(rest, '\n');

		if (len == rest.len && len < sizeof c->text && c->output >= 0)
			break;
		if (c->request->take_line)
			c->request->take_line(c->request->context, span_cut(rest, 0, len),
					      seconds_now() - c->start);
		rest = span_from(rest, min_size(len + 1, rest.len));
	}
	mut_put(MUT_OF_ARRAY(c->text), rest);
	c->len = rest.len;
}

/* Waits for output for at most `pause` milliseconds. Returns how many bytes came. */
static size_t read_output(struct child *c, int pause)
{
	struct pollfd wanted = { .fd = c->output, .events = POLLIN };
	size_t got = 0;

	if (poll(&wanted, 1, pause) <= 0)
		return 0;
	if (!io_read_some(c->output, mut_from(MUT_OF_ARRAY(c->text), c->len), &got) || !got)
		io_drop(&c->output);
	c->len += got;
	hand_out_lines(c);
	return got;
}

/* It is not reaped yet, so that no other process can get the number of its group. */
static bool has_ended(const struct child *c)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, (id_t)c->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* Returns whether it has ended. */
static bool follow(struct child *c, double deadline)
{
	for (int pause = 1; !has_ended(c); pause += pause < LONGEST_PAUSE_MS) {
		if (seconds_now() >= deadline || activity_interrupted())
			return false;
		read_output(c, c->output < 0 ? pause : LONGEST_PAUSE_MS);
	}
	return true;
}

static int reap(pid_t pid)
{
	int status = 0;

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return WIFSIGNALED(status) ? BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Returns the status. It waits for as long as the shell cannot die, since one command must end
 * before the next starts. */
static int end_group(struct child *c)
{
	if (!has_ended(c)) {
		kill(-c->pid, SIGTERM);
		for (double end = seconds_now() + GRACE_SECONDS;
		     (c->output >= 0 || !has_ended(c)) && seconds_now() < end;)
			read_output(c, 1);
	}
	kill(-c->pid, SIGKILL);
	for (size_t all = 0, got = 1; got && all < PIPE_SIZE_MOST; all += got)
		got = read_output(c, 0);
	io_drop(&c->output);
	hand_out_lines(c);
	if (c->guardian) {
		kill(c->guardian, SIGKILL);
		reap(c->guardian);
	}
	return reap(c->pid);
}

bool child_run(const struct child_request *request, struct child_end *end_ret, struct error *err)
{
	struct child c = {
		.request = request, .output = -1, .lifeline = -1, .start = seconds_now()
	};
	bool ok = activity_continue(err) && start(&c, err);

	*end_ret = (struct child_end){ .timed_out = ok && !follow(&c, c.start + request->timeout) };
	end_ret->seconds = seconds_now() - c.start;
	if (c.pid)
		end_ret->status = end_group(&c);
	io_drop(&c.output);
	io_drop(&c.lifeline);
	return ok && activity_continue(err);
}
