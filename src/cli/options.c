#include "cli/options.h"

#include "base/text.h"
#include "base/workers.h"
#include "cli/machine.h"

#include <strings.h>

struct parser {
	struct options *o;
	char **next;
	bool in_matches; /* operands after --match are more paths for it */
	struct error *err;
};

bool parse_size(const char *text, uint64_t *value_ret)
{
	static const char units[] = "kmgt";
	size_t digits = strspn(text, "0123456789");
	const char *unit = text[digits] ? strchr(units, text[digits] | 0x20) : NULL,
		   *rest = text + digits + (unit != NULL);
	unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;

	if (!parse_decimal(span_cut(span_of(text), 0, digits), value_ret) ||
	    *value_ret >> (62 - shift))
		return false;
	*value_ret <<= shift;
	return !*rest || strcasecmp(rest, "B") == 0 || (unit && strcasecmp(rest, "iB") == 0);
}

static bool parse_number(const char *text, uint64_t most, uint64_t *value_ret, struct error *err)
{
	if (!parse_size(text, value_ret) || !*value_ret)
		return fail(err, ST_REFUSED, "'%s' is not a positive number, such as 8 or 512M",
			    text);
	return *value_ret <= most ||
	       fail(err, ST_REFUSED, "it can be at most %s", label_count(most).text);
}

/* The enums that this fills are in the order of their three words. */
static bool parse_word(const char *text, const char *const words[3], unsigned *index_ret,
		       struct error *err)
{
	struct guess guess = { .typed = text };

	for (unsigned i = 0; i < 3; i++) {
		if (strcmp(text, words[i]) == 0) {
			*index_ret = i;
			return true;
		}
		guess_offer(&guess, words[i]);
	}
	return fail(err, ST_REFUSED, "'%s' is not %s, %s or %s%s", text, words[0], words[1],
		    words[2], guess_hint(&guess, "").text);
}

static bool parse_kinds(struct options *o, const char *list, bool remove, struct error *err)
{
	for (size_t len;; list += len + 1) {
		list += strspn(list, " ");

		const char *name = arena_copy(
			&o->text, span_cut(span_of(list), 0, len = strcspn(list, ",")), err);
		if (!name || !choices_add(&o->choices, name, remove, err))
			return false;
		if (!list[len])
			return true;
	}
}

static bool apply(struct parser *p, enum option option, const char *value)
{
	static const char *const buffers[] = { "auto", "skip", "scan" },
				 *const formats[] = { "text", "json", "sarif" },
				 *const colors[] = { "auto", "always", "never" };
	struct options *o = p->o;
	struct error *err = p->err;
	bool repeated = o->given[option] != NULL;
	uint64_t number = 0;

	o->given[option] = value;
	switch (option) {
	case OPT_KEEP:
	case OPT_REMOVE:
		return parse_kinds(o, value, option == OPT_REMOVE, err);
	case OPT_DENY:
	case OPT_REDACT:
		return patterns_add(&o->policy.rules.patterns, value, option == OPT_REDACT, err);
	case OPT_MATCH:
		p->in_matches = true;
		return vec_push(&o->matches, err, value);
	case OPT_BUFFERS:
		return parse_word(value, buffers, &o->policy.buffers, err);
	case OPT_FORMAT:
		return parse_word(value, formats, &o->format, err);
	case OPT_COLOR:
		return parse_word(value, colors, &o->color, err);
	case OPT_ARCHIVE_FORMAT:
		return packing_parse(value, &o->packing, err);
	case OPT_JOBS:
		if (!parse_number(value, WORKERS_MAX, &number, err))
			return false;
		o->resources.threads = (unsigned)number;
		return true;
	case OPT_MEMORY_LIMIT:
		return parse_number(value, UINT64_MAX, &o->resources.memory, err);
	default:
		if (option >= OPT_FIRST_LIMIT)
			return parse_number(
				value,
				option - OPT_FIRST_LIMIT == LIMIT_NESTING ? NESTING_CEILING
									  : UINT64_MAX,
				&o->policy.rules.limits.most[option - OPT_FIRST_LIMIT], err);
		/* What is left names a file, and a second one must not silently displace the first.
		 */
		return !option_info(option).argument || (*value && !repeated) ||
		       fail(err, ST_REFUSED, repeated ? "it is given twice" : "the name is empty");
	}
}

/* `attached` is what follows "=" or the option's letter, or NULL. */
static bool take(struct parser *p, enum option option, const char *attached)
{
	struct option_info info = option_info(option);

	if (!(info.commands & 1u << p->o->command))
		return fail(p->err, ST_REFUSED, "--%s does not apply to '%s'", info.name,
			    command_table[p->o->command].name);
	if (!info.argument && attached)
		return fail(p->err, ST_REFUSED, "--%s takes no argument", info.name);
	if (option == OPT_COLOR && !attached &&
	    !(*p->next && (!strcmp(*p->next, "auto") || !strcmp(*p->next, "always") ||
			   !strcmp(*p->next, "never"))))
		attached = "always";
	if (info.argument && !attached && !*p->next)
		return fail(p->err, ST_REFUSED, "--%s needs an argument: %s", info.name,
			    info.argument);
	return apply(p, option,
		     !info.argument ? ""
		     : attached     ? attached
				    : *p->next++) ||
	       fail_in(p->err, "--%s", info.name);
}

static bool long_option(struct parser *p, const char *word)
{
	const char *equals = strchr(word, '=');
	struct guess guess = { arena_copy(&p->o->text,
					  span_cut(span_of(word), 0, strcspn(word, "=")), p->err) };

	if (!guess.typed)
		return false;
	for (enum option option = 0; option < OPT_COUNT; option++) {
		if (strcmp(guess.typed, option_info(option).name) == 0)
			return take(p, option, equals ? equals + 1 : NULL);
		if (option_info(option).commands & 1u << p->o->command)
			guess_offer(&guess, option_info(option).name);
	}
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

/* Goes on after an error, which it keeps, for the sake of a later --report. */
static bool parse_words(struct parser *p)
{
	struct error *first = p->err, later;
	bool only_operands = false;

	while (*p->next) {
		const char *word = *p->next++;
		bool ok = true;

		if (only_operands || word[0] != '-' || !word[1])
			ok = vec_push(p->in_matches && p->o->operands.len ? &p->o->matches
									  : &p->o->operands,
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

static const char *scrub_conflict(const struct options *o)
{
	const char *const *given = o->given;
	int destinations = !!given[OPT_OUTPUT] + !!given[OPT_IN_PLACE] + !!given[OPT_OUTPUT_DIR];

	if (destinations > 1 || (!destinations && !given[OPT_DRY_RUN]))
		return "say where the result goes, with one of -o, --in-place and --output-dir";
	if (given[OPT_OUTPUT] &&
	    (o->operands.len > 1 || given[OPT_RECURSIVE] || given[OPT_FILES_FROM]))
		return "-o takes one INPUT; for several, use --output-dir or --in-place";
	if (given[OPT_BASE] && !given[OPT_OUTPUT_DIR])
		return "--base goes with --output-dir";
	if (given[OPT_ARCHIVE_FORMAT] && !given[OPT_OUTPUT])
		return "--archive-format goes with -o";
	if (o->packing && packing_of_name(given[OPT_OUTPUT], NULL) &&
	    packing_of_name(given[OPT_OUTPUT], NULL) != o->packing)
		return "--archive-format contradicts the name of OUTPUT";
	return NULL;
}

static const char *conflict(const struct options *o)
{
	size_t from_stdin = (o->given[OPT_FILES_FROM] && !strcmp(o->given[OPT_FILES_FROM], "-")) +
			    (o->given[OPT_POLICY] && !strcmp(o->given[OPT_POLICY], "-"));

	vec_each(operand, &o->operands)
		from_stdin += strcmp(*operand, "-") == 0;
	if (from_stdin > 1)
		return "standard input can be read only once";
	if (o->command == COMMAND_COMPARE && o->operands.len != 2)
		return "'compare' takes two captures: ORIGINAL and SCRUBBED";
	if (!o->operands.len && !o->given[OPT_FILES_FROM])
		return "no INPUT is given";
	if (o->command == COMMAND_LIST && o->operands.len > 1)
		return "'list' takes one INPUT";
	if (o->given[OPT_NULL] && !o->given[OPT_FILES_FROM])
		return "-0 goes with --files-from";
	return o->command == COMMAND_SCRUB ? scrub_conflict(o) : NULL;
}

static bool settle_format(struct options *o, struct error *err)
{
	struct span report = span_of(o->given[OPT_REPORT] ? o->given[OPT_REPORT] : "");

	if (!o->given[OPT_FORMAT])
		o->format = span_ends(report, ".sarif") || span_ends(report, ".sarif.json")
				    ? FORMAT_SARIF
			    : span_ends(report, ".json") ? FORMAT_JSON
							 : FORMAT_TEXT;
	if (o->format != FORMAT_SARIF || o->command <= COMMAND_CHECK)
		return true;
	o->format = FORMAT_TEXT;
	return fail(err, ST_REFUSED, "SARIF reports findings, so it is for 'scrub' and 'check'");
}

bool options_parse(enum command command, char **argv, struct options *options_ret,
		   struct error *err)
{
	struct options *o = options_ret;
	struct rules *rules = &o->policy.rules;

	*o = (struct options){ command, .policy = policy_default() };

	bool ok = parse_words(&(struct parser){ o, argv, .err = err });
	if (!settle_format(o, err) || !ok || o->given[OPT_HELP])
		return o->given[OPT_HELP];
	if (conflict(o))
		return fail(err, ST_REFUSED, "%s; try 'hrrscrub %s --help'", conflict(o),
			    command_table[command].name);
	if ((o->given[OPT_POLICY] && !policy_load(&o->policy, o->given[OPT_POLICY], err)) ||
	    (o->given[OPT_SIGN_KEY] && !signing_key_load(o->given[OPT_SIGN_KEY], &o->key, err)))
		return false;
	policy_choose(&o->policy, o->choices);
	rules->want_values = o->given[OPT_SHOW_VALUES];
	rules->want_folders = rules->want_values || o->policy.buffers == BUFFERS_SCAN;
	rules->want_targets = command == COMMAND_LIST;
	o->resources = machine_resources(o->resources);
	return true;
}

void options_free(struct options *options)
{
	free(options->operands.at);
	free(options->matches.at);
	policy_free(&options->policy);
	arena_free(&options->text);
	explicit_bzero(&options->key, sizeof options->key);
}
