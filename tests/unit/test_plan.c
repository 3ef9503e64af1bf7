/* Plans for a made-up survey: a log, and one blob that it names. No file exists. */
#include "engine/engine.h"
#include "unit.h"

enum { BLOB, LOG, FILE_COUNT };

struct scene {
	struct policy policy;
	struct job job;
	struct entry entries[FILE_COUNT];
	struct place places[FILE_COUNT];
	struct process process;
	struct capture capture;
	struct reference reference;
	struct process_index indexed;
	struct selected_file selected[FILE_COUNT];
	struct code_facts code[FILE_COUNT];
	struct buffer_facts buffers[FILE_COUNT];
	struct file_facts files[FILE_COUNT];
	bool is_signed;
	struct survey survey;
};

static void set_scene(struct scene *s, enum use use)
{
	*s = (struct scene){
		.policy = policy_default(),
		.job = { .policy = &s->policy, .purpose = PURPOSE_SCRUB },
		.entries = { [BLOB] = { .path = "blobs/00/blob", .size = 8 },
			     [LOG] = { .path = "events.bin" } },
		.places = { [BLOB] = { .role = ROLE_STORED, .store = STORE_BLOBS },
			    [LOG] = { .role = ROLE_EVENTS } },
		.process = { .folder = "", .events = &s->entries[LOG] },
		.capture = { .tree.entries = { .at = s->entries, .len = FILE_COUNT },
			     .places = s->places,
			     .processes = { .at = &s->process, .len = 1 } },
		.reference = { .hash = { .lo = 1, .hi = 2 },
			       .use = (uint8_t)use,
			       .type = FIELD_DATA,
			       .file = BLOB,
			       .count = 1 },
		.indexed.log = { .events.process = &s->process,
				 .references = { .at = &s->reference, .len = 1 } },
		.selected[BLOB].uses = USE_BIT(use),
		.files[LOG].is_accounted_for = true,
		.survey = { .job = &s->job,
			    .index = { .capture = &s->capture, .processes = &s->indexed },
			    .selection = { .index = &s->survey.index,
					   .policy = &s->policy,
					   .files = s->selected },
			    .code = s->code,
			    .buffers = s->buffers,
			    .files = s->files,
			    .is_signed = &s->is_signed },
	};
}

static struct plan plan_of(const struct scene *s)
{
	struct plan plan;
	struct error err;

	ck_assert(plan_make(&s->survey, &plan, &err));
	return plan;
}

static const struct {
	enum use use;
	bool withholds, is_missing;
	struct code_facts code;
	struct buffer_facts buffer;
	enum file_fate blob;
	enum reference_fate reference;
} fates[] = {
	{ .use = USE_UPLOAD, .blob = FILE_COPIED, .reference = REFERENCE_STAYS },
	{ .use = USE_UPLOAD,
	  .is_missing = true,
	  .blob = FILE_COPIED,
	  .reference = REFERENCE_STAYS },
	{ .use = USE_FAT_BINARY,
	  .code.changes = true,
	  .blob = FILE_REWRITTEN,
	  .reference = REFERENCE_FOLLOWS_FILE },
	{ .use = USE_FAT_BINARY,
	  .code.goes = true,
	  .blob = FILE_LEFT_OUT,
	  .reference = REFERENCE_CLEARED },
	{ .use = USE_UPLOAD,
	  .withholds = true,
	  .buffer = { .needs_zeros = true, .goes = true },
	  .blob = FILE_LEFT_OUT,
	  .reference = REFERENCE_GETS_ZEROS },
	{ .use = USE_UPLOAD,
	  .withholds = true,
	  .is_missing = true,
	  .blob = FILE_COPIED,
	  .reference = REFERENCE_GETS_EMPTY },
	{ .use = USE_EXPECTED,
	  .withholds = true,
	  .blob = FILE_COPIED,
	  .reference = REFERENCE_CLEARED },
};

START_TEST(a_log_is_rewritten_just_if_a_reference_changes)
{
	struct scene s;

	set_scene(&s, fates[_i].use);
	s.indexed.log.loses_buffers = fates[_i].withholds;
	s.reference.file = fates[_i].is_missing ? NO_FILE : BLOB;
	s.code[BLOB] = fates[_i].code;
	s.buffers[BLOB] = fates[_i].buffer;

	struct plan plan = plan_of(&s);
	ck_assert_int_eq(plan.files[BLOB].fate, fates[_i].blob);
	ck_assert_int_eq(plan.files[LOG].reference_fates[0], fates[_i].reference);
	ck_assert_int_eq(plan.files[LOG].fate,
			 fates[_i].reference == REFERENCE_STAYS ? FILE_COPIED : FILE_REWRITTEN);
	plan_free(&plan);
}

START_TEST(a_file_that_nothing_read_is_never_clean)
{
	struct scene s;

	set_scene(&s, USE_UPLOAD);
	s.files[LOG].is_accounted_for = false;

	struct plan plan = plan_of(&s);
	ck_assert_int_eq(plan.verdict, VERDICT_UNCHECKED);
	plan_free(&plan);
}

START_TEST(a_choice_fails_a_check_whatever_is_accepted_but_not_a_scrub)
{
	struct scene s;

	set_scene(&s, USE_FAT_BINARY);
	s.selected[BLOB].absence = ABSENCE_BEHIND_CUT;
	s.policy.rules.keep = s.policy.rules.accept = ~(kind_set)0;

	struct plan scrub = plan_of(&s);
	s.job.purpose = PURPOSE_CHECK;

	struct plan check = plan_of(&s);
	ck_assert_int_eq(scrub.verdict, VERDICT_CLEAN);
	ck_assert_int_eq(check.verdict, VERDICT_FINDINGS);
	plan_free(&scrub);
	plan_free(&check);
}

/* No command line stands in front of it here, and the input is never opened. */
START_TEST(the_engine_refuses_to_withhold_buffers_in_place)
{
	struct policy policy = policy_default();
	struct job job = { .policy = &policy, .purpose = PURPOSE_SCRUB, .input = "absent" };
	struct job_run run;
	struct error err;

	policy.rules.remove = KIND_BIT(KIND_BUFFER);
	ck_assert(!engine_run(&job, &run, &err));
	ck_assert_ptr_nonnull(strstr(err.text, "does not work in place"));
	job_run_free(&run);
}

void add_plan_tests(TCase *tests)
{
	add_table_test(tests, a_log_is_rewritten_just_if_a_reference_changes, fates);
	tcase_add_test(tests, a_file_that_nothing_read_is_never_clean);
	tcase_add_test(tests, a_choice_fails_a_check_whatever_is_accepted_but_not_a_scrub);
	tcase_add_test(tests, the_engine_refuses_to_withhold_buffers_in_place);
}
