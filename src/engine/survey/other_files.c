/* Everything in a capture that is neither code, records, a manifest nor a buffer. */
#include "base/text.h"
#include "capture/regions.h"
#include "detect/identifiers.h"
#include "detect/renamed.h"
#include "engine/survey/steps.h"
#include "names/map_probe.h"

/* The upper bytes of addresses and sizes are zeros, so they never spell this many letters. */
#define SHORTEST_REGION_TEXT 12
#define NOTICE_MOST MIB

static const char *leftover_nature(const char *path)
{
	if (strstr(path, WORKDIR_IN_PLACE))
		return "an in-place scrub was interrupted; running it again finishes it";
	if (strcmp(path_base(path), MARKER_NAME) == 0)
		return "the marker of a writer that has stopped";
	return span_ends(span_of(path), ".json") ? "a writer's resume state" : "a temporary file";
}

/* For a file that would be sent as it is. */
static bool refuse_map(const struct subject *s, size_t file, struct file_facts *facts,
		       struct error *err)
{
	const struct entry *entry = index_entry(s->index, file);
	struct finding map = { .kind = KIND_NAME, .remedy = REMEDY_FATAL, .why = IS_A_MAP };
	bool is_map = false;

	if (facts->goes || entry->type != ENTRY_FILE)
		return true;
	return entry_is_map(&s->index->capture->tree, entry, &is_map, err) &&
	       (!is_map || add_file_finding(s, file, facts, map, err));
}

static bool survey_leftover(const struct subject *s, size_t file, struct file_facts *facts,
			    struct error *err)
{
	const struct entry *entry = index_entry(s->index, file);

	facts->goes = entry->type == ENTRY_SPECIAL;
	return add_file_finding(s, file, facts,
				(struct finding){ .kind = KIND_LEFTOVER,
						  .remedy = REMEDY_SAFE,
						  .why = leftover_nature(entry->path) },
				err);
}

static bool survey_foreign(const struct subject *s, size_t file, struct file_facts *facts,
			   const char *why, struct error *err)
{
	const struct tree *tree = &s->index->capture->tree;
	const struct entry *entry = index_entry(s->index, file);
	struct finding foreign = { .kind = KIND_FOREIGN_FILE, .remedy = REMEDY_SAFE, .why = why };
	bool in_place = job_is_in_place(s->job);

	if (in_place) {
		foreign.remedy = REMEDY_ON_REQUEST;
		foreign.why = "in place, leaving it out would delete it";
	}
	facts->is_foreign = true;
	if (!add_file_finding(s, file, facts, foreign, err))
		return false;

	enum action action = rules_decide(&s->job->policy->rules, foreign.kind, foreign.remedy);
	bool is_copied = job_edits(s->job) && !(in_place && tree->type == TREE_FOLDER) &&
			 !action_edits(action) && !action_blocks(action);
	if (!is_copied || !(entry->outside || entry->type == ENTRY_SPECIAL || entry->unlistable))
		return true;
	error_set(err, ST_REFUSED,
		  "cannot be kept: it is a device, is unreadable or lies beside the capture");
	return tree_blame(tree, entry, err);
}

struct regions_check {
	const struct needles *identifiers;
	bool is_foreign;
	const char *problem;
};

static bool check_regions(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct regions_check *check = context;
	size_t magic = strlen(REGIONS_MAGIC), at = 0;

	(void)err;
	if (!offset) {
		check->is_foreign = !span_starts(chunk, REGIONS_MAGIC);
		if (chunk.len >= magic + 2 && le16(chunk.data + magic) != REGIONS_VERSION)
			check->problem = "a list of regions of an unknown version";
	}
	if (needles_find(check->identifiers, chunk, &at))
		check->problem = "a list of regions with a GPU's identifier among its numbers";
	for (at = 0; at < chunk.len; at++) {
		size_t run = span_printable(span_from(chunk, at));

		if (run >= SHORTEST_REGION_TEXT)
			check->problem = "a list of regions with text among its numbers";
		at += run;
	}
	return true;
}

static bool survey_regions(const struct subject *s, size_t file, struct file_facts *facts,
			   struct error *err)
{
	struct regions_check check = { .identifiers = &s->index->identifiers };

	if (!tree_stream(&s->index->capture->tree, index_entry(s->index, file), KIB, check_regions,
			 &check, err))
		return false;
	if (check.is_foreign)
		return survey_foreign(s, file, facts, "it is no list of regions", err);
	facts->is_accounted_for = true;
	return !check.problem || add_file_finding(s, file, facts,
						  (struct finding){ .kind = KIND_UNREADABLE,
								    .remedy = REMEDY_ON_REQUEST,
								    .why = check.problem },
						  err);
}

static bool holds_private_text(const struct subject *s, struct span text, bool *holds_ret,
			       struct error *err)
{
	struct detector d = { .patterns = &(struct patterns){ 0 },
			      .renamed = renaming_terms(s->renaming),
			      .limits = &s->job->policy->rules.limits,
			      .err = err };
	struct region region = { .bytes = text, .role = REGION_TEXT, .fixed = "" };
	struct detections found = { 0 };
	bool ok = detect_region(&d, &region, &found) &&
		  detect_known_values(&d, &s->index->identifiers, &region, &found);

	*holds_ret = found.list.len > 0;
	detections_free(&found);
	return ok;
}

/* HRR's NOTICE.txt is a fixed text. One with private text added counts as a foreign file. */
static bool survey_notice(const struct subject *s, size_t file, struct file_facts *facts,
			  struct error *err)
{
	const struct entry *entry = index_entry(s->index, file);
	struct buf text = { 0 };
	bool is_private = entry->size > NOTICE_MOST;
	bool ok = true;

	if (!is_private) {
		ok = tree_load(&s->index->capture->tree, entry, NOTICE_MOST, &text, err) &&
		     text_narrow(&text, err) &&
		     holds_private_text(s, buf_span(&text), &is_private, err);
	}
	buf_free(&text);
	facts->is_accounted_for = true;
	return ok && (!is_private ||
		      survey_foreign(s, file, facts, "it holds more than HRR's notice", err));
}

bool survey_other_file(const struct subject *s, size_t file, struct file_facts *facts,
		       struct error *err)
{
	switch (index_place(s->index, file).role) {
	case ROLE_LEFTOVER:
		return survey_leftover(s, file, facts, err) && refuse_map(s, file, facts, err);
	case ROLE_FOREIGN:
		return survey_foreign(s, file, facts, NULL, err) && refuse_map(s, file, facts, err);
	case ROLE_REGIONS:
		return survey_regions(s, file, facts, err);
	case ROLE_NOTICE:
		return survey_notice(s, file, facts, err);
	case ROLE_NOTE:
		facts->is_accounted_for = true;
		return s->index->note.exists ||
		       (survey_foreign(s, file, facts,
				       "it has the name of the receiver's note, and other text",
				       err) &&
			refuse_map(s, file, facts, err));
	case ROLE_UNOPENED:
		return add_file_finding(
			s, file, facts,
			(struct finding){ .kind = KIND_UNREADABLE,
					  .why = index_entry(s->index, file)->unopened },
			err);
	case ROLE_NOT_READ:
		facts->is_accounted_for = true;
		return refuse_map(s, file, facts, err);
	case ROLE_FOLDER:
	case ROLE_SHARD:
	case ROLE_SIGNING:
		facts->is_accounted_for = true;
		return true;
	default:
		return true;
	}
}
