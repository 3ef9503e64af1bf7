#include "cli/progress.h"

#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define TICK_NS 100000000L
#define SECOND_NS 1000000000L

static struct {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t stop;
	bool running, drawn;
	const struct activity *activity;
	const char *name;
	size_t number, count;
} shown = { .lock = PTHREAD_MUTEX_INITIALIZER, .stop = PTHREAD_COND_INITIALIZER };

static void draw(const char *phase, double seconds)
{
	uint64_t done = shown.activity->done, total = shown.activity->total;
	struct winsize terminal = { 0 };
	char count[48] = "", amount[160] = "", line[512];
	double rate = (double)done / seconds;

	if (shown.count > 1)
		snprintf(count, sizeof count, "[%zu/%zu] ", shown.number, shown.count);
	if (done && total >= done) {
		unsigned long left = (unsigned long)((double)(total - done) / rate);

		snprintf(amount, sizeof amount, " %s of %s, %s/s, %lu:%02lu left",
			 label_size(done).text, label_size(total).text,
			 label_size((uint64_t)rate).text, left / 60, left % 60);
	} else if (done) {
		snprintf(amount, sizeof amount, " %s, %s/s", label_size(done).text,
			 label_size((uint64_t)rate).text);
	}
	(void)ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);

	/* A line that wraps cannot be erased, so the name is cut at its start to fit. */
	size_t width = min_size(terminal.ws_col ? terminal.ws_col : 80, sizeof line) - 1;
	size_t used = (size_t)snprintf(line, width + 1, "%s%s%s  ", count, phase, amount);
	struct line name = escaped(shown.name);
	const char *tail = name.text + strlen(name.text) -
			   min_size(strlen(name.text), width - min_size(used, width));
	while (((uint8_t)*tail & 0xc0) == 0x80) /* inside a UTF-8 character */
		tail++;
	fprintf(stderr, "\r%s%s\033[K", line, tail);
	shown.drawn = true;
}

static void *keep_drawing(void *unused)
{
	const char *phase = NULL;
	unsigned ticks = 0; /* in this phase */
	struct timespec next;

	pthread_mutex_lock(&shown.lock);
	while (shown.running) {
		clock_gettime(CLOCK_REALTIME, &next);
		next.tv_sec += (next.tv_nsec + TICK_NS) / SECOND_NS;
		next.tv_nsec = (next.tv_nsec + TICK_NS) % SECOND_NS;
		if (pthread_cond_timedwait(&shown.stop, &shown.lock, &next) == 0)
			continue;

		const char *now = shown.activity->phase;
		ticks = now == phase ? ticks + 1 : 1;
		phase = now;
		draw(phase ? phase : "opening", (double)ticks * TICK_NS / SECOND_NS);
	}
	pthread_mutex_unlock(&shown.lock);
	return unused;
}

void progress_start(const struct activity *activity, const char *name, size_t number, size_t count)
{
	const char *terminal = getenv("TERM");

	if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
		return;
	shown.activity = activity;
	shown.name = name;
	shown.number = number;
	shown.count = count;
	shown.running = true;
	if (pthread_create(&shown.thread, NULL, keep_drawing, NULL) != 0)
		shown.running = false;
}

void progress_stop(void)
{
	if (!shown.running)
		return;
	pthread_mutex_lock(&shown.lock);
	shown.running = false;
	pthread_cond_signal(&shown.stop);
	pthread_mutex_unlock(&shown.lock);
	pthread_join(shown.thread, NULL);
	if (shown.drawn)
		fputs("\r\033[K", stderr);
	shown.drawn = false;
}
