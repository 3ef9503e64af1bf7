#include "cli/options.h"

#include "base/text.h"
#include "base/workers.h"
#include "cli/machine.h"
#include "cli/usage.h"
#include "policy/settings.h"

#include <strings.h>

#define TRIES_MOST 1000

struct parser {
	struct options *o;
	char **next;
	struct settings settings;   /* they override the policy files, which are read later */
	struct strings *more_paths; /* operands after --match or --except are more paths for it */
	struct error *err;
};

static bool parse_number(const char *text, uint64_t most, uint64_t *value_ret, struct error *err)
{
	if (!parse_size(text, value_ret) || !*value_ret)
		return fail(err, ST_REFUSED, "'%s' is not a positive number, such as 8 or 512M",
			    text);
	return *value_ret <= most ||
	       fail(err, ST_REFUSED, "it can be at most %s", label_count(most).text);
}

/* In hex, as the runtime prints it. */
static bool parse_address(const char *text, uint64_t *address_ret, struct error *err)
{
	const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
	size_t len = strspn(digits, "0123456789abcdefABCDEF");

	*address_ret = strtoull(digits, NULL, 16);
	return strcmp(text, "(nil)") == 0 ||
	       (len && len <= 2 * sizeof *address_ret && !digits[len]) ||
	       fail(err, ST_REFUSED, "'%s' is not an address, such as 0x7e0012345000", text);
}

static bool parse_time(const char *text, double *seconds_ret, struct error *err)
{
	static const struct {
		const char *unit;
		unsigned seconds;
	} units[] = { { "", 1 }, { "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		*seconds_ret = number * units[i].seconds;
		if (number > 0 && unit == text + strspn(text, "0123456789.") &&
		    strcmp(unit, units[i].unit) == 0)
			return true;
	}
	return fail(err, ST_REFUSED, "'%s' is not a time, such as 90s, 10m or 1.5h", text);
}

static bool parse_limit(struct parser *p, enum option option, const char *text)
{
	enum limit limit = (enum limit)(option_limit(option) - limit_table);

	return parse_number(text, limit == LIMIT_NESTING ? NESTING_CEILING : UINT64_MAX,
			    &p->o->policy.rules.limits.most[limit], p->err);
}

static bool parse_kinds(struct parser *p, const char *list, enum kind_setting setting)
{
	for (size_t len;; list += len + 1) {
		list += strspn(list, " ");
		len = strcspn(list, ",");

		const char *name = arena_copy(&p->o->text, span_cut(span_of(list), 0, len), p->err);
		if (!name || !settings_add_kind(&p->settings, name, setting, p->err))
			return false;
		if (!list[len])
			return true;
	}
}

static bool check_name(const char *name, struct error *err)
{
	return *name || fail(err, ST_REFUSED, "the name is empty");
}

/* For an option that takes one name: a second must not silently replace the first. */
static bool check_only_name(const char *name, bool repeated, struct error *err)
{
	return repeated ? fail(err, ST_REFUSED, "it is given twice") : check_name(name, err);
}

static bool apply(struct parser *p, enum option option, const char *value)
{
	struct options *o = p->o;
	struct error *err = p->err;
	struct option_info info = option_info(option);
	bool repeated = o->given[option] != NULL;
	uint64_t number = 0;

	o->given[option] = value;
	if (!vec_push(&o->typed, err, (struct typed_option){ .option = option, .value = value }))
		return false;
	if (option_limit(option))
		return parse_limit(p, option, value);
	if (info.set)
		return info.set(&p->settings, value, err);
	switch (option) {
	case OPT_KEEP:
		return parse_kinds(p, value, SETTING_KEEP);
	case OPT_REMOVE:
		return parse_kinds(p, value, SETTING_REMOVE);
	case OPT_ACCEPT:
		return parse_kinds(p, value, SETTING_ACCEPT);
	case OPT_DENY:
	case OPT_REDACT:
		return patterns_add(&o->policy.rules.patterns, value, option == OPT_REDACT, err);
	case OPT_RENAME:
		return patterns_add(&o->policy.renames, value, false, err);
	case OPT_MAP:
		p->settings.map_path = value;
		return check_only_name(value, repeated, err);
	case OPT_MATCH:
	case OPT_EXCEPT:
		p->more_paths = option == OPT_MATCH ? &o->matches : &o->excepts;
		return vec_push(p->more_paths, err, value);
	case OPT_POLICY:
		return check_name(value, err) && vec_push(&o->policy_paths, err, value);
	case OPT_REPORT:
		return check_name(value, err) &&
		       vec_push(&o->reports, err, (struct report_request){ .path = value });
	case OPT_REASON:
		return acceptance_check_reason(value, err) && check_only_name(value, repeated, err);
	case OPT_FORMAT:
		return word_parse(value, info.words, &o->format, err);
	case OPT_COLOR:
		return word_parse(value, info.words, &o->color, err);
	case OPT_ARCHIVE_FORMAT:
		return packing_parse(value, &o->packing, err);
	case OPT_ADDRESS:
		return parse_address(value, &o->address, err) &&
		       check_only_name(value, repeated, err);
	case OPT_TRIES:
		return parse_number(value, TRIES_MOST, &o->tries, err);
	case OPT_TIMEOUT:
		return parse_time(value, &o->timeout, err);
	case OPT_TIME_LIMIT:
		return parse_time(value, &o->time_limit, err);
	case OPT_REPLAYER:
	case OPT_TEST:
		return value[strspn(value, " \t\r\n")]
			       ? check_only_name(value, repeated, err)
			       : fail(err, ST_REFUSED, "the command is empty");
	case OPT_JOBS:
		if (!parse_number(value, WORKERS_MAX, &number, err))
			return false;
		o->resources.threads = (unsigned)number;
		return true;
	case OPT_MEMORY_LIMIT:
		return parse_number(value, UINT64_MAX, &o->resources.memory, err);
	default:
		return !info.argument || check_only_name(value, repeated, err);
	}
}

static bool next_is_word_of(const struct parser *p, enum option option)
{
	struct error ignored;
	unsigned index;

	return *p->next && word_parse(*p->next, option_info(option).words, &index, &ignored);
}

/* `attached` is what follows "=" or the option's letter, or NULL. */
static bool take(struct parser *p, enum option option, const char *attached)
{
	if (!option_applies(option, p->o->command))
		return fail(p->err, ST_REFUSED, "--%s does not apply to '%s'",
			    option_info(option).name, command_table[p->o->command].name);
	/* For `list`, --buffers is a view. It also takes the MODE of the other commands' --buffers,
	 * so that the same policy options can be given to every command. */
	if (option == OPT_BUFFER_VIEW && (attached || next_is_word_of(p, OPT_BUFFERS)))
		option = OPT_BUFFERS;
	if (option == OPT_COLOR && !attached && !next_is_word_of(p, OPT_COLOR))
		attached = "always";

	struct option_info info = option_info(option);
	const char *value = attached ? attached : "";
	if (option == OPT_HELP && attached && strcmp(attached, "all") != 0)
		return fail(p->err, ST_REFUSED, "--help takes no argument but 'all'");
	if (!info.argument && attached && option != OPT_HELP)
		return fail(p->err, ST_REFUSED, "--%s takes no argument", info.name);
	if (info.argument && !attached) {
		if (!*p->next)
			return fail(p->err, ST_REFUSED, "--%s needs an argument: %s", info.name,
				    info.argument);
		value = *p->next++;
	}
	return apply(p, option, value) || fail_in(p->err, "--%s", info.name);
}

static bool long_option(struct parser *p, const char *word)
{
	const char *equals = strchr(word, '=');
	struct guess guess = { .typed = arena_copy(&p->o->text,
						   span_cut(span_of(word), 0, strcspn(word, "=")),
						   p->err) };
	enum option named = OPT_COUNT;

	if (!guess.typed)
		return false;
	for (enum option option = 0; option < OPT_COUNT; option++) {
		bool applies = option_applies(option, p->o->command);

		/* Two options may share a name if no command has both. */
		if (strcmp(guess.typed, option_info(option).name) == 0 &&
		    (applies || named == OPT_COUNT))
			named = option;
		if (applies)
			guess_offer(&guess, option_info(option).name);
	}
	if (named != OPT_COUNT)
		return take(p, named, equals ? equals + 1 : NULL);
	return fail(p->err, ST_REFUSED, "unknown option '--%s'%s", guess.typed,
		    guess_hint(&guess, "--").text);
}

static bool short_options(struct parser *p, const char *letters)
{
	for (; *letters; letters++) {
		enum option option = 0;

		while (option < OPT_COUNT && option_info(option).letter != *letters)
			option++;
		if (option == OPT_COUNT)
			return fail(p->err, ST_REFUSED, "unknown option '-%c'", *letters);
		if (option_info(option).argument)
			return take(p, option, letters[1] ? letters + 1 : NULL);
		if (!take(p, option, NULL))
			return false;
	}
	return true;
}

/* Keeps the first error but parses on, since a later --report says where to report it. */
static bool parse_words(struct parser *p)
{
	struct error *first = p->err, later;
	struct strings *operands = &p->o->operands;
	bool only_operands = false;

	while (*p->next) {
		const char *word = *p->next++;
		bool ok = true;

		if (only_operands || word[0] != '-' || !word[1])
			ok = vec_push(p->more_paths && operands->len ? p->more_paths : operands,
				      p->err, word);
		else if (strcmp(word, "--") == 0)
			only_operands = true;
		else
			ok = word[1] == '-' ? long_option(p, word + 2) : short_options(p, word + 1);
		if (!ok)
			p->err = &later;
	}

	bool ok = p->err == first;
	p->err = first;
	return ok;
}

static enum format format_of_name(const char *path, enum format otherwise)
{
	struct span name = span_of(path);

	if (span_ends(name, ".sarif") || span_ends(name, ".sarif.json"))
		return FORMAT_SARIF;
	if (span_ends(name, ".json"))
		return FORMAT_JSON;
	if (span_ends(name, ".html") || span_ends(name, ".htm"))
		return FORMAT_HTML;
	return span_ends(name, ".txt") ? FORMAT_TEXT : otherwise;
}

/* Refuses a format that the command lacks, and changes it to text so that the refusal can be
 * reported. */
static bool check_format(struct options *o, enum format *format, struct error *err)
{
	const char *name = *format == FORMAT_SARIF ? "SARIF" : "HTML";

	o->digest |= *format == FORMAT_HTML;
	if (command_has_format(o->command, *format))
		return true;
	*format = FORMAT_TEXT;
	return fail(err, ST_REFUSED,
		    "%s reports findings, so it is for 'reduce', 'scrub' and 'check'", name);
}

/* With one --report, --format overrides the file's suffix. With several, it applies only to the
 * files whose suffix names no format. */
static bool choose_formats(struct options *o, struct error *err)
{
	bool forced = o->given[OPT_FORMAT] && o->reports.len == 1, ok = true;

	o->digest = o->given[OPT_DIGEST];
	vec_each(report, &o->reports) {
		report->format = forced ? o->format : format_of_name(report->path, o->format);
		ok &= check_format(o, &report->format, err);
	}
	if (o->reports.len)
		o->format = o->reports.at[0].format;
	return check_format(o, &o->format, err) && ok;
}

static bool refuse_conflict(const struct options *o, const char *conflict, struct error *err)
{
	return !conflict || fail(err, ST_REFUSED, "%s; try 'hrrscrub %s --help'", conflict,
				 command_table[o->command].name);
}

static bool load_policy(struct options *o, const struct settings *settings, struct error *err)
{
	struct rules *rules = &o->policy.rules;

	vec_each(path, &o->policy_paths)
		if (!policy_load(&o->policy, *path, err))
			return false;
	if (!policy_apply(&o->policy, settings, err))
		return false;
	rules->want_values = o->given[OPT_SHOW_VALUES];
	rules->want_folders = rules->want_values || o->policy.buffers == BUFFERS_SCAN;
	if (!refuse_conflict(o, usage_policy_conflict(o), err))
		return false;
	if (o->command == COMMAND_CHECK && o->policy.has_max_data)
		policy_forget_events(&o->policy);
	return true;
}

/* Checks that the options go together, and reads the files that they name. */
static bool complete_options(struct options *o, const struct settings *settings, struct error *err)
{
	struct rules *rules = &o->policy.rules;

	if (!refuse_conflict(o, usage_conflict(o), err) || !load_policy(o, settings, err))
		return false;
	if (!patterns_prepare(&rules->patterns, err) ||
	    !acceptance_index_make(&o->policy.acceptances, err) ||
	    !acceptances_hold_against(&o->policy.acceptances, &rules->patterns, &rules->limits,
				      err))
		return false;
	if (o->given[OPT_SIGN_KEY] && !signing_key_load(o->given[OPT_SIGN_KEY], &o->key, err))
		return false;
	o->resources = machine_resources(o->resources);
	machine_allow_spilling(o->resources.memory);
	return true;
}

bool options_parse(enum command command, char **argv, struct options *options_ret,
		   struct error *err)
{
	struct options *o = options_ret;
	struct parser parser = { .o = o, .next = argv, .err = err };

	*o = (struct options){ .command = command, .policy = policy_default(), .tries = 1 };

	bool ok = parse_words(&parser);
	ok &= choose_formats(o, err);
	if (o->given[OPT_HELP])
		ok = true;
	else if (ok)
		ok = complete_options(o, &parser.settings, err);
	settings_free(&parser.settings);
	return ok;
}

void options_free(struct options *options)
{
	free(options->typed.at);
	free(options->operands.at);
	free(options->matches.at);
	free(options->excepts.at);
	free(options->policy_paths.at);
	free(options->reports.at);
	policy_free(&options->policy);
	arena_free(&options->text);
	explicit_bzero(&options->key, sizeof options->key);
}
