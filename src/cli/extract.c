/* `extract`. It writes no report: what it has to say goes to standard error. */
#include "list/extract.h"
#include "base/text.h"
#include "cli/run.h"
#include "names/map_file.h"
#include "store/side_file.h"
#include "translate/translate.h"

#define BUILDS_SHOWN 40
#define SHORT_HASH 12

static void print_build(const char *before, const struct fitting_code *build)
{
	fprintf(stderr, "%s%.*s  %s, %s, in %s\n", before, SHORT_HASH, build->hash.text,
		*build->target ? build->target : "no target", label_size(build->size).text,
		build->file);
}

static bool refuse_several(const char *input, const struct extraction *found, struct error *err)
{
	size_t shown = min_size(found->builds.len, BUILDS_SHOWN);

	for (size_t i = 0; i < shown; i++)
		print_build("  --file ", &found->builds.at[i]);
	if (shown < found->builds.len)
		fprintf(stderr, "  and %zu more\n", found->builds.len - shown);
	return fail(
		err, ST_REFUSED,
		"%s: several builds fit (%zu, listed above); choose one with --target or --file",
		input, found->builds.len);
}

static bool refuse_none(const char *input, struct wanted_code wanted,
			const struct extraction *found, struct error *err)
{
	vec_each(target, &found->other_targets)
		fprintf(stderr, "  --target %s\n", *target);
	if (found->other_targets.len)
		return fail(err, ST_REFUSED,
			    "%s: has that code for the targets above, and not for %s", input,
			    wanted.target);
	if (wanted.kernel)
		return fail(err, ST_REFUSED,
			    "%s: no code object%s defines that kernel; `hrrscrub list --kernels` "
			    "shows their names",
			    input, wanted.file ? " of that hash" : "");
	return fail(err, ST_REFUSED, "%s: no code object has that hash; `hrrscrub list` shows them",
		    input);
}

static bool write_code(const struct run *run, const struct extraction *found, struct error *err)
{
	const char *path = run->options->given[OPT_OUTPUT];

	if (strcmp(path, "-") != 0)
		return (guard_allows(&run->guard, path) ||
			fail(err, ST_REFUSED, "%s: the output would replace an input", path)) &&
		       side_file_write(path, buf_span(&found->bytes), PRIVATE_FILE, err);
	if (isatty(STDOUT_FILENO))
		return fail(err, ST_REFUSED, "a code object is not written to a terminal");
	return (io_write(STDOUT_FILENO, buf_span(&found->bytes)) && io_flush(STDOUT_FILENO)) ||
	       fail_errno(err, "cannot write to standard output");
}

static bool conclude(const struct run *run, struct wanted_code wanted,
		     const struct extraction *found, struct error *err)
{
	const struct options *o = run->options;

	if (!found->builds.len)
		return refuse_none(o->operands.at[0], wanted, found, err);
	if (found->builds.len > 1)
		return refuse_several(o->operands.at[0], found, err);
	if (!write_code(run, found, err))
		return false;
	if (!o->given[OPT_QUIET])
		print_build("extracted ", found->builds.at);
	return true;
}

/* Sets *text to what it is in the original capture. It stays if the map does not know it. */
static bool translate_argument(struct translator *translator, const char **text, struct arena *room,
			       struct error *err)
{
	struct buf real = { 0 };
	bool ok = !*text || (translate_line(translator, span_of(*text), &real, err) &&
			     (*text = arena_copy(room, buf_span(&real), err)));

	buf_free(&real);
	return ok;
}

static bool translate_wanted(struct run *run, struct wanted_code *wanted, struct error *err)
{
	const struct policy *policy = &run->options->policy;
	struct translator translator = { 0 };
	struct map map = { 0 };
	bool ok = !policy->map_path ||
		  (map_read(policy->map_path, &map, err) &&
		   translator_open(&map, false, &policy->rules, &translator, err) &&
		   translate_argument(&translator, &wanted->kernel, &run->text, err) &&
		   translate_argument(&translator, &wanted->file, &run->text, err));

	translator_free(&translator);
	map_free(&map);
	return ok;
}

bool command_extract(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct job job = run_job(run, PURPOSE_CHECK, o->operands.at[0]);
	struct list_request request = { .policy = job.policy, .resources = job.resources };
	struct wanted_code wanted = { .kernel = o->given[OPT_KERNEL],
				      .file = o->given[OPT_FILE],
				      .target = o->given[OPT_TARGET] };
	struct extraction found = { 0 };
	struct capture capture;
	struct index index;

	if (!translate_wanted(run, &wanted, err))
		return false;

	bool ok = list_open(&job, &capture, &index, err) &&
		  extract_code(&index, &request, wanted, &found, err) &&
		  conclude(run, wanted, &found, err);

	extraction_free(&found);
	index_free(&index);
	capture_close(&capture);
	return ok;
}
