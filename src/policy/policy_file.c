/* Reads a policy file. docs/policy.md describes the format. Each function that reads a value
 * starts at its first token, and ends at its last. */
#include "base/json_scan.h"
#include "base/text.h"
#include "policy/policy_text.h"
#include "policy/settings.h"

struct loader {
	struct policy *policy;
	const char *path;
	struct json_scan scan;
	size_t blame;         /* the offset that an error names */
	size_t line, counted; /* the line that holds offset `counted` */
	struct settings settings;
	/* Of the list item at hand: */
	struct acceptance *acceptance;
	size_t selectors;
	const char *pattern, *pattern_name;
	struct error *err;
};

typedef bool read_fn(struct loader *l);

struct policy_key {
	const char *name; /* NULL ends a table */
	read_fn *read;
	/* In the place of `read`, for a value that is written as on the command line. */
	bool (*set)(struct settings *, const char *text, struct error *);
	bool is_list, may_be_one; /* the latter: a list of one item needs no brackets */
};

static bool wrong(struct loader *l, const char *expectation)
{
	return fail(l->err, ST_REFUSED, "%s", expectation);
}

static bool advance(struct loader *l)
{
	bool ok = json_scan_next(&l->scan, l->err);

	l->blame = l->scan.where.from;
	return ok;
}

static bool opens(const struct loader *l, uint8_t bracket)
{
	return l->scan.token == JSON_OPEN && l->scan.source.data[l->scan.where.from] == bracket;
}

/* These two give a copy that lives as long as the policy, or NULL on failure. */
static const char *string(struct loader *l)
{
	if (l->scan.token == JSON_TEXT || l->scan.token == JSON_KEY)
		return arena_copy(&l->policy->text, buf_span(&l->scan.text), l->err);
	(void)wrong(l, "a string is expected here");
	return NULL;
}

static const char *number_or_string(struct loader *l)
{
	if (l->scan.token != JSON_WORD)
		return string(l);
	return arena_copy(&l->policy->text, span_range(l->scan.source, l->scan.where), l->err);
}

static bool read_item(struct loader *l, const struct policy_key *key)
{
	if (key->read)
		return key->read(l);

	const char *text = number_or_string(l);
	return text && key->set(&l->settings, text, l->err);
}

static bool read_list(struct loader *l, const struct policy_key *key)
{
	if (!opens(l, '['))
		return key->may_be_one ? read_item(l, key)
				       : wrong(l, "a list in [ ] is expected here");
	while (advance(l)) {
		if (l->scan.token == JSON_CLOSE)
			return true;
		if (!read_item(l, key))
			return false;
	}
	return false;
}

static bool read_member(struct loader *l, const struct policy_key *keys)
{
	struct guess guess = { .typed = string(l) };

	if (!guess.typed)
		return false;
	for (const struct policy_key *key = keys; key->name; key++) {
		if (strcmp(guess.typed, key->name) == 0)
			return advance(l) && (key->is_list ? read_list : read_item)(l, key);
		guess_offer(&guess, key->name);
	}
	return fail(l->err, ST_REFUSED, "unknown key '%s'%s", guess.typed,
		    guess_hint(&guess, "").text);
}

/* Leaves `blame` at the object's start, so that a later error points at the whole object. */
static bool read_object(struct loader *l, const struct policy_key *keys)
{
	size_t start = l->blame;

	while (advance(l)) {
		if (l->scan.token == JSON_CLOSE) {
			l->blame = start;
			return true;
		}
		if (!read_member(l, keys))
			return false;
	}
	return false;
}

static bool read_kind(struct loader *l)
{
	const char *name = string(l);

	return name && kind_parse(name, &l->acceptance->kind, l->err);
}

static bool read_fingerprint(struct loader *l)
{
	struct digest *fingerprint = &l->acceptance->fingerprint;
	const char *text = string(l);

	l->acceptance->form = ACCEPT_FINGERPRINT;
	l->selectors++;
	if (!text)
		return false;
	if (strlen(text) != 2 * sizeof *fingerprint ||
	    !hex_decode(span_of(text), fingerprint->bytes))
		return wrong(l, "a fingerprint is 32 hex digits, as a report prints it");
	return true;
}

static bool read_value(struct loader *l)
{
	const char *source = string(l);

	l->acceptance->form = ACCEPT_PATTERN;
	l->selectors++;
	return source && patterns_add(&l->acceptance->value, source, false, l->err);
}

static bool read_digest(struct loader *l)
{
	const char *text = string(l);

	l->acceptance->form = ACCEPT_DIGEST;
	l->selectors++;
	return text && hidden_value_parse(text, &l->acceptance->hidden, l->err);
}

static bool read_within(struct loader *l)
{
	l->acceptance->goes_by_string = true;
	return read_value(l);
}

static bool read_within_digest(struct loader *l)
{
	l->acceptance->goes_by_string = true;
	return read_digest(l);
}

static bool read_reason(struct loader *l)
{
	l->acceptance->reason = string(l);
	return l->acceptance->reason && acceptance_check_reason(l->acceptance->reason, l->err);
}

static bool read_expires(struct loader *l)
{
	const char *day = string(l);

	return day && acceptance_set_expiry(l->acceptance, day, l->err);
}

static const char *place_here(struct loader *l)
{
	for (; l->counted < l->blame; l->counted++)
		l->line += l->scan.source.data[l->counted] == '\n';
	return arena_printf(&l->policy->text, l->err, "%s:%zu", l->path, l->line);
}

static bool read_acceptance(struct loader *l)
{
	static const struct policy_key keys[] = {
		{ .name = "kind", .read = read_kind },
		{ .name = "fingerprint", .read = read_fingerprint },
		{ .name = "value", .read = read_value },
		{ .name = "digest", .read = read_digest },
		{ .name = "within", .read = read_within },
		{ .name = "within-digest", .read = read_within_digest },
		{ .name = "reason", .read = read_reason },
		{ .name = "expires", .read = read_expires },
		{ .name = NULL },
	};
	struct acceptances *list = &l->policy->acceptances;
	const char *place = place_here(l);

	if (!place ||
	    !vec_push(list, l->err, (struct acceptance){ .kind = KIND_COUNT, .place = place }))
		return false;
	l->acceptance = &list->at[list->len - 1];
	l->selectors = 0;
	if (opens(l, '{') && !read_object(l, keys))
		return false;
	if (l->acceptance->kind == KIND_COUNT || !l->acceptance->reason || l->selectors != 1)
		return wrong(l, "an acceptance is an object with a kind, a reason, and one of "
				"fingerprint, value, digest, within and within-digest");
	if (l->acceptance->goes_by_string && l->acceptance->kind != KIND_MATCH)
		return wrong(l, "within and within-digest go only with the kind match");
	return l->acceptance->form != ACCEPT_DIGEST || digest_cache_make(&list->cache, l->err);
}

static bool read_setting(struct loader *l, enum kind_setting setting)
{
	const char *name = string(l);

	return name && settings_add_kind(&l->settings, name, setting, l->err);
}

static bool read_keep(struct loader *l)
{
	return read_setting(l, SETTING_KEEP);
}

static bool read_remove(struct loader *l)
{
	return read_setting(l, SETTING_REMOVE);
}

static bool read_accept(struct loader *l)
{
	return l->scan.token == JSON_TEXT ? read_setting(l, SETTING_ACCEPT) : read_acceptance(l);
}

static bool read_pattern_source(struct loader *l)
{
	l->pattern = string(l);
	return l->pattern != NULL;
}

static bool read_pattern_name(struct loader *l)
{
	l->pattern_name = string(l);
	return l->pattern_name && (*l->pattern_name || wrong(l, "the name is empty"));
}

static bool read_pattern(struct loader *l, struct patterns *set, bool redact)
{
	static const struct policy_key keys[] = { { .name = "name", .read = read_pattern_name },
						  { .name = "pattern",
						    .read = read_pattern_source },
						  { .name = NULL } };

	l->pattern = l->pattern_name = NULL;
	if (!(opens(l, '{') ? read_object(l, keys) : read_pattern_source(l)))
		return false;
	if (!l->pattern)
		return wrong(l, "a pattern is a string, or an object with a name and a pattern");
	if (!patterns_add(set, l->pattern, redact, l->err))
		return false;
	set->at[set->len - 1].name = l->pattern_name;
	return true;
}

static bool read_deny(struct loader *l)
{
	return read_pattern(l, &l->policy->rules.patterns, false);
}

static bool read_redact(struct loader *l)
{
	return read_pattern(l, &l->policy->rules.patterns, true);
}

static bool read_rename(struct loader *l)
{
	return read_pattern(l, &l->policy->renames, false);
}

/* A relative path starts at the policy file, so that it names one map from any folder. */
static bool read_map(struct loader *l)
{
	const char *path = string(l), *slash = strrchr(l->path, '/');

	if (!path)
		return false;
	if (!*path || strcmp(path, "-") == 0)
		return wrong(l, "the map needs the name of a file");

	int folder_len = slash && *path != '/' ? (int)(slash + 1 - l->path) : 0;
	l->settings.map_path =
		arena_printf(&l->policy->text, l->err, "%.*s%s", folder_len, l->path, path);
	return l->settings.map_path != NULL;
}

static bool read_fault_kind(struct loader *l)
{
	const char *name = string(l);
	unsigned known;

	if (!name || !word_parse(name, fault_kind_names + FIRST_KNOWN_FAULT, &known, l->err))
		return false;
	l->policy->fault.kind = FIRST_KNOWN_FAULT + known;
	return true;
}

static bool read_fault_event(struct loader *l)
{
	const char *text = number_or_string(l);

	return text && (parse_decimal(span_of(text), &l->policy->fault.event) ||
			wrong(l, "an event's sequence number is expected here"));
}

static bool read_fault(struct loader *l)
{
	static const struct policy_key keys[] = { { .name = "kind", .read = read_fault_kind },
						  { .name = "event", .read = read_fault_event },
						  { .name = NULL } };

	l->policy->fault = (struct expected_fault){ .event = NO_FAULT_EVENT };
	if (opens(l, '{') && !read_object(l, keys))
		return false;
	return l->policy->fault.kind ||
	       wrong(l, "a fault is an object with a kind, and perhaps an event");
}

static bool read_version(struct loader *l)
{
	const char *text = l->scan.token == JSON_WORD ? number_or_string(l) : "";

	return text && (strtod(text, NULL) == POLICY_VERSION ||
			wrong(l, "this release reads version 1 of the policy format"));
}

static bool read_root(struct loader *l)
{
	static const struct policy_key keys[] = {
		{ .name = "version", .read = read_version },
		{ .name = "keep", .read = read_keep, .is_list = true },
		{ .name = "remove", .read = read_remove, .is_list = true },
		{ .name = "accept", .read = read_accept, .is_list = true },
		{ .name = "deny", .read = read_deny, .is_list = true },
		{ .name = "redact", .read = read_redact, .is_list = true },
		{ .name = "buffers", .set = settings_set_buffers },
		{ .name = "keep-buffers-below", .set = settings_set_keep_below },
		{ .name = "process",
		  .set = settings_add_process,
		  .is_list = true,
		  .may_be_one = true },
		{ .name = "until", .set = settings_set_until },
		{ .name = "only-events",
		  .set = settings_add_events,
		  .is_list = true,
		  .may_be_one = true },
		{ .name = "keep-data",
		  .set = settings_add_kept_data,
		  .is_list = true,
		  .may_be_one = true },
		{ .name = "max-data", .set = settings_set_max_data },
		{ .name = "fault", .read = read_fault },
		{ .name = "rename", .read = read_rename, .is_list = true },
		{ .name = "map", .read = read_map },
		{ .name = NULL },
	};

	if (!advance(l))
		return false;
	if (!opens(l, '{'))
		return wrong(l, "a policy is an object in { }");
	return read_object(l, keys) && policy_apply(l->policy, &l->settings, l->err);
}

bool policy_parse(struct policy *policy, const char *path, struct span json, struct error *err)
{
	struct loader l = { .policy = policy, .path = path, .line = 1, .err = err };

	json_scan_start(&l.scan, json);

	bool ok = read_root(&l);
	json_scan_free(&l.scan);
	settings_free(&l.settings);
	if (ok)
		return true;

	struct position at = position_in(json, l.blame);
	return fail_in(err, "%s:%zu:%zu", path, at.line, at.column);
}

bool policy_load(struct policy *policy, const char *path, struct error *err)
{
	struct policy_text text = { 0 };
	bool ok = policy_text_load(path, &text, err) && policy_text_validate(path, &text, err) &&
		  policy_parse(policy, path, buf_span(&text.json), err);

	policy_text_free(&text);
	return ok;
}
