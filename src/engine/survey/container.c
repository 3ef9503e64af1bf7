/* The text of a tar or zip itself. A scrub copies none of it, so it removes every finding there.
 * The name of the result's own top folder is searched when the result is verified. */
#include "detect/hits.h"
#include "detect/identifiers.h"
#include "detect/region_paths.h"
#include "detect/renamed.h"
#include "engine/survey/decider.h"
#include "engine/survey/steps.h"

static bool search_text(const struct subject *s, struct decider *decider,
			const struct container_text *text)
{
	struct region region = { .bytes = text->bytes,
				 .role = REGION_TEXT,
				 .host = true,
				 .fixed = text_description(text->type) };
	const struct detector *d = &decider->detector;

	if (!detect_known_values(d, &s->index->identifiers, &region, &decider->detections) ||
	    !detect_paths(d, &region, &decider->detections) ||
	    !detect_patterns(d, &region, &decider->detections) ||
	    !detect_renamed(d, &region, &decider->detections))
		return false;
	vec_each(detection, &decider->detections.list) {
		detection->why = region.fixed;
		detection->remedy =
			s->index->capture->form == FORM_PACKAGE ||
					(!job_edits(s->job) && text->type == TEXT_TOP_FOLDER)
				? REMEDY_NONE
				: REMEDY_SAFE;
	}
	return decide(decider, (struct mut_span){ 0 }, 0);
}

bool survey_container(const struct subject *s, struct findings *found_ret, struct error *err)
{
	struct matcher matcher = { 0 };
	struct edits none = { 0 };
	struct decider decider =
		decider_start(s->job->policy, s->renaming, &matcher, found_ret, &none, err);
	bool ok = true;

	vec_each(text, &s->index->capture->tree.texts)
		ok = ok && search_text(s, &decider, text);
	decider_free(&decider);
	edits_free(&none);
	matcher_free(&matcher);
	return ok || fail_in(err, "%s", s->index->capture->tree.name);
}
