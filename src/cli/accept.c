#include "cli/accept.h"

#include "base/json_scan.h"
#include "base/text.h"
#include "policy/policy_edit.h"
#include "store/side_file.h"

#include <sys/random.h>

/* Nobody reviews more, and each digest costs every later run some milliseconds. */
#define ENTRIES_MOST 2000

/* NULL on failure. */
static const char *quoted(struct accept_file *f, struct span text, struct error *err)
{
	struct buf out = { 0 };
	const char *copy = json_quote(&out, text, err)
				   ? arena_copy(&f->policy.text, buf_span(&out), err)
				   : NULL;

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

/* One salt for the whole file, so that each value takes one slow digest. */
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

bool accept_start(struct accept_file *file, const char *path, const char *reason, struct error *err)
{
	struct side_file trial = { 0 };

	*file = (struct accept_file){ .path = path, .policy = policy_default() };
	file->reason = quoted(file, span_of(reason), err);

	bool ok = file->reason && load_text(file, err) &&
		  policy_parse(&file->policy, path, buf_span(&file->text.json), err) &&
		  choose_salt(file, err) &&
		  digest_cache_make(&file->policy.acceptances.cache, err) &&
		  (side_file_is_direct(path) || side_file_open(&trial, path, PRIVATE_FILE, err));
	side_file_discard(&trial);
	if (!ok)
		file->path = NULL;
	return ok || fail_in(err, "--write-accept");
}

static bool add_entry(struct accept_file *f, enum kind kind, const char *key, struct span text,
		      struct error *err)
{
	const char *value = quoted(f, text, err), *entry = NULL;

	if (f->entries.len == ENTRIES_MOST)
		return fail(
			err, ST_LIMIT,
			"more than %s different findings; accept them with a \"value\" pattern, "
			"or with --accept KIND",
			label_count(ENTRIES_MOST).text);
	if (value)
		entry = arena_printf(&f->policy.text, err,
				     "{\"kind\": \"%s\", \"%s\": %s, \"reason\": %s}",
				     kind_table[kind].name, key, value, f->reason);
	return entry && vec_push(&f->entries, err, entry);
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

/* A pattern's hit is accepted by the string that holds it, so that the word is still denied
 * elsewhere. */
static bool goes_by_string(const struct finding *finding)
{
	return finding->pattern != 0;
}

static bool add_pattern(struct accept_file *f, const struct finding *finding, struct span value,
			struct error *err)
{
	struct finding_text text = { .kind = finding->kind };
	struct acceptance *known;
	struct buf pattern = { 0 };

	*(goes_by_string(finding) ? &text.within : &text.value) = value;
	if (!acceptance_of_value(&f->policy.acceptances, &f->matcher, &f->policy.rules.limits, text,
				 &known, err))
		return false;
	if (known && !known->lapsed)
		return true;

	f->has_values = true;

	bool ok = spell_pattern(value, &pattern, err) &&
		  add_entry(f, finding->kind, goes_by_string(finding) ? "within" : "value",
			    buf_span(&pattern), err);
	buf_free(&pattern);
	return ok;
}

static bool add_digest(struct accept_file *f, const struct finding *finding, struct error *err)
{
	struct hidden_value hidden = { .len = finding->value_len, .salt = f->salt };

	if (!digest_slowly(f->policy.acceptances.cache, f->salt, finding->value_digest,
			   &hidden.digest, err))
		return false;
	vec_each(known, &f->policy.acceptances)
		if (known->kind == finding->kind && !known->lapsed &&
		    known->goes_by_string == goes_by_string(finding) &&
		    memcmp(&known->hidden, &hidden, sizeof hidden) == 0)
			return true;

	struct hidden_value_text text = hidden_value_text(&hidden);
	return add_entry(f, finding->kind, goes_by_string(finding) ? "within-digest" : "digest",
			 span_of(text.text), err);
}

static bool add_fingerprint(struct accept_file *f, enum kind kind, struct digest fingerprint,
			    struct error *err)
{
	const struct acceptance *known =
		acceptance_of_fingerprint(&f->policy.acceptances, kind, fingerprint);
	struct digest_text text = digest_text(fingerprint);

	if (known && !known->lapsed)
		return true;
	return add_entry(f, kind, "fingerprint", span_of(text.text), err);
}

static bool add_finding(struct accept_file *f, struct located_finding located, struct error *err)
{
	const struct finding *finding = located.finding;
	/* There are so few PCI addresses that no digest would hide one. */
	bool may_digest = finding->value_len && finding->kind != KIND_HARDWARE_ID;
	/* A shown value may be shortened. */
	const char *shown = goes_by_string(finding) ? finding->within : finding->value;
	bool is_shown = shown && strlen(shown) == finding->value_len &&
			digests_equal(digest_of(span_of(shown)), finding->value_digest);
	size_t count = f->seen.keys.len, number;

	if (!may_digest && !is_shown && !located.image) {
		f->unnamed |= KIND_BIT(finding->kind);
		return true;
	}

	struct digest identity = may_digest || is_shown
					 ? finding->value_digest
					 : image_fingerprint(located.image, finding->kind);
	struct digest key = identity;
	digest_add(&key, span_of(kind_table[finding->kind].name));
	if (!table_add(&f->seen, (struct span){ .data = key.bytes, .len = sizeof key }, &number,
		       err))
		return false;
	if (number < count)
		return true;
	if (is_shown)
		return add_pattern(f, finding, span_of(shown), err);
	return may_digest ? add_digest(f, finding, err)
			  : add_fingerprint(f, finding->kind, identity, err);
}

void accept_add(struct accept_file *file, const struct result *result)
{
	struct result_cursor cursor = { 0 };
	struct located_finding located;
	bool is_checked = result->mode == MODE_CHECK;
	/* An accepted finding stays. So what a scrub can remove is accepted only where no scrub
	 * is to follow: in a library, a code file or a wheel. */
	bool takes_removable = is_checked && result->form != INPUT_CAPTURE;

	while (file->path && !file->failed && result_next_finding(result, &cursor, &located)) {
		enum action action = located.finding->action;

		if (action_blocks(action) || (action_edits(action) && takes_removable))
			file->failed = !add_finding(file, located, &file->failure);
		else if (action_edits(action) && is_checked)
			file->left_to_scrub = true;
	}
}

static void explain(const struct accept_file *f)
{
	fprintf(stderr, "hrrscrub: added %s to %s; give it as --policy\n",
		label_of(f->entries.len, "acceptance", "acceptances").text, escaped(f->path).text);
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

static bool write_file(struct accept_file *f, struct error *err)
{
	struct buf text = { 0 };
	struct stat old = { .st_mode = 0666 };

	if (stat(f->path, &old) != 0 && errno != ENOENT)
		return fail_errno(err, "%s", f->path);
	if (old.st_size && !f->entries.len)
		return true;

	/* It is read again, since someone may have edited it during a long run. */
	bool ok = load_text(f, err) && policy_text_extend(&f->text, &f->entries, &text, err) &&
		  side_file_write(f->path, buf_span(&text),
				  old.st_mode & (f->has_values ? PRIVATE_FILE : 0777), err);
	buf_free(&text);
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
	free(file->entries.at);
}
