/* Two manifests must have the same tokens, with the same text between them. An identifier may
 * become "" and a path a mask. The counts, and the rows of the root's index, follow what was left
 * out. */
#include "base/text.h"
#include "capture/manifest.h"
#include "compare/claims.h"
#include "compare/explain_text.h"

struct manifest_pair {
	const struct session *s;
	struct checker *c;
	const struct process_pair *process; /* NULL for the root's index */
	struct manifest old, new;
	struct buf text; /* a copy of the new token at hand */
	bool lost_rows;
};

static const struct process_pair *subject_of(const struct manifest_pair *m,
					     const struct token *token)
{
	if (token->pid == UINT64_MAX)
		return m->process;
	for (size_t i = 0; i < m->s->old->processes.len; i++)
		if (m->s->processes[i].old->pid == token->pid)
			return &m->s->processes[i];
	return NULL;
}

static size_t count_files(const struct process *process)
{
	return process->stores[STORE_BLOBS].len + process->stores[STORE_CODE_OBJECTS].len;
}

/* The writer counts blobs and code objects, and `--repair` blobs alone. A count that fits neither
 * was wrong before, and changes by no more than the files did. */
static bool is_right_file_count(const struct process_pair *process, uint64_t was, uint64_t is)
{
	size_t had = count_files(process->old), has = count_files(process->new);
	size_t had_blobs = process->old->stores[STORE_BLOBS].len;

	if (was == had || was == had_blobs)
		return (was == had && is == has) ||
		       (was == had_blobs && is == process->new->stores[STORE_BLOBS].len);
	return max_size(was, is) - min_size(was, is) <= max_size(had, has) - min_size(had, has);
}

static bool has_row(const struct manifest *manifest, uint64_t pid)
{
	vec_each(row, &manifest->rows)
		if (row->pid == pid)
			return true;
	return false;
}

static bool is_right_number(const struct manifest_pair *m, const struct token *old, uint64_t was,
			    uint64_t is)
{
	bool is_count = old->key == KEY_BLOB_COUNT || old->key == KEY_EVENT_COUNT;
	const struct process_pair *process = is_count ? subject_of(m, old) : NULL;

	if (old->key == KEY_OWNER_PID && m->lost_rows)
		return !m->new.rows.len || has_row(&m->new, is);
	if (!process || !process->new || old->where.to == m->old.source.len)
		return is == was;
	if (process->is_skipped)
		return true;
	if (old->key == KEY_BLOB_COUNT)
		return is_right_file_count(process, was, is);
	return is == (process->is_cut ? process->kept_records : was);
}

static bool compare_token(struct manifest_pair *m, const struct token *old, const struct token *new,
			  bool *same_ret)
{
	uint64_t was, is;

	m->text.len = 0;
	if (!buf_append(&m->text, new->text, m->c->err))
		return false;

	struct pair p = { .old = old->text, .new = buf_mut(&m->text) };
	*same_ret = old->meaning == new->meaning;
	if (token_is_identifier(old) && p.old.len && !p.new.len) {
		note_removal(m->c, by_default(KIND_HARDWARE_ID));
		return true;
	}
	if (old->key && parse_decimal(p.old, &was) && parse_decimal(mut_view(p.new), &is)) {
		*same_ret &= is_right_number(m, old, was, is);
		return true;
	}
	if (p.old.len == p.new.len &&
	    (old->meaning == MEANING_TEXT || old->meaning == MEANING_UNKNOWN_KEY) &&
	    !explain_host_text(m->c, p, by_default(KIND_EVENT_PATH)))
		return false;
	*same_ret &= pair_equal(p);
	return true;
}

static bool compare_tokens(struct manifest_pair *m)
{
	const struct manifest *old = &m->old, *new = &m->new;
	struct pair source = pair_of(&old->source, &m->new.source);
	struct range old_gap = { 0 }, new_gap = { 0 };

	for (size_t i = 0;; i++) {
		bool last = i == old->tokens.len || i == new->tokens.len, same = true;

		old_gap.to = last ? source.old.len : old->tokens.at[i].where.from;
		new_gap.to = last ? source.new.len : new->tokens.at[i].where.from;
		if (!last && !compare_token(m, &old->tokens.at[i], &new->tokens.at[i], &same))
			return false;
		if (!same || !span_equal(span_range(source.old, old_gap),
					 span_range(mut_view(source.new), new_gap)))
			return fail(
				m->c->err, ST_CORRUPT, "differs from line %zu on",
				position_in(mut_view(source.new), same ? new_gap.from : new_gap.to)
					.line);
		if (last)
			return true;
		old_gap.from = old->tokens.at[i].where.to;
		new_gap.from = new->tokens.at[i].where.to;
	}
}

/* The text without the rows that --process leaves out. A row that stays keeps the separator before
 * it, unless it is the first. */
static bool cut_rows(const struct manifest_pair *m, struct buf *text_ret)
{
	const struct manifest *old = &m->old;
	struct span source = buf_span(&old->source);
	size_t done = old->rows.at[0].where.from;
	bool ok = buf_append(text_ret, span_cut(source, 0, done), m->c->err), is_first = true;

	vec_each(row, &old->rows) {
		size_t from = is_first ? row->where.from : done;

		done = row->where.to;
		if (!pid_is_wanted(m->s, row->pid))
			continue;
		ok = ok && buf_append(text_ret, span_cut(source, from, done - from), m->c->err);
		is_first = false;
	}
	return ok && buf_append(text_ret, span_from(source, done), m->c->err);
}

static bool expect_fewer_rows(struct manifest_pair *m)
{
	struct manifest expected = { 0 };

	vec_each(row, &m->old.rows)
		m->lost_rows |= !pid_is_wanted(m->s, row->pid);
	if (!m->lost_rows)
		return true;

	bool ok = cut_rows(m, &expected.source) && manifest_parse(&expected, m->c->err);
	manifest_free(&m->old);
	m->old = expected;
	return ok;
}

bool compare_manifests(const struct session *s, struct checker *c, const struct claim *claim)
{
	struct manifest_pair m = { .s = s, .c = c, .process = process_of(s, claim->old) };
	const struct limits *limits = &c->rules->limits;
	bool ok = manifest_load(&s->old->tree, entry_of(s->old, claim->old), limits, &m.old,
				c->err) &&
		  manifest_load(&s->new->tree, entry_of(s->new, claim->new), limits, &m.new,
				c->err) &&
		  expect_fewer_rows(&m) && compare_tokens(&m);

	manifest_free(&m.old);
	manifest_free(&m.new);
	buf_free(&m.text);
	return ok;
}
