#include "cli/real_names.h"

#include "list/readable.h"
#include "names/map_file.h"
#include "translate/translate.h"

#define BEFORE_REAL "  = in the original, "

struct namer {
	struct translator translator;
	struct buf line;
	struct listing *listing;
	struct error *err;
};

static bool add_real_names(struct namer *n, const char **text)
{
	struct span shown = span_of(*text ? *text : "");

	n->line.len = 0;
	if (!translate_line(&n->translator, shown, &n->line, n->err))
		return false;
	if (span_equal(shown, buf_span(&n->line)))
		return true;

	const char *real = safe_copy(&n->listing->text, buf_span(&n->line), n->err);
	return real && (*text = arena_printf(&n->listing->text, n->err, "%s" BEFORE_REAL "%s",
					     *text, real));
}

static bool name_all(struct namer *n)
{
	struct listing *listing = n->listing;
	bool ok = true;

	vec_each(process, &listing->processes)
		ok = ok && add_real_names(n, &process->last_kernel);
	vec_each(kernel, &listing->kernels)
		ok = ok && add_real_names(n, &kernel->name);
	vec_each(string, &listing->strings)
		ok = ok && add_real_names(n, &string->text);
	for (enum data_place place = 0; place < DATA_PLACE_COUNT; place++)
		vec_each(line, &listing->data[place].lines)
			ok = ok && add_real_names(n, &line->text);
	return ok;
}

bool real_names_add(const struct job *job, struct listing *listing, struct error *err)
{
	struct map_file own = { .path = job->policy->map_path }, *file = job->map ? job->map : &own;
	struct namer n = { .listing = listing, .err = err };
	bool ok = !file->path ||
		  (map_file_read(file, err) &&
		   translator_open(&file->map, false, &job->policy->rules, &n.translator, err) &&
		   name_all(&n));

	translator_free(&n.translator);
	buf_free(&n.line);
	map_free(&own.map);
	return ok;
}
