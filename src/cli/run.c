#include "cli/run.h"

#include "cli/progress.h"
#include "report/words.h"

void print_error(const char *text)
{
	fprintf(stderr, "hrrscrub: %s\n", escaped(text).text);
}

static bool wants_color(const struct options *o, FILE *out)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (o->color != COLOR_AUTO)
		return o->color == COLOR_ALWAYS;
	return isatty(fileno(out)) && !(no_color && *no_color) &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}

static void add_report(struct run *run, enum format format, FILE *out)
{
	const struct options *o = run->options;
	struct report *report = &run->reports[run->report_count++];
	bool on_screen = out == stdout || out == stderr;

	*report = (struct report){ format,
				   out,
				   command_table[o->command].name,
				   &o->policy,
				   o->given[OPT_VERBOSE],
				   on_screen && o->given[OPT_QUIET],
				   on_screen && wants_color(o, out) };
	report->batch = o->command <= COMMAND_CHECK &&
			(o->operands.len > 1 || o->given[OPT_RECURSIVE] ||
			 o->given[OPT_FILES_FROM] || o->given[OPT_OUTPUT_DIR]);
	report_begin(report);
}

/* Opening the report empties it, so it must be none of the files that the run reads or makes. */
static bool check_report_path(const struct options *o, const char *path, struct error *err)
{
	static const enum option named[] = { OPT_OUTPUT, OPT_POLICY, OPT_SIGN_KEY, OPT_FILES_FROM };
	struct arena scratch = { 0 };
	const char *report = path_resolve(&scratch, path, err);
	bool ok = report != NULL, inside = false;

	for (size_t i = 0; ok && i < o->operands.len + COUNT_OF(named); i++) {
		const char *other = i < o->operands.len ? o->operands.at[i]
							: o->given[named[i - o->operands.len]];

		other = other && strcmp(other, "-") != 0 ? path_resolve(&scratch, other, err)
							 : NULL;
		inside |= other && strcmp(report, other) == 0;
	}
	for (char *slash; ok && !inside && (slash = strrchr(report, '/')) && slash != report;) {
		struct error unlistable;

		*slash = '\0';
		(void)layout_looks_like_capture(AT_FDCWD, report, &inside, &unlistable);
	}
	arena_free(&scratch);
	return ok &&
	       (!inside ||
		fail(err, ST_REFUSED,
		     "%s: the report would overwrite a file in use, or lie in a capture", path));
}

bool run_start(struct run *run, struct options *options, struct error *err)
{
	const char *output = options->given[OPT_OUTPUT], *path = options->given[OPT_REPORT];
	FILE *screen = output && strcmp(output, "-") == 0 ? stderr : stdout;

	*run = (struct run){ options, .verdict = VERDICT_CLEAN };
	if (!path || !*path || strcmp(path, "-") == 0) {
		add_report(run, options->format, screen);
		return true;
	}
	if (!check_report_path(options, path, err))
		return false;

	/* With --show-values it holds the very secrets that were removed. */
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
		      options->given[OPT_SHOW_VALUES] ? PRIVATE_FILE : 0666);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!file) {
		io_drop(&fd);
		return fail_errno(err, "cannot write %s", path);
	}
	add_report(run, options->format, file);
	add_report(run, FORMAT_TEXT, screen);
	return true;
}

void run_record(struct run *run, const struct outcome *outcome)
{
	progress_stop();
	if (outcome->error)
		print_error(outcome->error);
	run->verdict = verdict_worse(run->verdict, outcome->verdict);
	for (size_t i = 0; i < run->report_count; i++)
		report_outcome(&run->reports[i], outcome);
}

int run_finish(struct run *run, const char *error)
{
	struct ending ending = { error ? VERDICT_ERROR : run->verdict, error };

	progress_stop();
	if (error)
		print_error(error);
	vec_each(acceptance, &run->options->policy.acceptances)
		if (!acceptance->used && ending.verdict != VERDICT_ERROR)
			fprintf(stderr, "hrrscrub: warning: %s\n",
				acceptance_warning(acceptance).text);
	for (size_t i = 0; i < run->report_count; i++) {
		FILE *out = run->reports[i].out;
		bool is_file = out != stdout && out != stderr,
		     ok = report_end(&run->reports[i], ending);
		struct error err;

		if ((is_file && fclose(out) != 0) || !ok) {
			error_set_errno(&err, "cannot write the report to %s",
					is_file ? run->options->given[OPT_REPORT]
						: "standard output");
			print_error(err.text);
			ending.verdict = VERDICT_ERROR;
		}
	}
	return verdict_exit_code(ending.verdict);
}

struct job run_job(const struct run *run, enum purpose purpose, const char *input)
{
	const struct options *o = run->options;

	return (struct job){ &o->policy,
			     o->resources,
			     purpose,
			     input,
			     { o->given[OPT_OUTPUT], o->packing },
			     o->given[OPT_ASSUME_STOPPED],
			     purpose >= PURPOSE_DRY_RUN && o->given[OPT_SIGN_KEY] ? &o->key
										  : NULL };
}

void run_show_progress(const struct run *run, const char *name, size_t number, size_t count)
{
	progress_stop();
	if (!run->options->given[OPT_QUIET])
		progress_start(name, number, count);
}
