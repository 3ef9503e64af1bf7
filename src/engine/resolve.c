#include "engine/resolve.h"

#include "base/activity.h"
#include "detect/mask.h"

struct decision {
	enum action action;
	struct acceptance *acceptance; /* the one that fits the finding, even if it has expired */
	bool covered;                  /* another detection's edit overwrites it */
};

struct resolver {
	const struct policy *policy;
	struct matcher *matcher;
	struct detections *detections;
	struct decision *decisions;
	struct ranges edited;
	struct acceptance *by_fingerprint[KIND_COUNT];
	bool accepting;
	struct error *err;
};

struct detector detector_for(const struct rules *rules, struct matcher *matcher, struct error *err)
{
	return (struct detector){ .patterns = &rules->patterns,
				  .limits = &rules->limits,
				  .matcher = matcher,
				  .want_values = rules->want_values,
				  .want_folders = rules->want_folders,
				  .masks_any_path = rules->remove & (KIND_BIT(KIND_OTHER_PATH) |
								     KIND_BIT(KIND_EVENT_PATH)),
				  .err = err };
}

static struct edits edits_of(const struct detections *detections, size_t index)
{
	size_t first = detections->list.at[index].first_edit;
	size_t end = index + 1 < detections->list.len ? detections->list.at[index + 1].first_edit
						      : detections->edits.list.len;

	return edits_slice(&detections->edits, first, end - first);
}

static struct span value_of(const struct detections *detections, const struct detection *detection)
{
	return span_range(buf_span(&detections->values), detection->value);
}

static struct span within_of(const struct detections *detections, const struct detection *detection)
{
	return span_range(buf_span(&detections->values), detection->within);
}

/* The string around a hit must read the same in the input and in its scrubbed copy, or an
 * acceptance would hold for only one of them. So it gets the masks that other findings bring. */
static void mask_within(const struct resolver *r, const struct detection *detection)
{
	struct mut_span within = mut_range(buf_mut(&r->detections->values), detection->within);

	for (size_t at = 0, end; at < within.len; at = end) {
		bool is_edited;
		struct range same =
			ranges_around(&r->edited, detection->within_offset + at, &is_edited);

		end = min_size(same.to - detection->within_offset, within.len);
		if (is_edited)
			mut_fill(mut_cut(within, at, end - at), MASK);
	}
}

static bool find_acceptance(const struct resolver *r, const struct detection *detection,
			    struct decision *decision)
{
	const struct policy *policy = r->policy;
	struct acceptance *by_fingerprint = r->by_fingerprint[detection->kind], *by_value = NULL;
	bool needs_value = !decision->covered && !detection->is_sample &&
			   (!by_fingerprint || by_fingerprint->lapsed);
	struct finding_text text = { .kind = detection->kind,
				     .value = value_of(r->detections, detection),
				     .within = within_of(r->detections, detection) };

	if (needs_value && !acceptance_of_value(&policy->acceptances, r->matcher,
						&policy->rules.limits, text, &by_value, r->err))
		return false;
	decision->acceptance = by_value ? by_value : by_fingerprint;
	return true;
}

static bool decide(const struct resolver *r, const struct detection *detection,
		   struct decision *decision)
{
	enum remedy remedy = decision->covered ? REMEDY_SAFE : detection->remedy;

	if (detection->part_of) {
		decision->action = r->decisions[detection->part_of - 1].action;
		return true;
	}
	decision->action = rules_decide(&r->policy->rules, detection->kind, remedy);
	if (!r->accepting || remedy == REMEDY_FATAL ||
	    (decision->action == ACTION_KEPT && !r->by_fingerprint[detection->kind]))
		return true;
	if (!find_acceptance(r, detection, decision))
		return false;
	if (decision->acceptance && !decision->acceptance->lapsed)
		decision->action = ACTION_ACCEPTED;
	return true;
}

/* Detections are decided in this order. One that the edits of an earlier round overwrite, such as
 * a denied word in a debug section, is `covered`: it goes with them. */
enum round { ROUND_CONTENTS, ROUND_REDACTIONS, ROUND_NAMES, ROUND_REST };

static enum round round_of(const struct detection *detection)
{
	if (detection->kind == KIND_UNREADABLE)
		return ROUND_REST;
	if (!kind_is_secret_word(detection->kind) || detection->remedy == REMEDY_FATAL)
		return ROUND_CONTENTS;
	if (detection->remedy == REMEDY_NONE)
		return ROUND_REST;
	return detection->kind == KIND_NAME ? ROUND_NAMES : ROUND_REDACTIONS;
}

/* A --deny hit or a name is gone once any of its bytes is. All else must be overwritten whole. */
static bool is_covered(const struct resolver *r, const struct detection *detection)
{
	struct range place = { .from = detection->offset,
			       .to = detection->offset + detection->size };
	bool inside;

	/* No edit is made in code that is also a buffer, so a hit needs its own acceptance. */
	if (kind_is_secret_word(detection->kind) && r->detections->are_in_buffer && r->accepting)
		return false;
	if (kind_is_secret_word(detection->kind) && round_of(detection) > ROUND_REDACTIONS)
		return ranges_overlap(&r->edited, place);
	return ranges_around(&r->edited, place.from, &inside).to >= place.to && inside;
}

static bool note_edits(struct resolver *r, const struct edits *edits)
{
	vec_each(edit, &edits->list)
		if (!ranges_add(&r->edited, edit->offset, edit->len, r->err))
			return false;
	return true;
}

static bool note_edited(struct resolver *r, enum round round)
{
	if (round == ROUND_CONTENTS && !note_edits(r, &r->detections->required))
		return false;
	for (size_t i = 0; i < r->detections->list.len; i++) {
		struct edits edits = edits_of(r->detections, i);

		if (round_of(&r->detections->list.at[i]) == round &&
		    action_edits(r->decisions[i].action) && !note_edits(r, &edits))
			return false;
	}
	ranges_join(&r->edited);
	return true;
}

static bool decide_round(struct resolver *r, enum round round, size_t *undecided)
{
	for (size_t i = 0; i < r->detections->list.len; i++) {
		const struct detection *detection = &r->detections->list.at[i];

		if (round_of(detection) != round)
			continue;
		r->decisions[i] = (struct decision){ .covered = is_covered(r, detection) };
		if (!r->accepting && !r->decisions[i].covered)
			mask_within(r, detection);
		if (!activity_continue(r->err) || !decide(r, detection, &r->decisions[i]))
			return false;
		--*undecided;
	}
	return !*undecided || note_edited(r, round);
}

static bool decide_all(struct resolver *r)
{
	size_t undecided = r->detections->list.len;

	r->edited.len = 0;
	return decide_round(r, ROUND_CONTENTS, &undecided) &&
	       decide_round(r, ROUND_REDACTIONS, &undecided) &&
	       decide_round(r, ROUND_NAMES, &undecided) && decide_round(r, ROUND_REST, &undecided);
}

/* Finds the acceptances by fingerprint. A fingerprint covers the values that a scrub without any
 * acceptance leaves in the image, so those are summed first. */
static void find_fingerprints(struct resolver *r, struct image *image)
{
	const struct acceptances *acceptances = &r->policy->acceptances;
	bool has_names_in_debug_info = false;

	for (size_t i = 0; i < r->detections->list.len; i++) {
		const struct detection *detection = &r->detections->list.at[i];
		struct span value = value_of(r->detections, detection);

		if (action_edits(r->decisions[i].action))
			continue;
		if (detection->kind == KIND_OTHER_PATH)
			image->staying_paths += le64(digest_of(value).bytes);
		if (detection->kind == KIND_NAME && (detection->is_sample || !value.len))
			has_names_in_debug_info = true;
		else if (kind_is_secret_word(detection->kind))
			image->staying_matches += le64(digest_of(value).bytes);
	}
	/* They count once, so that the scrubbed image has the same fingerprint. */
	if (has_names_in_debug_info)
		image->staying_matches += le64(digest_of((struct span){ 0 }).bytes);
	for (enum kind kind = 0; acceptances->len && kind < KIND_COUNT; kind++)
		r->by_fingerprint[kind] = acceptance_of_fingerprint(acceptances, kind,
								    image_fingerprint(image, kind));
	/* See kinds_that_accept. */
	if (!r->by_fingerprint[KIND_NAME])
		r->by_fingerprint[KIND_NAME] = r->by_fingerprint[KIND_MATCH];
}

/* As in is_covered, a word is gone once any of its bytes is. */
static bool is_given_up(const struct detections *detections, const struct detection *detection)
{
	struct range place = { detection->offset, detection->offset + detection->size };
	bool inside = true;

	if (detection->remedy == REMEDY_FATAL || !detection->size)
		return false;
	if (kind_is_secret_word(detection->kind))
		return ranges_overlap(&detections->given_up, place);
	while (inside && place.from < place.to)
		place.from = ranges_around(&detections->given_up, place.from, &inside).to;
	return inside;
}

/* A fingerprint covers values that trimming takes, too. Where one accepts values that stay, the
 * trimmed image must remember the others' share. Those were accepted, so their hash may leave. */
static void note_values_given_up(const struct resolver *r, struct image *image)
{
	struct share {
		uint64_t sum;
		bool is_needed;
	} paths = { 0 }, words = { 0 };

	for (size_t i = 0; i < r->detections->list.len; i++) {
		const struct detection *detection = &r->detections->list.at[i];
		const struct acceptance *acceptance = r->by_fingerprint[detection->kind];
		bool is_word = kind_is_secret_word(detection->kind);
		struct share *share = is_word ? &words : &paths;

		if (!acceptance || acceptance->lapsed || action_edits(r->decisions[i].action) ||
		    !(is_word || detection->kind == KIND_OTHER_PATH))
			continue;
		if (is_given_up(r->detections, detection))
			share->sum += le64(digest_of(value_of(r->detections, detection)).bytes);
		else
			share->is_needed = true;
	}
	image->paths_given_up = paths.is_needed ? paths.sum : 0;
	image->matches_given_up = words.is_needed ? words.sum : 0;
}

/* Gives the finding texts that outlive the detections. */
static bool keep_texts(const struct resolver *r, const struct detection *detection,
		       struct finding *finding, struct findings *found)
{
	struct span value = value_of(r->detections, detection);
	struct span within = within_of(r->detections, detection);

	if (finding->kind == KIND_UNREADABLE && !findings_keep_text(found, &finding->why, r->err))
		return false;
	if (found->list.len >= FINDINGS_LOCATED) {
		finding->section = finding->symbol = NULL;
		return true;
	}
	if (r->policy->rules.want_values && value.len) {
		finding->value = findings_shown_value(found, value, r->err);
		if (!finding->value)
			return false;
	}
	if (r->policy->rules.want_values && within.len) {
		finding->within = findings_shown_value(found, within, r->err);
		if (!finding->within)
			return false;
	}
	return findings_keep_text(found, &finding->section, r->err) &&
	       findings_keep_text(found, &finding->symbol, r->err);
}

static bool report(const struct resolver *r, size_t index, uint32_t image, struct findings *found)
{
	const struct detection *detection = &r->detections->list.at[index];
	struct decision decision = r->decisions[index];
	struct span value = detection->pattern ? within_of(r->detections, detection)
					       : value_of(r->detections, detection);
	struct finding finding = {
		.offset = detection->reported_at,
		.size = detection->size,
		.section = detection->section,
		.symbol = detection->symbol,
		.why = decision.covered ? "goes with what holds it" : detection->why,
		.is_covered = decision.covered,
		.pattern = detection->pattern,
		.image = image,
		.kind = (uint8_t)detection->kind,
		.action = (uint8_t)decision.action,
		.remedy = (uint8_t)(decision.covered ? REMEDY_SAFE : detection->remedy)
	};

	if (detection->unlisted || detection->part_of)
		return true;
	if (decision.covered && detection->kind == KIND_UNREADABLE)
		return true;
	/* Else the report would list every name in the debug info that goes. */
	if (decision.covered && detection->kind == KIND_NAME && !r->detections->are_in_buffer)
		return true;
	if (decision.acceptance) {
		decision.acceptance->used = true;
		finding.acceptance =
			(uint32_t)(decision.acceptance - r->policy->acceptances.at) + 1;
	}
	if (is_given_up(r->detections, detection))
		return true;
	if (decision.action != ACTION_KEPT && decision.action != ACTION_ACCEPTED &&
	    !detection->is_sample && value.len <= UINT32_MAX) {
		finding.value_digest = digest_of(value);
		finding.value_len = (uint32_t)value.len;
	}
	return keep_texts(r, detection, &finding, found) && findings_add(found, finding, r->err);
}

static bool append_round(const struct resolver *r, enum round round, struct edits *edits)
{
	for (size_t i = 0; i < r->detections->list.len; i++) {
		struct edits own = edits_of(r->detections, i);

		if (round_of(&r->detections->list.at[i]) == round && !r->decisions[i].covered &&
		    action_edits(r->decisions[i].action) && !edits_append(edits, &own, r->err))
			return false;
	}
	return true;
}

/* Where edits overlap, the later one wins. So removals come last. */
static bool gather_edits(const struct resolver *r, struct edits *edits)
{
	return append_round(r, ROUND_NAMES, edits) && append_round(r, ROUND_REDACTIONS, edits) &&
	       edits_append(edits, &r->detections->required, r->err) &&
	       append_round(r, ROUND_CONTENTS, edits);
}

bool resolve_detections(const struct policy *policy, struct matcher *matcher,
			struct detections *detections, uint32_t image, struct findings *found,
			struct edits *edits, struct error *err)
{
	if (!table_insert_all(&found->folders, &detections->folders, err))
		return false;
	vec_each(choice, &detections->choices) {
		choice->image = image;
		if (!findings_add_choice(found, *choice, err))
			return false;
	}
	if (!detections->list.len)
		return edits_append(edits, &detections->required, err);

	struct resolver r = {
		.policy = policy, .matcher = matcher, .detections = detections, .err = err
	};
	r.decisions = alloc_array(detections->list.len, sizeof *r.decisions, err);

	bool ok = r.decisions && decide_all(&r);
	if (ok && image != NO_IMAGE) {
		find_fingerprints(&r, &found->images.at[image]);
		note_values_given_up(&r, &found->images.at[image]);
	}
	r.accepting = policy->acceptances.len != 0;
	if (ok && r.accepting)
		ok = decide_all(&r);
	for (size_t i = 0; ok && i < detections->list.len; i++)
		ok = report(&r, i, image, found);
	ok = ok && gather_edits(&r, edits);
	free(r.decisions);
	free(r.edited.at);
	return ok;
}

bool resolve_finding(const struct rules *rules, struct finding finding, struct findings **found,
		     struct error *err)
{
	finding.action = (uint8_t)rules_decide(rules, finding.kind, finding.remedy);
	finding.image = NO_IMAGE;
	return findings_at(found, err) && findings_keep_text(*found, &finding.why, err) &&
	       findings_add(*found, finding, err);
}
