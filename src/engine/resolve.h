/* Lets the policy decide a group of detections. */
#ifndef ENGINE_RESOLVE_H
#define ENGINE_RESOLVE_H

#include "detect/detect.h"
#include "policy/policy.h"

struct detector detector_for(const struct rules *rules, struct matcher *matcher, struct error *err);

/* Appends to `found` the choices and a finding for each detection, and to `edits` all that is to be
 * applied. `image` is their place in found->images, or NO_IMAGE. The acceptances that it uses are
 * marked, and the strings around hits get the masks that were decided. */
bool resolve_detections(const struct policy *policy, struct matcher *matcher,
			struct detections *detections, uint32_t image, struct findings *found,
			struct edits *edits, struct error *err);

/* Adds a finding that has no value and no edit to *found, which may be NULL so far. It gets the
 * action that its kind and remedy lead to. */
bool resolve_finding(const struct rules *rules, struct finding finding, struct findings **found,
		     struct error *err);

#endif
