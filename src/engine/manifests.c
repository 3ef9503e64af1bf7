/* Blanks identifiers, masks paths and corrects counts in manifests, and touches nothing else. */
#include "base/text.h"
#include "capture/manifest.h"
#include "code/paths.h"
#include "code/inspect_region.h"
#include "engine/steps.h"

#include <inttypes.h>
#include <stdio.h>

#define READ_BY_REPLAY "replay reads this part of the manifest"

struct editor {
	struct plan *plan;
	size_t file;
	struct manifest manifest;
	struct workspace work;
	struct inspection ins;
	bool recount;
	struct buf out;
	size_t done; /* of the source, copied to `out` */
};

static bool replace(struct editor *e, struct range where, struct span text, bool quote)
{
	struct span before = span_cut(buf_span(&e->manifest.source), e->done, where.from - e->done);

	e->done = where.to;
	return buf_append(&e->out, before, e->ins.err) &&
	       (quote ? json_quote : buf_append)(&e->out, text, e->ins.err);
}

static bool inspect_copies(struct editor *e, const struct region *text)
{
	const struct needle *needle;

	for (size_t at = 0; (needle = needles_find(&e->plan->identifiers, text->bytes, &at));
	     at += needle->len) {
		struct sighting seen = {
			KIND_HARDWARE_ID, text->fixed ? REMEDY_NONE : REMEDY_SAFE, text->offset,
			needle->len,      span_cut(text->bytes, at, needle->len),  text->fixed
		};
		bool edit;

		if (!inspection_report(&e->ins, seen, &edit))
			return false;
		if (edit)
			span_fill(seen.value, MASK);
	}
	return true;
}

static bool inspect_token(struct editor *e, const struct token *token)
{
	struct region text = { token->text, token->where.from, .decoded = true, .host = true };
	struct sighting seen = { KIND_HARDWARE_ID, REMEDY_SAFE, text.offset, token->text.len,
				 token->text };
	size_t edits = e->ins.edits;
	struct hits hits = { 0 };

	if (token_is_identifier(token))
		return !token_names_hardware(token) ||
		       (region_strip(&e->ins, &text, seen, MASK, NULL) &&
			(e->ins.edits == edits || replace(e, token->where, span_of(""), true)));
	if (token->meaning != MEANING_TEXT && token->meaning != MEANING_UNKNOWN_KEY)
		text.fixed = READ_BY_REPLAY;

	bool ok = hits_gather(&e->ins, text.bytes, &hits) && inspect_copies(e, &text) &&
		  region_paths(&e->ins, &text);
	return hits_settle(&e->ins, &text, &hits, ok) &&
	       (e->ins.edits == edits || replace(e, token->where, token->text, true));
}

/* The writer counts blobs and code objects; `--repair` counts blobs alone. A count that fits
 * neither is stale or includes missing files, and falls no lower than what is there. */
static uint64_t new_count(const struct plan *plan, size_t process, uint64_t count)
{
	const struct process *p = &plan->capture.processes.at[process];
	const size_t *gone = plan->processes[process].files_gone;
	size_t blobs = p->stores[STORE_BLOBS].len, all = blobs + p->stores[STORE_CODE_OBJECTS].len;
	size_t all_gone = gone[STORE_BLOBS] + gone[STORE_CODE_OBJECTS];

	if (count == blobs && count != all)
		return count - gone[STORE_BLOBS];
	return count >= all ? count - all_gone : min_size(count, all - all_gone);
}

static bool recount(struct editor *e, const struct token *token)
{
	const struct capture *capture = &e->plan->capture;
	size_t process = token->pid == UINT64_MAX ? capture->places[e->file].process : NO_PROCESS;
	uint64_t count;
	char text[24];

	for (size_t i = 0; token->pid != UINT64_MAX && i < capture->processes.len; i++)
		if (capture->processes.at[i].pid == token->pid)
			process = i;
	if (process == NO_PROCESS || token->where.to == e->manifest.source.len ||
	    !parse_decimal(token->text, &count) || new_count(e->plan, process, count) == count)
		return true;
	snprintf(text, sizeof text, "%" PRIu64, new_count(e->plan, process, count));
	return replace(e, token->where, span_of(text), false);
}

static bool has_match(const struct findings *found)
{
	vec_each(finding, &found->list)
		if (finding->kind == KIND_MATCH && !action_edits(finding->action))
			return true;
	return false;
}

/* Leaves the edited text in e->out. */
static bool edit(struct editor *e)
{
	struct span source = buf_span(&e->manifest.source);
	struct region unparsed = { span_from(source, e->manifest.parsed), e->manifest.parsed,
				   .host = true, .fixed = "it is behind a syntax error" };
	struct hits hits = { 0 };

	vec_each(token, &e->manifest.tokens)
		if (!inspect_token(e, token) ||
		    (e->recount && token->meaning == MEANING_BLOB_COUNT && !recount(e, token)))
			return false;
	if (!inspect_copies(e, &unparsed) || !region_paths(&e->ins, &unparsed) ||
	    !replace(e, (struct range){ source.len, source.len }, span_of(""), false))
		return false;

	/* A pattern can also span several tokens. */
	struct region whole = { buf_span(&e->out), .fixed = READ_BY_REPLAY };
	return has_match(e->ins.found) ||
	       hits_settle(&e->ins, &whole, &hits, hits_gather(&e->ins, whole.bytes, &hits));
}

static void editor_free(struct editor *e)
{
	manifest_free(&e->manifest);
	workspace_free(&e->work);
	buf_free(&e->out);
}

static bool note_unknown_keys(struct plan *plan, const struct manifest *manifest, struct error *err)
{
	vec_each(token, &manifest->tokens) {
		const char *key;

		if (token->meaning == MEANING_UNKNOWN_KEY &&
		    !((key = arena_copy(&plan->text, token->text, err)) &&
		      vec_push(&plan->unknown_keys, err, key)))
			return false;
	}
	strings_sort_unique(&plan->unknown_keys);
	return true;
}

static bool learn_one(struct editor *e, struct error *err)
{
	return (manifest_identifiers(&e->manifest, &e->plan->identifiers, err) &&
		note_unknown_keys(e->plan, &e->manifest, err)) ||
	       tree_blame(&e->plan->capture.tree, plan_entry(e->plan, e->file), err);
}

static bool inspect_one(struct editor *e, struct error *err)
{
	struct file_plan *file = &e->plan->files[e->file];
	struct sighting unreadable = { KIND_UNREADABLE, REMEDY_ON_REQUEST };

	if (e->manifest.problem &&
	    !((unreadable.why = arena_copy(&e->plan->text, span_of(e->manifest.problem), err)) &&
	      report_file(e->plan, e->file, unreadable, err)))
		return false;
	if (file->fate == FATE_LEFT_OUT)
		return true;
	if (!inspection_of_file(e->plan, e->file, &e->work, &e->ins, err) || !edit(e))
		return tree_blame(&e->plan->capture.tree, plan_entry(e->plan, e->file), err);
	file->fate = e->ins.edits ? FATE_CHANGED : FATE_COPIED;
	return true;
}

static bool passes(const struct editor *first, bool *passes_ret, struct error *err)
{
	struct editor e = { first->plan, first->file };
	struct findings found = { 0 };

	e.ins = inspection_start(first->ins.rules, &e.work, &found, err);

	bool ok = buf_append(&e.manifest.source, buf_span(&first->out), err) &&
		  manifest_parse(&e.manifest, err) && edit(&e);
	*passes_ret = !findings_unclean(&found) && (first->manifest.problem || !e.manifest.problem);
	findings_free(&found);
	editor_free(&e);
	return ok;
}

static bool rewrite_one(struct editor *e, struct error *err)
{
	struct file_plan *file = &e->plan->files[e->file];
	struct findings scratch = { 0 };
	bool verified = false;

	e->ins = inspection_start(&e->plan->job.policy->rules, &e->work, &scratch, err);
	e->recount = true;

	bool ok = edit(e) && passes(e, &verified, err) &&
		  (verified || not_verified(e->plan, plan_entry(e->plan, e->file), err));
	findings_free(&scratch);
	if (!ok || span_equal(buf_span(&e->out), buf_span(&e->manifest.source)))
		return ok;
	file->fate = FATE_CHANGED;
	return stash_put(&e->plan->sink.stash, buf_span(&e->out), &file->staged, err);
}

static bool each_manifest(struct plan *plan, bool (*step)(struct editor *, struct error *),
			  struct error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < plan_file_count(plan); i++) {
		if (plan->capture.places[i].role != ROLE_MANIFEST ||
		    plan->files[i].fate == FATE_LEFT_OUT)
			continue;

		struct editor e = { plan, i };
		ok = manifest_load(&plan->capture.tree, plan_entry(plan, i),
				   &plan->job.policy->rules.limits, &e.manifest, err) &&
		     step(&e, err);
		editor_free(&e);
	}
	return ok;
}

bool learn_identifiers(struct plan *plan, struct error *err)
{
	return each_manifest(plan, learn_one, err);
}

bool inspect_manifests(struct plan *plan, struct error *err)
{
	return each_manifest(plan, inspect_one, err);
}

bool rewrite_manifests(struct plan *plan, struct error *err)
{
	return each_manifest(plan, rewrite_one, err);
}
