/* Identifiers, paths and patterns in manifests, and the rows of processes that go. */
#include "base/text.h"
#include "detect/hits.h"
#include "detect/identifiers.h"
#include "detect/region_paths.h"
#include "engine/examine/decider.h"
#include "engine/examine/steps.h"

#define READ_BY_REPLAY "replay reads this part of the manifest"

struct manifest_search {
	struct examination *e;
	size_t file;
	struct manifest manifest;
	struct decider decider;
	struct edits edits; /* of the token at hand */
	struct splices *splices;
	struct ranges reported; /* the tokens in which a hit stays */
	struct buf text;
	struct error *err;
};

static bool search_text(struct manifest_search *s, const struct region *text, bool for_patterns)
{
	struct decider *decider = &s->decider;

	return detect_known_values(&decider->detector, &s->e->index->identifiers, text,
				   &decider->detections) &&
	       decide(decider, text->bytes, text->offset) &&
	       detect_paths(&decider->detector, text, &decider->detections) &&
	       (!for_patterns || detect_patterns(&decider->detector, text, &decider->detections)) &&
	       decide(decider, text->bytes, text->offset);
}

static bool search_identifier(struct manifest_search *s, const struct token *token,
			      const struct region *text)
{
	struct decider *decider = &s->decider;
	struct detection identifier =
		detection_in(text, KIND_HARDWARE_ID, (struct range){ 0, text->bytes.len });

	identifier.remedy = REMEDY_SAFE;
	if (!detections_add(&decider->detector, text, identifier, text->bytes,
			    &decider->detections) ||
	    !edits_fill(&decider->detections.edits, identifier.offset, identifier.size, 0,
			s->err) ||
	    !decide(decider, text->bytes, text->offset))
		return false;
	return !s->edits.list.len || splices_add(s->splices, token->where, span_of("\"\""), s->err);
}

static bool has_staying_match(const struct findings *found, size_t first)
{
	for (size_t i = first; i < found->list.len; i++)
		if (found->list.at[i].kind == KIND_MATCH && !action_edits(found->list.at[i].action))
			return true;
	return false;
}

static bool search_token(struct manifest_search *s, const struct token *token)
{
	struct region text = {
		.bytes = token->text, .offset = token->where.from, .role = REGION_TEXT, .host = true
	};
	size_t before = s->decider.found->list.len;

	edits_clear(&s->edits);
	if (token_is_identifier(token))
		return !token_names_hardware(token) || search_identifier(s, token, &text);
	if (token->meaning != MEANING_TEXT && token->meaning != MEANING_UNKNOWN_KEY)
		text.fixed = READ_BY_REPLAY;
	if (!search_text(s, &text, true))
		return false;
	if (has_staying_match(s->decider.found, before) &&
	    !vec_push(&s->reported, s->err, token->where))
		return false;
	s->text.len = 0;
	return !s->edits.list.len ||
	       (json_quote(&s->text, token->text, s->err) &&
		splices_add(s->splices, token->where, buf_span(&s->text), s->err));
}

/* A pattern can also span several tokens, or lie behind a syntax error. */
static bool search_rest(struct manifest_search *s)
{
	struct span source = buf_span(&s->manifest.source);
	struct region unparsed = { .bytes = span_from(source, s->manifest.parsed),
				   .offset = s->manifest.parsed,
				   .role = REGION_TEXT,
				   .host = true,
				   .fixed = "it is behind a syntax error" };

	/* Lest their hits count twice. */
	vec_each(token, &s->reported)
		span_fill(span_range(source, *token), ' ');
	if (!search_text(s, &unparsed, false) ||
	    !splices_apply(s->splices, source, &s->text, s->err))
		return false;

	struct region whole = { .bytes = buf_span(&s->text),
				.role = REGION_DATA,
				.was_masked = true,
				.fixed = READ_BY_REPLAY };
	return detect_patterns(&s->decider.detector, &whole, &s->decider.detections) &&
	       decide(&s->decider, whole.bytes, 0);
}

static bool note_unknown_keys(struct manifest_search *s)
{
	vec_each(token, &s->manifest.tokens) {
		const char *key;

		if (token->meaning == MEANING_UNKNOWN_KEY &&
		    !((key = arena_copy(&s->e->text, token->text, s->err)) &&
		      vec_push(&s->e->unknown_keys, s->err, key)))
			return false;
	}
	return true;
}

static bool drop_rows(struct manifest_search *s)
{
	const struct cut *cut = &s->e->job->policy->cut;
	size_t before = s->splices->len;
	struct choice rows = { .type = CHOICE_INDEX_ROW };

	if (!cut->processes.len)
		return true;
	if (!manifest_keep_rows(&s->manifest, cut->processes.at, cut->processes.len, s->splices,
				s->err))
		return false;
	return s->splices->len == before || add_choice(s->e, s->file, rows, s->err);
}

static bool search_manifest(struct manifest_search *s, struct matcher *matcher)
{
	struct examination *e = s->e;
	struct examined_file *file = &e->files[s->file];
	struct finding unreadable = { .kind = KIND_UNREADABLE, .remedy = REMEDY_ON_REQUEST };

	file->coverage = COVERAGE_READ;
	if (s->manifest.problem &&
	    !((unreadable.why = arena_copy(&e->text, span_of(s->manifest.problem), s->err)) &&
	      add_file_finding(e, s->file, unreadable, s->err)))
		return false;
	if (file->goes)
		return true;
	if (!findings_of(e, s->file, s->err) ||
	    !(s->splices = file->splices = alloc_array(1, sizeof *s->splices, s->err)))
		return false;
	s->decider = decider_start(e->job->policy, matcher, file->found, &s->edits, s->err);
	vec_each(token, &s->manifest.tokens)
		if (!search_token(s, token))
			return false;
	return note_unknown_keys(s) && drop_rows(s) && search_rest(s);
}

bool examine_manifests(struct examination *e, struct error *err)
{
	const struct tree *tree = &e->index->capture->tree;
	struct matcher matcher = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < index_file_count(e->index); i++) {
		struct manifest_search s = { .e = e, .file = i, .err = err };

		if (index_place(e->index, i).role != ROLE_MANIFEST || e->files[i].goes)
			continue;
		ok = manifest_load(tree, index_entry(e->index, i), &e->job->policy->rules.limits,
				   &s.manifest, err) &&
		     (search_manifest(&s, &matcher) ||
		      tree_blame(tree, index_entry(e->index, i), err));
		manifest_free(&s.manifest);
		decider_free(&s.decider);
		edits_free(&s.edits);
		free(s.reported.at);
		buf_free(&s.text);
	}
	matcher_free(&matcher);
	strings_sort_unique(&e->unknown_keys);
	return ok;
}
