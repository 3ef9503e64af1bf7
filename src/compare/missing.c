/* Which files of the original may be missing, and under which option. */
#include "capture/manifest.h"
#include "capture/regions.h"
#include "compare/claims.h"

#define NOTICE_MOST MIB
#define SHORTEST_SEARCHED_NAME 8

static bool stored_file_may_go(struct session *s, struct checker *c, size_t file)
{
	const struct file_links *links = &s->files[file];
	use_set code_uses = links->uses_given_up & ~USES_OF_DATA;
	bool may_be_unused = !(code_uses & ~USE_BIT(USE_FAT_BINARY)), is_code = code_uses;
	struct definition_walk walk = { 0 };

	/* Whether replay needed it is for check_lookups to say. */
	if (may_be_unused && rules_allow(&s->policy->rules, on_request(KIND_UNUSED)))
		return true;
	if (!is_code && !stored_file_is_code(s->old, file, &is_code, c->err))
		return false;
	if (!is_code)
		return withholds_buffers(s) ||
		       fail(c->err, ST_CORRUPT,
			    "is missing, which --remove buffer or --remove unused would explain");
	c->gpus = NULL;
	if (!walk_stored_file(s, c, s->old, file, &walk))
		return false;
	if (walk.is_damaged)
		note_removal(c, on_request(KIND_UNREADABLE));
	else if (links->refutation)
		return fail(c->err, ST_CORRUPT, "has no counterpart; the likeliest one: %s",
			    links->refutation);
	else if (may_be_unused)
		return fail(c->err, ST_CORRUPT,
			    "has no counterpart, which only --remove unused would explain");
	else
		return fail(c->err, ST_CORRUPT, "is left out, but replay needs it");
	return true;
}

static bool manifest_may_go(const struct session *s, struct checker *c, size_t file)
{
	struct manifest manifest = { 0 };
	bool ok = manifest_load(&s->old->tree, entry_of(s->old, file), &c->rules->limits, &manifest,
				c->err);

	if (ok && !manifest.problem)
		ok = fail(c->err, ST_CORRUPT, "is missing");
	note_removal(c, on_request(KIND_UNREADABLE));
	manifest_free(&manifest);
	return ok;
}

static bool regions_may_go(const struct session *s, struct checker *c, size_t file)
{
	struct buf head = { 0 };
	bool ok = tree_load(&s->old->tree, entry_of(s->old, file), strlen(REGIONS_MAGIC), &head,
			    c->err);

	note_removal(c, span_is(buf_span(&head), REGIONS_MAGIC) ? on_request(KIND_UNREADABLE)
								: by_default(KIND_FOREIGN_FILE));
	buf_free(&head);
	return ok;
}

static bool holds_renamed_name(const struct checker *c, struct span text)
{
	for (size_t i = 0; c->map && i < c->map->identifiers.keys.len; i++) {
		struct span name = c->map->identifiers.keys.at[i];

		if (name.len >= SHORTEST_SEARCHED_NAME && span_find(text, name) < text.len)
			return true;
	}
	return false;
}

/* NOTICE.txt counts as a foreign file, and may go, if it holds anything that a scrub removes
 * elsewhere. */
static bool notice_may_go(const struct session *s, struct checker *c, size_t file)
{
	struct buf bytes = { 0 };
	size_t at = 0;
	bool ok = tree_load(&s->old->tree, entry_of(s->old, file), NOTICE_MOST + 1, &bytes, c->err);
	struct span text = buf_span(&bytes);

	if (ok && text.len <= NOTICE_MOST && span_equal(span_string(text), text) &&
	    !span_has(text, "/") && !span_has(text, "\\") && !span_has(text, "clang") &&
	    !needles_find(c->identifiers, text, &at) && !holds_renamed_name(c, text))
		ok = fail(c->err, ST_CORRUPT, "is missing");
	note_removal(c, by_default(KIND_FOREIGN_FILE));
	buf_free(&bytes);
	return ok;
}

bool file_may_go(struct session *s, struct checker *c, size_t file)
{
	switch (s->old->places[file].role) {
	case ROLE_STORED:
		return stored_file_may_go(s, c, file);
	case ROLE_MANIFEST:
		return manifest_may_go(s, c, file);
	case ROLE_REGIONS:
		return regions_may_go(s, c, file);
	case ROLE_NOTICE:
		return notice_may_go(s, c, file);
	case ROLE_NOTE:
		note_removal(c, by_default(KIND_FOREIGN_FILE));
		return !s->old_note.exists || fail(c->err, ST_CORRUPT, "is missing");
	case ROLE_FOREIGN:
		note_removal(c, by_default(KIND_FOREIGN_FILE));
		return true;
	case ROLE_LEFTOVER:
		note_removal(c, by_default(KIND_LEFTOVER));
		return true;
	default:
		return fail(c->err, ST_CORRUPT, "is missing");
	}
}
