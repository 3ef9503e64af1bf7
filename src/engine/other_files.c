/* Everything in a capture that is neither code, records, a manifest nor a buffer. */
#include "code/inspect_region.h"
#include "engine/steps.h"

#define REGIONS_MAGIC "HRRR"
#define NOTICE_MOST MIB

static const char *leftover_nature(const char *path)
{
	if (strstr(path, WORKDIR_IN_PLACE))
		return "an in-place scrub was interrupted; running it again finishes it";
	if (strcmp(path_base(path), MARKER_NAME) == 0)
		return "the marker of a writer that has stopped";
	return span_ends(span_of(path), ".json") ? "a writer's resume state" : "a temporary file";
}

static bool inspect_foreign(struct plan *plan, size_t file, const char *why, struct error *err)
{
	const struct entry *entry = plan_entry(plan, file);
	struct sighting seen = { KIND_FOREIGN_FILE, REMEDY_SAFE, .why = why };
	bool in_place = plan_is_in_place(plan);

	if (in_place) {
		seen.remedy = REMEDY_ON_REQUEST;
		seen.why = "in place, leaving it out would delete it";
	}
	if (!report_file(plan, file, seen, err))
		return false;

	bool copies = plan_edits(plan) && !(in_place && plan->capture.tree.type == TREE_FOLDER);
	if (!copies || plan->files[file].found->list.at[0].action != ACTION_KEPT ||
	    !(entry->outside || entry->type == ENTRY_SPECIAL || entry->unlistable))
		return true;
	error_set(err, ST_REFUSED,
		  "cannot be kept: it is a device, is unreadable or lies beside the capture");
	return tree_blame(&plan->capture.tree, entry, err);
}

static bool inspect_regions(struct plan *plan, size_t file, struct error *err)
{
	struct buf head = { 0 };
	bool ok = tree_load(&plan->capture.tree, plan_entry(plan, file), strlen(REGIONS_MAGIC),
			    &head, err);

	if (ok && head.len && !span_is(buf_span(&head), REGIONS_MAGIC)) {
		plan->capture.places[file].role = ROLE_FOREIGN;
		ok = inspect_foreign(plan, file, "it is no list of regions", err);
	}
	buf_free(&head);
	return ok;
}

/* HRR writes fixed terms. If someone has added to them, it is their file now. */
static bool inspect_notice(struct plan *plan, size_t file, struct error *err)
{
	const struct entry *entry = plan_entry(plan, file);
	struct rules rules = { .limits = plan->job.policy->rules.limits };
	struct findings found = { 0 };
	struct inspection ins = inspection_start(&rules, NULL, &found, err);
	struct buf text = { 0 };
	size_t at = 0;
	bool ok = tree_load(&plan->capture.tree, entry, NOTICE_MOST, &text, err) &&
		  region_inspect(&ins, &(struct region){ buf_span(&text), .fixed = "" });

	if (ok && (found.list.len || entry->size > NOTICE_MOST ||
		   needles_find(&plan->identifiers, buf_span(&text), &at))) {
		plan->capture.places[file].role = ROLE_FOREIGN;
		ok = inspect_foreign(plan, file, "it holds more than HRR's notice", err);
	}
	findings_free(&found);
	buf_free(&text);
	return ok;
}

bool inspect_other_files(struct plan *plan, struct error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < plan_file_count(plan); i++) {
		switch (plan->capture.places[i].role) {
		case ROLE_LEFTOVER:
			ok = report_file(plan, i,
					 (struct sighting){ KIND_LEFTOVER, REMEDY_SAFE,
							    .why = leftover_nature(
								    plan_entry(plan, i)->path) },
					 err);
			if (plan_entry(plan, i)->type == ENTRY_SPECIAL)
				plan->files[i].fate = FATE_LEFT_OUT;
			break;
		case ROLE_FOREIGN:
			ok = inspect_foreign(plan, i, NULL, err);
			break;
		case ROLE_REGIONS:
			ok = inspect_regions(plan, i, err);
			break;
		case ROLE_NOTICE:
			ok = inspect_notice(plan, i, err);
			break;
		default:
			break;
		}
	}
	return ok;
}
