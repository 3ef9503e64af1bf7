/* Reads a policy file. docs/policy.md describes the format. */
#include "base/json_scan.h"
#include "base/text.h"
#include "policy/choices.h"
#include "store/io.h"

#include <jansson.h>

#define POLICY_SIZE_MOST (16 * MIB)
#define POLICY_VERSION 1

struct loader {
	struct policy *policy;
	struct choices choices;
	/* jansson keeps no positions, but it keeps the order of keys. So counting the tokens that
	 * have been read tells where in the text the current one is. */
	size_t token;
	struct error *err;
};

static bool wrong(struct loader *l, const char *expectation)
{
	return fail(l->err, ST_REFUSED, "%s", expectation);
}

static const char *text_of(struct loader *l, const json_t *value)
{
	l->token++;
	if (!json_is_string(value))
		error_set(l->err, ST_REFUSED, "a string is expected here");
	return json_string_value(value);
}

/* *index_ret is the key's place in `keys`, which ends with NULL. */
static bool find_key(struct loader *l, const char *key, const char *const *keys, size_t *index_ret)
{
	struct guess guess = { .typed = key };

	l->token++;
	for (*index_ret = 0; keys[*index_ret]; ++*index_ret) {
		if (strcmp(key, keys[*index_ret]) == 0)
			return true;
		guess_offer(&guess, keys[*index_ret]);
	}
	return fail(l->err, ST_REFUSED, "unknown key '%s'%s", key, guess_hint(&guess, "").text);
}

static bool read_acceptance(struct loader *l, json_t *object)
{
	enum { KIND, FINGERPRINT, REASON };
	static const char *const keys[] = { "kind", "fingerprint", "reason", NULL };
	struct acceptance acceptance = { 0 };
	size_t start = ++l->token, index;
	const char *key, *text;
	json_t *value;

	json_object_foreach(object, key, value)
	{
		if (!find_key(l, key, keys, &index) || !(text = text_of(l, value)))
			return false;
		if (index == KIND && !kind_parse(text, &acceptance.kind, l->err))
			return false;
		if (index == FINGERPRINT &&
		    (strlen(text) != 2 * sizeof acceptance.fingerprint ||
		     !hex_decode(span_of(text), acceptance.fingerprint.bytes)))
			return wrong(l, "a fingerprint is 32 hex digits, as a report prints it");
		if (index == REASON && !text[strspn(text, " \t")])
			return wrong(l, "the reason is empty");
		if (index == REASON &&
		    !(acceptance.reason = arena_copy(&l->policy->text, span_of(text), l->err)))
			return false;
	}
	if (json_object_size(object) == COUNT_OF(keys) - 1)
		return vec_push(&l->policy->acceptances, l->err, acceptance);
	l->token = start;
	return wrong(l, "an acceptance is an object with a kind, a fingerprint and a reason");
}

enum { KEY_KEEP, KEY_REMOVE, KEY_DENY, KEY_REDACT, KEY_ACCEPT, KEY_VERSION };

static bool read_list(struct loader *l, size_t key, json_t *list)
{
	size_t i;
	json_t *value;

	l->token++;
	if (key == KEY_VERSION)
		return json_number_value(list) == POLICY_VERSION ||
		       wrong(l, "this release reads version 1 of the policy format");
	if (!json_is_array(list))
		return wrong(l, "a list in [ ] is expected here");
	json_array_foreach(list, i, value)
	{
		const char *text = key == KEY_ACCEPT ? "" : text_of(l, value);
		bool ok = text != NULL;

		if (key == KEY_ACCEPT)
			ok = read_acceptance(l, value);
		else if (key <= KEY_REMOVE)
			ok = ok && choices_add_kind(&l->choices, text,
						    key == KEY_REMOVE ? CHOICE_REMOVE : CHOICE_KEEP,
						    l->err);
		else
			ok = ok && patterns_add(&l->policy->rules.patterns, text, key == KEY_REDACT,
						l->err);
		if (!ok)
			return false;
	}
	return true;
}

static bool read_root(struct loader *l, json_t *root)
{
	static const char *const keys[] = { "keep",   "remove",  "deny", "redact",
					    "accept", "version", NULL };
	const char *key;
	json_t *value;
	size_t index;

	l->token++;
	if (!json_is_object(root))
		return wrong(l, "a policy is an object in { }");
	json_object_foreach(root, key, value)
	{
		if (!find_key(l, key, keys, &index) || !read_list(l, index, value))
			return false;
	}
	return policy_choose(l->policy, &l->choices, l->err);
}

static struct position locate(struct span text, size_t token)
{
	struct json_scan scan;
	struct error ignored;

	json_scan_start(&scan, text);
	while (token && json_scan_next(&scan, &ignored) && scan.token != JSON_END)
		token -= scan.token != JSON_CLOSE;
	json_scan_free(&scan);
	return position_in(text, scan.where.from);
}

static bool parse(struct policy *policy, const char *path, struct span text, struct error *err)
{
	struct loader l = { policy, .err = err };
	json_error_t problem;
	json_t *root = json_loadb(text.len ? (const char *)text.data : "", text.len,
				  JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);

	if (!root) {
		/* jansson goes on to quote the text, which may be a secret pattern. */
		int len = (int)span_find(span_of(problem.text), span_of(" near "));

		return fail(err, ST_REFUSED, "%s:%d:%d: %.*s", path, problem.line, problem.column,
			    len ? len : 32, len ? problem.text : "out of memory");
	}

	bool ok = read_root(&l, root);
	json_decref(root);
	if (ok)
		return true;

	struct position at = locate(text, l.token);
	return fail_in(err, "%s:%zu:%zu", path, at.line, at.column);
}

bool policy_load(struct policy *policy, const char *path, struct error *err)
{
	struct buf text = { 0 };
	bool ok = io_load(path, POLICY_SIZE_MOST, &text, err) && text_normalize(&text, err) &&
		  parse(policy, path, buf_span(&text), err);

	buf_free(&text);
	return ok;
}
