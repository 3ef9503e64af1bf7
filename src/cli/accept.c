#include "cli/accept.h"

#include "base/activity.h"
#include "base/json_scan.h"
#include "base/text.h"
#include "policy/policy_edit.h"
#include "store/side_file.h"

#include <sys/random.h>

/* Nobody would review more acceptances, and each digest costs every later run some milliseconds. */
#define ADDITIONS_MOST 2000

/* NULL on failure. */
static const char *quoted(struct accept_file *f, struct span text, struct error *err)
{
	struct buf out = { 0 };
	const char *copy =
		json_quote(&out, text, err) ? arena_copy(&f->texts, buf_span(&out), err) : NULL;

	buf_free(&out);
	return copy;
}

static bool load_text(struct accept_file *f, struct error *err)
{
	struct buf *written = &f->text.written;
	struct stat status;

	policy_text_free(&f->text);
	if (stat(f->path, &status) != 0) {
		if (errno != ENOENT)
			return fail_errno(err, "%s", f->path);
	} else if (S_ISDIR(status.st_mode) || !side_file_is_direct(f->path)) {
		if (!policy_text_load(f->path, &f->text, err))
			return false;
	}
	if (!written->len && !buf_append(written, span_of(POLICY_EMPTY), err))
		return false;
	return policy_text_validate(f->path, &f->text, err);
}

/* Reuses the file's salt, so that a later run needs only one slow digest for each value. */
static bool choose_salt(struct accept_file *f, struct error *err)
{
	vec_each(acceptance, &f->policy.acceptances) {
		if (acceptance->form == ACCEPT_DIGEST) {
			f->salt = acceptance->hidden.salt;
			return true;
		}
	}
	return getrandom(&f->salt, sizeof f->salt, 0) == sizeof f->salt ||
	       fail_errno(err, "cannot get random bytes");
}

static bool load_policy(struct accept_file *f, struct error *err)
{
	policy_free(&f->policy);
	f->policy = policy_default();
	return load_text(f, err) && policy_parse(&f->policy, f->path, buf_span(&f->text.json), err);
}

bool accept_start(struct accept_file *file, const char *path, const char *reason, struct error *err)
{
	struct side_file trial = { 0 };

	*file = (struct accept_file){ .path = path, .policy = policy_default() };
	file->reason = quoted(file, span_of(reason), err);

	bool ok = file->reason && load_policy(file, err) &&
		  (side_file_is_direct(path) || side_file_open(&trial, path, PRIVATE_FILE, err));
	side_file_discard(&trial);
	if (!ok)
		file->path = NULL;
	return ok || fail_in(err, "--write-accept");
}

static bool add_acceptance(struct accept_file *f, enum kind kind, const char *key, struct span text,
			   struct error *err)
{
	const char *value = quoted(f, text, err), *json = NULL;

	if (f->additions.len == ADDITIONS_MOST)
		return fail(
			err, ST_LIMIT,
			"more than %s different findings; accept them with a \"value\" pattern, "
			"or with --accept KIND",
			label_count(ADDITIONS_MOST).text);
	if (value)
		json = arena_printf(&f->texts, err,
				    "{\"kind\": \"%s\", \"%s\": %s, \"reason\": %s}",
				    kind_table[kind].name, key, value, f->reason);
	return json && vec_push(&f->additions, err, json);
}

/* A pattern that hits this value and no other. */
static bool spell_pattern(struct span value, struct buf *out, struct error *err)
{
	bool ok = buf_append(out, span_of("^"), err);

	for (size_t i = 0; ok && i < value.len; i++) {
		uint8_t c = value.data[i];
		char spelled[8];

		if (c < ' ' || c > '~')
			snprintf(spelled, sizeof spelled, "\\x%02x", c);
		else
			snprintf(spelled, sizeof spelled, "%s%c",
				 is_one_of(c, "\\^$.|?*+()[]{}") ? "\\" : "", c);
		ok = buf_append(out, span_of(spelled), err);
	}
	return ok && buf_append(out, span_of("$"), err);
}

static bool add_pattern(struct accept_file *f, const struct wanted_acceptance *w, struct error *err)
{
	struct finding_text text = { .kind = w->kind };
	struct acceptance *known;
	struct buf pattern = { 0 };

	*(w->goes_by_string ? &text.within : &text.value) = span_of(w->value);
	if (!acceptance_of_value(&f->policy.acceptances, &f->matcher, &f->policy.rules.limits, text,
				 &known, err))
		return false;
	if (known && !known->lapsed)
		return true;

	f->has_values = true;

	bool ok = spell_pattern(span_of(w->value), &pattern, err) &&
		  add_acceptance(f, w->kind, w->goes_by_string ? "within" : "value",
				 buf_span(&pattern), err);
	buf_free(&pattern);
	return ok;
}

static bool add_digest(struct accept_file *f, const struct wanted_acceptance *w, struct error *err)
{
	struct hidden_value hidden = { .len = w->value_len, .salt = f->salt };

	if (!digest_slowly(f->policy.acceptances.cache, f->salt, w->digest, &hidden.digest, err))
		return false;
	vec_each(known, &f->policy.acceptances)
		if (known->kind == w->kind && !known->lapsed &&
		    known->goes_by_string == w->goes_by_string &&
		    memcmp(&known->hidden, &hidden, sizeof hidden) == 0)
			return true;

	struct hidden_value_text text = hidden_value_text(&hidden);
	return add_acceptance(f, w->kind, w->goes_by_string ? "within-digest" : "digest",
			      span_of(text.text), err);
}

static bool add_fingerprint(struct accept_file *f, const struct wanted_acceptance *w,
			    struct error *err)
{
	const struct acceptance *known =
		acceptance_of_fingerprint(&f->policy.acceptances, w->kind, w->digest);
	struct digest_text text = digest_text(w->digest);

	if (known && !known->lapsed)
		return true;
	return add_acceptance(f, w->kind, "fingerprint", span_of(text.text), err);
}

/* Adds the acceptance, unless the file has it already. */
static bool add_wanted(struct accept_file *f, const struct wanted_acceptance *w, struct error *err)
{
	if (w->form == ACCEPT_PATTERN)
		return add_pattern(f, w, err);
	return w->form == ACCEPT_DIGEST ? add_digest(f, w, err) : add_fingerprint(f, w, err);
}

static bool note_finding(struct accept_file *f, struct located_finding located, struct error *err)
{
	const struct finding *finding = &located.finding;
	/* A pattern's hit is accepted by the string around it, so that the same word is still
	 * denied elsewhere. */
	struct wanted_acceptance w = { .kind = finding->kind,
				       .goes_by_string = finding->pattern != 0,
				       .digest = finding->value_digest,
				       .value_len = finding->value_len };
	const char *shown = w.goes_by_string ? finding->within : finding->value;
	size_t count = f->seen.keys.len, number;

	/* A pattern needs the whole value, and a shown value may be shortened. A hardware ID gets
	 * no digest: there are so few PCI addresses that one could be guessed from it. */
	if (shown && strlen(shown) == w.value_len &&
	    digests_equal(digest_of(span_of(shown)), w.digest)) {
		w.form = ACCEPT_PATTERN;
	} else if (w.value_len && w.kind != KIND_HARDWARE_ID) {
		w.form = ACCEPT_DIGEST;
	} else if (located.image) {
		w.form = ACCEPT_FINGERPRINT;
		w.digest = image_fingerprint(located.image, w.kind);
	} else {
		f->unnamed |= KIND_BIT(w.kind);
		return true;
	}

	struct digest key = w.digest;
	digest_add(&key, span_of(kind_table[w.kind].name));
	if (!table_add(&f->seen, SPAN_OF_OBJECT(key), &number, err))
		return false;
	if (number < count)
		return true;
	if (w.form == ACCEPT_PATTERN && !(w.value = arena_copy(&f->texts, span_of(shown), err)))
		return false;
	return vec_push(&f->wanted, err, w);
}

void accept_add(struct accept_file *file, const struct result *result)
{
	struct result_cursor cursor = { 0 };
	struct located_finding located;
	bool is_checked = result->mode == MODE_CHECK;
	/* A scrub leaves an accepted finding in place. So one that a scrub can remove is accepted
	 * only where no scrub is to follow: in a library, a code file or a wheel. */
	bool takes_removable = is_checked && result->form != INPUT_CAPTURE;

	while (file->path && !file->failed && result_next_finding(result, &cursor, &located)) {
		enum action action = located.finding.action;

		if (located.finding.remedy == REMEDY_FATAL)
			continue;
		if (action_blocks(action) || (action_edits(action) && takes_removable))
			file->failed = !note_finding(file, located, &file->failure);
		else if (action_edits(action) && is_checked)
			file->left_to_scrub = true;
	}
}

static void explain(const struct accept_file *f)
{
	fprintf(stderr, "hrrscrub: added %s to %s; give it as --policy\n",
		label_of(f->additions.len, "acceptance", "acceptances").text,
		escaped(f->path).text);
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (f->unnamed & KIND_BIT(kind))
			fprintf(stderr,
				"hrrscrub: warning: some %s findings cannot be accepted one by "
				"one; --accept %s takes them all\n",
				kind_table[kind].name, kind_table[kind].name);
	if (f->left_to_scrub)
		fputs("hrrscrub: warning: what 'hrrscrub scrub' removes from a capture was not "
		      "accepted\n",
		      stderr);
}

/* The file is read again, since a person or another run may have extended it meanwhile. */
static bool make_additions(struct accept_file *f, struct error *err)
{
	if (!load_policy(f, err) || !choose_salt(f, err) ||
	    !digest_cache_make(&f->policy.acceptances.cache, err))
		return false;
	vec_each(wanted, &f->wanted)
		if (!activity_continue(err) || !add_wanted(f, wanted, err))
			return false;
	return true;
}

static bool extend_file(struct accept_file *f, struct error *err)
{
	struct buf text = { 0 };
	struct stat old;

	if (stat(f->path, &old) != 0)
		return fail_errno(err, "%s", f->path);
	if (!make_additions(f, err))
		return false;
	if (old.st_size && !f->additions.len)
		return true;

	bool ok = policy_text_extend(&f->text, &f->additions, &text, err) &&
		  side_file_write(f->path, buf_span(&text),
				  old.st_mode & (f->has_values ? PRIVATE_FILE : 0777), err);
	buf_free(&text);
	return ok;
}

static bool write_file(struct accept_file *f, struct error *err)
{
	struct side_lock lock = { .fd = -1 };
	bool ok = (side_file_is_direct(f->path) || side_file_lock(f->path, 0666, &lock, err)) &&
		  extend_file(f, err);

	side_file_unlock(&lock);
	return ok;
}

bool accept_finish(struct accept_file *file, struct error *err)
{
	if (file->failed)
		*err = file->failure;
	if (file->failed || !write_file(file, err))
		return fail_in(err, "--write-accept");
	explain(file);
	return true;
}

void accept_free(struct accept_file *file)
{
	policy_text_free(&file->text);
	policy_free(&file->policy);
	matcher_free(&file->matcher);
	table_free(&file->seen);
	free(file->wanted.at);
	free(file->additions.at);
	arena_free(&file->texts);
}
