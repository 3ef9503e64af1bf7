#include "cli/run.h"

#include "cli/progress.h"
#include "cli/state_policy.h"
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

static bool is_batch(const struct options *o)
{
	return option_applies(OPT_RECURSIVE, o->command) &&
	       (o->operands.len > 1 || o->given[OPT_RECURSIVE] || o->given[OPT_FILES_FROM] ||
		o->given[OPT_OUTPUT_DIR]);
}

static void begin_report(const struct run *run, enum format format, FILE *out,
			 struct report *report)
{
	const struct options *o = run->options;
	bool on_screen = out == stdout || out == stderr;

	*report = (struct report){ .format = format,
				   .out = out,
				   .command = command_table[o->command].name,
				   .policy = &run->policy,
				   .on_screen = on_screen,
				   .verbose = o->given[OPT_VERBOSE],
				   .quiet = on_screen && o->given[OPT_QUIET],
				   .color = on_screen && wants_color(o, out),
				   .is_batch = is_batch(o) };
	report_begin(report);
}

static bool is_for_screen(const struct report_request *request)
{
	return strcmp(request->path, "-") == 0;
}

static void begin_screen(struct run *run)
{
	const struct options *o = run->options;
	const char *output = o->given[OPT_OUTPUT];
	enum format format = o->reports.len ? FORMAT_TEXT : o->format;

	vec_each(request, &o->reports)
		if (is_for_screen(request))
			format = request->format;
	begin_report(run, format, output && strcmp(output, "-") == 0 ? stderr : stdout,
		     &run->screen.report);
}

static bool begin_files(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	/* With --show-values a report holds the very secrets that were removed. */
	mode_t mode = o->given[OPT_SHOW_VALUES] ? PRIVATE_FILE : 0666;

	if (!vec_reserve(&run->files, o->reports.len, err))
		return false;
	vec_each(request, &o->reports) {
		struct open_report *open = &run->files.at[run->files.len];

		if (is_for_screen(request))
			continue;
		if (!side_file_open(&open->file, request->path, mode, err))
			return false;
		begin_report(run, request->format, open->file.out, &open->report);
		run->files.len++;
	}
	return true;
}

bool run_start(struct run *run, struct options *options, struct error *err)
{
	*run = (struct run){ .options = options, .verdict = VERDICT_CLEAN };

	bool is_stated = policy_state(options, &run->policy, err);
	begin_screen(run);
	if (!is_stated || !guard_start(&run->guard, options, err) || !begin_files(run, err))
		return false;
	if (options->given[OPT_TRUSTED_KEY] &&
	    !trusted_key_load(options->given[OPT_TRUSTED_KEY], &run->trusted, err))
		return false;
	/* After a usage error, --reason may be missing. */
	return !options->given[OPT_WRITE_ACCEPT] || !options->given[OPT_REASON] ||
	       accept_start(&run->accept, options->given[OPT_WRITE_ACCEPT],
			    options->given[OPT_REASON], err);
}

void run_report(struct run *run, const struct result *result)
{
	progress_stop();
	if (result->error)
		print_error(result->error);
	run->verdict = verdict_worse(run->verdict, result->verdict);
	vec_each(open, &run->files)
		report_result(&open->report, result);
	report_result(&run->screen.report, result);
	accept_add(&run->accept, result);
}

bool run_pass_over(struct run *run, const char *path, enum passed what, struct error *err)
{
	struct passed_over *passed = &run->passed_over;

	passed->other_count += what == PASSED_OTHER;
	if (what == PASSED_OTHER && !run->options->given[OPT_VERBOSE])
		return true;

	struct strings *list = what == PASSED_CODE ? &passed->code : &passed->others;
	const char *copy = arena_copy(&run->text, span_of(path), err);
	return copy && vec_push(list, err, copy);
}

void run_unopened(struct run *run, const char *path, bool is_map, const char *why)
{
	const struct rules *rules = &run->options->policy.rules;
	enum kind kind = is_map ? KIND_NAME : KIND_UNREADABLE;
	enum remedy remedy = is_map ? REMEDY_FATAL : REMEDY_NONE;
	enum verdict blocked = is_map ? VERDICT_FINDINGS : VERDICT_UNCHECKED;
	struct finding finding = { .kind = (uint8_t)kind,
				   .action = (uint8_t)rules_decide(rules, kind, remedy),
				   .remedy = (uint8_t)remedy,
				   .why = why,
				   .image = NO_IMAGE,
				   .count = 1 };
	struct findings found = { .list = { .at = &finding, .len = 1 } };
	struct result_file file = { .name = path, .found = &found };
	struct result result = {
		.input = path,
		.verdict = action_blocks(finding.action) ? blocked : VERDICT_PASSES,
		.form = INPUT_UNOPENED,
		.files = { .at = &file, .len = 1 },
	};

	result_sum_findings(&result);
	run_report(run, &result);
}

static void warn_of_policy(const struct stated_policy *policy)
{
	struct line warning;

	for (size_t at = 0; policy_next_warning(policy, &at, &warning);)
		fprintf(stderr, "hrrscrub: warning: %s\n", warning.text);
}

/* If a report cannot be written, the verdict becomes an error, also in the later reports. */
static void end_report(const struct run *run, struct open_report *open, struct ending *ending)
{
	const char *path = open->file.path;
	struct error err;
	int fd = fileno(open->report.out);
	bool is_whole = report_end(&open->report, ending) && io_flush(fd);
	/* A closed pipe is no error: as with `| head`, the reader has seen enough. */
	bool ok =
		is_whole || io_lost_its_reader(fd) ||
		fail_errno(&err, "cannot write the report to %s", path ? path : "standard output");

	if (is_whole && path && guard_allows(&run->guard, path))
		ok = side_file_commit(&open->file, &err);
	side_file_discard(&open->file);
	if (ok)
		return;
	print_error(err.text);
	ending->verdict = VERDICT_ERROR;
}

static void run_free(struct run *run)
{
	accept_free(&run->accept);
	guard_free(&run->guard);
	stated_policy_free(&run->policy);
	free(run->files.at);
	free(run->passed_over.code.at);
	free(run->passed_over.others.at);
	arena_free(&run->text);
}

int run_finish(struct run *run, const char *error)
{
	struct error err;

	progress_stop();
	if (!error && run->accept.path && guard_allows(&run->guard, run->accept.path) &&
	    !accept_finish(&run->accept, &err))
		error = err.text;

	struct ending ending = { .verdict = error ? VERDICT_ERROR : run->verdict,
				 .error = error,
				 .passed_over = run->passed_over };

	if (error)
		print_error(error);
	policy_state_uses(run->options, &run->policy);
	if (ending.verdict != VERDICT_ERROR)
		warn_of_policy(&run->policy);
	vec_each(open, &run->files)
		end_report(run, open, &ending);
	end_report(run, &run->screen, &ending);
	run_free(run);
	return verdict_exit_code(ending.verdict);
}

struct job run_job(const struct run *run, enum purpose purpose, const char *input)
{
	const struct options *o = run->options;

	return (struct job){ .policy = &o->policy,
			     .resources = o->resources,
			     .activity = activity_current(),
			     .purpose = purpose,
			     .input = input,
			     .to = { .path = o->given[OPT_OUTPUT], .packing = o->packing },
			     .assume_stopped = o->given[OPT_ASSUME_STOPPED],
			     .digest = o->digest,
			     .trusted = o->given[OPT_TRUSTED_KEY] ? &run->trusted : NULL,
			     .key = purpose != PURPOSE_CHECK && o->given[OPT_SIGN_KEY] ? &o->key
										       : NULL };
}

void run_show_progress(const struct run *run, const struct activity *activity, const char *name,
		       size_t number, size_t count)
{
	progress_stop();
	if (!run->options->given[OPT_QUIET])
		progress_start(activity, name, number, count);
}
