/* Identifiers, paths and patterns in manifests, and the rows of processes that go. */
#include "base/text.h"
#include "detect/hits.h"
#include "detect/identifiers.h"
#include "detect/region_paths.h"
#include "detect/renamed.h"
#include "engine/survey/decider.h"
#include "engine/survey/steps.h"

#define READ_BY_REPLAY "replay reads this part of the manifest"

struct manifest_search {
	const struct subject *s;
	size_t file;
	struct file_facts *facts;
	struct table *unknown_keys;
	struct manifest manifest;
	struct decider decider;
	struct edits edits; /* of the token at hand */
	struct splices *splices;
	struct ranges reported; /* the tokens in which a hit stays */
	struct buf text;
	struct buf masked; /* a copy of the text at hand, with the edits decided so far */
	struct error *err;
};

static bool search_text(struct manifest_search *m, const struct region *text, struct mut_span bytes,
			bool for_patterns)
{
	struct decider *decider = &m->decider;

	return detect_known_values(&decider->detector, &m->s->index->identifiers, text,
				   &decider->detections) &&
	       decide(decider, bytes, text->offset) &&
	       detect_paths(&decider->detector, text, &decider->detections) &&
	       (!for_patterns || detect_patterns(&decider->detector, text, &decider->detections)) &&
	       detect_renamed(&decider->detector, text, &decider->detections) &&
	       decide(decider, bytes, text->offset);
}

static bool search_identifier(struct manifest_search *m, const struct token *token,
			      const struct region *text)
{
	struct decider *decider = &m->decider;
	struct detection identifier =
		detection_in(text, KIND_HARDWARE_ID, (struct range){ 0, text->bytes.len });

	identifier.remedy = REMEDY_SAFE;
	if (!detections_add(&decider->detector, text, identifier, text->bytes,
			    &decider->detections) ||
	    !edits_fill(&decider->detections.edits, identifier.offset, identifier.size, 0,
			m->err) ||
	    !decide(decider, (struct mut_span){ 0 }, 0))
		return false;
	return !m->edits.list.len || splices_add(m->splices, token->where, span_of("\"\""), m->err);
}

static bool has_staying_match(const struct findings *found, size_t first)
{
	for (size_t i = first; i < found->list.len; i++)
		if (found->list.at[i].kind == KIND_MATCH && !action_edits(found->list.at[i].action))
			return true;
	return false;
}

static bool search_token(struct manifest_search *m, const struct token *token)
{
	struct region text = {
		.bytes = token->text, .offset = token->where.from, .role = REGION_TEXT, .host = true
	};
	size_t before = m->decider.found->list.len;

	edits_clear(&m->edits);
	if (token_is_identifier(token))
		return !token_names_hardware(token) || search_identifier(m, token, &text);
	if (token->meaning != MEANING_TEXT && token->meaning != MEANING_UNKNOWN_KEY)
		text.fixed = READ_BY_REPLAY;
	text.is_vocabulary = token->meaning == MEANING_KEY;
	m->masked.len = 0;
	if (!buf_append(&m->masked, token->text, m->err))
		return false;
	text.bytes = buf_span(&m->masked);
	if (!search_text(m, &text, buf_mut(&m->masked), true))
		return false;
	if (token->meaning == MEANING_UNKNOWN_KEY &&
	    !table_insert(m->unknown_keys, text.bytes, m->err))
		return false;
	if (has_staying_match(m->decider.found, before) &&
	    !vec_push(&m->reported, m->err, token->where))
		return false;
	m->text.len = 0;
	return !m->edits.list.len ||
	       (json_quote(&m->text, text.bytes, m->err) &&
		splices_add(m->splices, token->where, buf_span(&m->text), m->err));
}

/* A pattern can also span several tokens, or lie behind a syntax error. */
static bool search_rest(struct manifest_search *m)
{
	struct mut_span source = buf_mut(&m->manifest.source),
			rest = mut_from(source, m->manifest.parsed);
	struct region unparsed = { .bytes = mut_view(rest),
				   .offset = m->manifest.parsed,
				   .role = REGION_TEXT,
				   .host = true,
				   .fixed = "it is behind a syntax error" };

	/* These tokens are blanked, so that their hits are not found a second time. */
	vec_each(token, &m->reported)
		mut_fill(mut_range(source, *token), ' ');
	if (!search_text(m, &unparsed, rest, false) ||
	    !splices_apply(m->splices, mut_view(source), &m->text, m->err))
		return false;

	struct region whole = { .bytes = buf_span(&m->text),
				.role = REGION_DATA,
				.was_masked = true,
				.fixed = READ_BY_REPLAY };
	return detect_patterns(&m->decider.detector, &whole, &m->decider.detections) &&
	       decide(&m->decider, buf_mut(&m->text), 0);
}

static bool drop_rows(struct manifest_search *m)
{
	const struct index *index = m->s->index;
	size_t before = m->splices->len;
	struct choice rows = { .type = CHOICE_INDEX_ROW, .image = NO_IMAGE };

	if (!cut_chooses_processes(&m->s->job->policy->cut))
		return true;
	if (!manifest_keep_rows(&m->manifest, index->staying_pids.at, index->staying_pids.len,
				m->splices, m->err))
		return false;
	return m->splices->len == before || findings_add_choice(m->facts->found, rows, m->err);
}

static bool search_manifest(struct manifest_search *m, struct matcher *matcher)
{
	struct file_facts *facts = m->facts;
	struct finding unreadable = { .kind = KIND_UNREADABLE,
				      .remedy = REMEDY_ON_REQUEST,
				      .why = m->manifest.problem };

	facts->is_accounted_for = true;
	if (unreadable.why && !add_file_finding(m->s, m->file, facts, unreadable, m->err))
		return false;
	if (facts->goes)
		return true;
	if (!findings_at(&facts->found, m->err) ||
	    !(m->splices = facts->splices = alloc_array(1, sizeof *m->splices, m->err)))
		return false;
	m->decider = decider_start(m->s->job->policy, m->s->renaming, matcher, facts->found,
				   &m->edits, m->err);
	vec_each(token, &m->manifest.tokens)
		if (!search_token(m, token))
			return false;
	return drop_rows(m) && search_rest(m);
}

bool survey_manifest(const struct subject *s, size_t file, struct file_facts *facts,
		     struct table *unknown_keys, struct error *err)
{
	const struct tree *tree = &s->index->capture->tree;
	const struct entry *entry = index_entry(s->index, file);
	struct manifest_search m = {
		.s = s, .file = file, .facts = facts, .unknown_keys = unknown_keys, .err = err
	};
	struct matcher matcher = { 0 };
	bool ok = manifest_load(tree, entry, &s->job->policy->rules.limits, &m.manifest, err) &&
		  (search_manifest(&m, &matcher) || tree_blame(tree, entry, err));

	manifest_free(&m.manifest);
	decider_free(&m.decider);
	edits_free(&m.edits);
	free(m.reported.at);
	buf_free(&m.text);
	buf_free(&m.masked);
	matcher_free(&matcher);
	return ok;
}
