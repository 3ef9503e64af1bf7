/* The steps of plan_run, in order. Private to this folder. */
#ifndef ENGINE_STEPS_H
#define ENGINE_STEPS_H

#include "engine/plan.h"

bool survey_events(struct plan *plan, struct error *err);
bool learn_identifiers(struct plan *plan, struct error *err);
bool inspect_manifests(struct plan *plan, struct error *err);
/* Also learns how each stored file is used. */
bool inspect_events(struct plan *plan, struct error *err);
/* Scrubs in memory, verifies, and stashes what changed. */
bool inspect_code_files(struct plan *plan, struct error *err);
/* Settles which event logs change with the code that they name. */
bool follow_references(struct plan *plan, struct error *err);
bool inspect_other_files(struct plan *plan, struct error *err);
bool inspect_signatures(struct plan *plan, struct error *err);
bool gather_folders(struct plan *plan, struct error *err);
bool inspect_buffers(struct plan *plan, struct error *err);
void take_tally(struct plan *plan);

/* Only once the verdict allows it: */
bool name_changed_files(struct plan *plan, struct error *err);
bool rewrite_events(struct plan *plan, struct error *err);
bool rewrite_manifests(struct plan *plan, struct error *err);
bool sign_items(struct plan *plan, struct items *items, struct error *err);
bool publish(struct plan *plan, struct error *err);

/* Starts an inspection whose findings go to the file's own list. */
bool inspection_of_file(struct plan *plan, size_t file, struct workspace *work,
			struct inspection *ins_ret, struct error *err);
/* Reports a whole file, and leaves it out if the rules say so. */
bool report_file(struct plan *plan, size_t file, struct sighting seen, struct error *err);
/* The error for a result that would not pass `check`. */
bool not_verified(const struct plan *plan, const struct entry *entry, struct error *err);

#endif
