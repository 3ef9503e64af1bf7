#include "cli/state_policy.h"

#include "base/number_list.h"
#include "base/shell.h"
#include "base/word.h"
#include "store/path.h"

static bool state_patterns(const struct patterns *set, bool shows_values,
			   struct stated_patterns *stated, struct error *err)
{
	vec_each(pattern, set)
		if (!vec_push(
			    stated, err,
			    (struct stated_pattern){ .name = pattern->name,
						     .text = shows_values ? pattern->source : NULL,
						     .doubt = pattern->doubt,
						     .redact = pattern->redact }))
			return false;
	return true;
}

static bool state_acceptance(const struct acceptance *a, struct stated_policy *stated,
			     struct error *err)
{
	struct stated_acceptance words = { .kind = a->kind,
					   .place = a->place,
					   .reason = a->reason,
					   .expires = a->expires,
					   .goes_by_string = a->goes_by_string,
					   .switches_off = a->switches_off,
					   .lapsed = a->lapsed };

	if (a->form == ACCEPT_PATTERN && stated->shows_values)
		words.value = a->value.at[0].source;
	if (a->form == ACCEPT_FINGERPRINT) {
		words.fingerprint =
			arena_printf(&stated->text, err, "%s", digest_text(a->fingerprint).text);
		if (!words.fingerprint)
			return false;
	}
	return vec_push(&stated->acceptances, err, words);
}

static bool state_events(const struct policy *policy, struct stated_policy *stated,
			 struct error *err)
{
	struct buf list = { 0 };
	bool ok = number_list_format(&policy->cut.events, &list, err) &&
		  (!list.len ||
		   (stated->only_events = arena_copy(&stated->text, buf_span(&list), err)));

	buf_free(&list);
	vec_each(part, &policy->kept_data.parts) {
		const char *text =
			ok ? arena_copy(&stated->text, span_of(kept_part_text(part).text), err)
			   : NULL;

		ok = text && vec_push(&stated->keep_data, err, text);
	}
	return ok;
}

static bool takes_path(enum option option)
{
	const char *argument = option_info(option).argument;

	return argument && word_is_listed(span_of(argument), "FILE PATH DIR OUTPUT ");
}

static bool add_folder(struct stated_policy *stated, const char *path, struct error *err)
{
	struct span folder = span_cut(span_of(path), 0, (size_t)(path_base(path) - path));
	const char *copy = arena_copy(&stated->text, folder, err);

	return copy && (!folder.len || vec_push(&stated->folders, err, copy));
}

/* A message may name a path as it was given, or as it resolves. */
static bool add_folders(struct stated_policy *stated, const char *path, struct error *err)
{
	struct error ignored;
	const char *resolved = path_resolve(&stated->text, path, &ignored);

	return add_folder(stated, path, err) && (!resolved || add_folder(stated, resolved, err));
}

static bool state_folders(const struct options *o, struct stated_policy *stated, struct error *err)
{
	bool ok = !o->policy.map_path || add_folders(stated, o->policy.map_path, err);

	vec_each(operand, &o->operands)
		ok = ok && add_folders(stated, *operand, err);
	vec_each(typed, &o->typed)
		ok = ok && (!takes_path(typed->option) || add_folders(stated, typed->value, err));
	return ok;
}

/* Writes out the options that the commands suggested by a report must carry. */
struct option_writer {
	struct stated_policy *stated;
	bool hides_folders;
	size_t patterns, renames; /* so far; typed ones are numbered before a policy file's */
};

/* Without --show-values, a pattern is written as a shell variable such as "${PATTERN_1:?}". The
 * shell refuses the command while that is unset, so the pattern cannot be dropped by accident. */
static const char *argument_of(struct option_writer *w, const struct typed_option *typed,
			       struct error *err)
{
	bool renames = typed->option == OPT_RENAME;
	bool is_pattern = renames || typed->option == OPT_DENY || typed->option == OPT_REDACT;

	if (w->hides_folders && takes_path(typed->option))
		return shell_word(&w->stated->text, path_base(typed->value), err);
	if (!is_pattern || w->stated->shows_values)
		return shell_word(&w->stated->text, typed->value, err);
	w->stated->options_hide_patterns = true;
	return arena_printf(&w->stated->text, err, "\"${%s_%zu:?}\"",
			    renames ? "RENAME" : "PATTERN", renames ? ++w->renames : ++w->patterns);
}

static bool append_option(struct option_writer *w, const struct typed_option *typed,
			  struct buf *line, struct error *err)
{
	struct option_info info = option_info(typed->option);

	if (!buf_append(line, span_of(" --"), err) || !buf_append(line, span_of(info.name), err))
		return false;
	if (!info.argument)
		return true;

	const char *argument = argument_of(w, typed, err);
	return argument && buf_append(line, span_of(" "), err) &&
	       buf_append(line, span_of(argument), err);
}

static bool state_options(const struct options *o, struct option_writer writer,
			  const char **text_ret, struct error *err)
{
	struct buf line = { 0 };
	bool ok = true;

	vec_each(typed, &o->typed)
		if (ok && option_info(typed->option).in_advice)
			ok = append_option(&writer, typed, &line, err);
	if (ok && line.len)
		ok = (*text_ret = arena_copy(&writer.stated->text, buf_span(&line), err)) != NULL;
	buf_free(&line);
	return ok;
}

bool policy_state(const struct options *options, struct stated_policy *stated_ret,
		  struct error *err)
{
	const struct policy *policy = &options->policy;
	bool shows_values = policy->rules.want_values;

	*stated_ret = (struct stated_policy){
		.files = options->policy_paths,
		.keep = policy->rules.keep,
		.remove = policy->rules.remove,
		.accept = policy->rules.accept,
		.buffers = buffer_mode_words[policy->buffers],
		.keep_buffers_below = policy->keep_buffers_below,
		.processes = policy->cut.processes.at,
		.process_count = policy->cut.processes.len,
		.crashed = policy->cut.crashed,
		.has_max_data = policy->has_max_data,
		.max_data = policy->max_data,
		.has_until = policy->cut.has_until,
		.until = policy->cut.until,
		.has_map = policy->map_path != NULL,
		.shows_values = shows_values,
		.options = "",
		.options_without_folders = "",
	};
	if (!state_folders(options, stated_ret, err))
		return false;
	/* An acceptance can name a pattern, and after a failure the report still prints what was
	 * stated so far. So the patterns go first. */
	if (!state_patterns(&policy->rules.patterns, shows_values, &stated_ret->patterns, err) ||
	    !state_patterns(&policy->renames, shows_values, &stated_ret->renames, err))
		return false;
	vec_each(acceptance, &policy->acceptances)
		if (!state_acceptance(acceptance, stated_ret, err))
			return false;
	return state_events(policy, stated_ret, err) &&
	       state_options(options, (struct option_writer){ .stated = stated_ret },
			     &stated_ret->options, err) &&
	       state_options(options,
			     (struct option_writer){ .stated = stated_ret, .hides_folders = true },
			     &stated_ret->options_without_folders, err);
}

void policy_state_uses(const struct options *options, struct stated_policy *stated)
{
	const struct policy *policy = &options->policy;

	for (size_t i = 0; command_has_findings(options->command) && i < stated->renames.len; i++)
		if (!policy->renames.at[i].has_chosen && !stated->renames.at[i].doubt)
			stated->renames.at[i].doubt = "matches no name that can be renamed";
	for (size_t i = 0; i < stated->acceptances.len; i++)
		stated->acceptances.at[i].used =
			policy->acceptances.at[i].used || options->command == COMMAND_TRANSLATE;
}

void stated_policy_free(struct stated_policy *stated)
{
	free(stated->patterns.at);
	free(stated->renames.at);
	free(stated->keep_data.at);
	free(stated->folders.at);
	free(stated->acceptances.at);
	arena_free(&stated->text);
}
