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

#endif
