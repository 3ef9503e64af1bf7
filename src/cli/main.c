#include "base/activity.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/run.h"
#include "cli/signals.h"

#include <locale.h>
#include <signal.h>

#define EXIT_ERROR 2

/* The progress and stop flag of all work but the jobs of a batch, which have their own. */
static struct activity whole_run = { .stop = &stop_signal };

/* A file that code has spilled into cannot be read or written. What a kill leaves is safe, so the
 * run ends at once. */
static void end_on_bus_error(int number)
{
	static const char text[] =
		"hrrscrub: cannot use a temporary file; set TMPDIR to a sound disk with room\n";

	(void)number;
	(void)!write(STDERR_FILENO, text, sizeof text - 1);
	_exit(EXIT_ERROR);
}

static void prepare_process(void)
{
	/* If a standard stream were closed, a capture's file could get its number, and the report
	 * would be written into that file. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			(void)open("/", O_PATH);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGBUS, end_on_bus_error);
	/* If the caller ignores it, no child could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	/* libarchive converts names by the locale, and results must not depend on the user's. */
	setlocale(LC_CTYPE, "C.UTF-8");
}

static int flushed(void)
{
	struct error err;

	if ((fflush(stdout) == 0 && io_flush(STDOUT_FILENO)) || io_lost_its_reader(STDOUT_FILENO))
		return 0;
	error_set_errno(&err, "cannot write to standard output");
	print_error(err.text);
	return EXIT_ERROR;
}

static int run_command(enum command command, char **argv)
{
	static bool (*const commands[COMMAND_COUNT])(struct run *, struct error *) = {
		[COMMAND_SCRUB] = command_batch,         [COMMAND_CHECK] = command_batch,
		[COMMAND_LIST] = command_list,           [COMMAND_COMPARE] = command_compare,
		[COMMAND_TRANSLATE] = command_translate, [COMMAND_EXTRACT] = command_extract,
		[COMMAND_REDUCE] = command_reduce,
	};
	struct error err, later;
	struct options options;
	struct run run;
	bool ok = options_parse(command, argv, &options, &err);
	int code;

	if (options.given[OPT_HELP]) {
		help_command(command, *options.given[OPT_HELP]);
		code = flushed();
	} else {
		signals_catch();
		ok = run_start(&run, &options, ok ? &err : &later) && ok;
		code = run_finish(&run, ok && commands[command](&run, &err) ? NULL : err.text);
	}
	options_free(&options);
	return code;
}

static int dispatch(char **argv)
{
	bool wants_all = !strcmp(*argv, "--help=all");
	bool wants_help = wants_all || !strcmp(*argv, "--help") || !strcmp(*argv, "-h") ||
			  !strcmp(*argv, "help");
	struct guess guess = { .typed = wants_help && argv[1] ? argv[1] : *argv };
	struct error err;

	if (strcmp(*argv, "--version") == 0 || strcmp(*argv, "-V") == 0) {
		help_version();
		return flushed();
	}
	if (wants_help && !argv[1]) {
		help_overview(stdout);
		if (wants_all)
			help_limits_and_kinds();
		return flushed();
	}
	for (enum command command = 0; command < COMMAND_COUNT; command++) {
		if (strcmp(guess.typed, command_table[command].name) != 0) {
			guess_offer(&guess, command_table[command].name);
		} else if (wants_help) {
			help_command(command, wants_all);
			return flushed();
		} else {
			return run_command(command, argv + 1);
		}
	}
	guess_offer(&guess, "--help");
	guess_offer(&guess, "--version");
	error_set(&err, ST_REFUSED, "unknown command '%s'%s", guess.typed,
		  guess.best ? guess_hint(&guess, "").text
			     : "; the commands are reduce, scrub, check, list, compare, translate "
			       "and extract");
	print_error(err.text);
	return EXIT_ERROR;
}

static bool finished;

/* libarchive calls exit(1) when memory runs out, which would read as "findings remain". */
static void catch_exit(void)
{
	if (finished)
		return;
	print_error("a library ended the run");
	_exit(EXIT_ERROR);
}

int main(int argc, char **argv)
{
	prepare_process();
	activity_enter(&whole_run);
	if (argc < 2) {
		help_overview(stderr);
		return EXIT_ERROR;
	}

	(void)atexit(catch_exit);

	int code = dispatch(argv + 1);
	finished = true;
	/* Dying by the signal tells a calling shell to stop too. */
	if (stop_signal)
		raise(stop_signal);
	return code;
}
