/* The same tokens with the same text between them. An identifier may become "", a path a mask,
 * and a count of files may fall by as many as are gone. */
#include "base/text.h"
#include "capture/manifest.h"
#include "compare/session.h"

static size_t stored_files(const struct plan *plan)
{
	size_t count = 0;

	vec_each(process, &plan->capture.processes)
		count += process->stores[STORE_BLOBS].len + process->stores[STORE_CODE_OBJECTS].len;
	return count;
}

static bool compare_token(struct session *s, const struct token *old, const struct token *new,
			  bool *same_ret)
{
	struct pair p = { old->text, new->text };
	uint64_t was, is;

	*same_ret = false;
	if (token_is_identifier(old) && !p.new.len && may_remove(&s->referee, KIND_HARDWARE_ID))
		p.old.len = 0;
	if (old->meaning == MEANING_BLOB_COUNT && parse_decimal(p.old, &was) &&
	    parse_decimal(p.new, &is) && is <= was &&
	    was - is + stored_files(s->new) <= stored_files(s->old))
		p.old = p.new;
	if (p.old.len == p.new.len &&
	    (old->meaning == MEANING_TEXT || old->meaning == MEANING_UNKNOWN_KEY)) {
		if (!excuse_text(&s->referee, p, TEXT_HOST, KIND_EVENT_PATH))
			return false;
		excuse_identifiers(&s->referee, p);
	}
	*same_ret = old->meaning == new->meaning &&pair_equal(p);
	return true;
}

static bool compare_tokens(struct session *s, const struct manifest *old,
			   const struct manifest *new)
{
	struct pair source = { buf_span(&old->source), buf_span(&new->source) };
	struct range old_gap = { 0, 0 }, new_gap = { 0, 0 };

	for (size_t i = 0;; i++) {
		bool last = i == old->tokens.len || i == new->tokens.len, same = true;

		old_gap.to = last ? source.old.len : old->tokens.at[i].where.from;
		new_gap.to = last ? source.new.len : new->tokens.at[i].where.from;
		if (!last && !compare_token(s, &old->tokens.at[i], &new->tokens.at[i], &same))
			return false;
		if (!same ||
		    !span_equal(span_range(source.old, old_gap), span_range(source.new, new_gap)))
			return fail(s->err, ST_CORRUPT, "differs from line %zu on",
				    position_in(source.old, same ? old_gap.from : old_gap.to).line);
		if (last)
			return true;
		old_gap.from = old->tokens.at[i].where.to;
		new_gap.from = new->tokens.at[i].where.to;
	}
}

bool compare_manifests(struct session *s, size_t old_file, size_t new_file)
{
	const struct limits *limits = &s->referee.rules->limits;
	struct manifest old = { 0 }, new = { 0 };
	bool ok = manifest_load(&s->old->capture.tree, plan_entry(s->old, old_file), limits, &old,
				s->err) &&
		  manifest_load(&s->new->capture.tree, plan_entry(s->new, new_file), limits, &new,
				s->err) &&
		  compare_tokens(s, &old, &new);

	manifest_free(&old);
	manifest_free(&new);
	return ok;
}
