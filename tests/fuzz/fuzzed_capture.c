#include "fuzzed_capture.h"

#include "compare/compare.h"
#include "engine/engine.h"
#include "engine/log_cut.h"
#include "store/folder.h"

#include <stdio.h>

/* Easy for a fuzzer to spell. Like a real hash, it cannot overlap itself. */
#define HASH_OF(pair) \
	pair pair pair pair pair pair pair "5a" pair pair pair pair pair pair pair pair
#define BLOB(pair) "blobs/" pair "/" HASH_OF(pair) ".blob"
#define CODE_OBJECT "code_objects/" HASH_OF("a4") ".hsaco"

static char folder[] = "/tmp/hrrscrub-fuzz-XXXXXX";
static int folder_fd = -1;

static void put(const char *name, struct span content)
{
	char path[200];
	struct error err;

	snprintf(path, sizeof path, "%s/%s", folder, name);
	require(folder_make_parents(path, &err));
	unlink(path);

	int fd = io_open(AT_FDCWD, path, O_WRONLY | O_CREAT);
	require(fd >= 0 && io_write(fd, content) && io_close(&fd));
}

static void put_fixture(const char *name, const char *fixture)
{
	struct buf content = { 0 };
	struct error err;

	require(io_load(fixture, MIB, &content, &err));
	put(name, buf_span(&content));
	buf_free(&content);
}

static void remove_folder(void)
{
	struct error err;

	if (folder_empty(folder_fd, NULL, &err))
		rmdir(folder);
}

static void make_folder(void)
{
	uint8_t table[64] = BUFFER_TEXT;

	require(mkdtemp(folder) && (folder_fd = io_open_folder(AT_FDCWD, folder)) >= 0);
	require(atexit(remove_folder) == 0);
	put(MANIFEST_NAME, span_of("{\"pid\": 700, \"event_count\": 9, \"blob_count\": 4,\n"
				   "\"gcn_arch_name\": \"gfx942\", \"uuid\": "
				   "\"37643431633965306233356638613236\"}"));
	put(BLOB("a1"), SPAN_OF_OBJECT(table));
	put_le(table + 32, 8, 0x7f0040000010);
	put(BLOB("a2"), SPAN_OF_OBJECT(table));
	put_fixture(BLOB("a3"), "fixtures/code/ccob2.hipfb");
	put_fixture(CODE_OBJECT, "fixtures/code/stripped.hsaco");
}

void replace_code_object(struct span content)
{
	if (folder_fd < 0)
		make_folder();
	put(CODE_OBJECT, content);
}

struct observation {
	const struct job_run *run;
	bool may_hold_text;
};

static bool check_result(void *observer, const struct index *index, struct error *err)
{
	const struct observation *o = observer;
	const struct capture *staged = index->capture;
	struct compare_request request = { .old = &o->run->capture,
					   .new = staged,
					   .policy = o->run->job.policy,
					   .choose_events = events_kept_by,
					   .chooser_context = &o->run->job,
					   .threads = 1,
					   .memory = GIB };
	struct comparison_result comparison = { 0 };
	struct buf content = { 0 };

	if (staged == request.old)
		return true;
	require(compare_captures(&request, &comparison, err));
	if (comparison.differences)
		fprintf(stderr, "%s: %s\n", comparison.first.at[0].file,
			comparison.first.at[0].what);
	require(!comparison.differences);
	comparison_free(&comparison);
	vec_each(entry, &staged->tree.entries) {
		if (entry->type != ENTRY_FILE || o->may_hold_text)
			continue;
		require(tree_load(&staged->tree, entry, SIZE_MAX, &content, err));
		require(!span_has(buf_span(&content), BUFFER_TEXT));
	}
	buf_free(&content);
	return true;
}

/* A mask can join odd text into what then reads as a path, or as a hit. And a cut can take the
 * record that gave the log its numbering, so that an unknown call then reads as a known one. */
static bool may_be_refused(const struct job_run *run, const struct finding *obstacle)
{
	const struct log_index *log = &run->review.survey.index.processes[0].log;

	return obstacle->kind == KIND_EVENT_PATH || run->job.policy->rules.patterns.len ||
	       (log->cut.drops_records && log->unknown_calls.len);
}

void scrub_fuzzed_capture(struct span log, const struct policy *policy)
{
	struct job_run run;
	struct observation observation = { .run = &run,
					   .may_hold_text =
						   !rules_remove(&policy->rules, KIND_BUFFER) ||
						   policy->kept_data.parts.len ||
						   span_has(log, BUFFER_TEXT) };
	struct job job = { .policy = policy,
			   .resources = { .threads = 1, .memory = GIB },
			   .purpose = PURPOSE_DRY_RUN,
			   .input = folder,
			   .to.path = DESTINATION_NOWHERE,
			   .assume_stopped = true,
			   .observe = check_result,
			   .observer = &observation };
	struct error err;

	if (folder_fd < 0)
		make_folder();
	put(EVENTS_NAME, log);
	require(engine_run(&job, &run, &err) || err.status == ST_CORRUPT ||
		err.status == ST_LIMIT ||
		(err.status == ST_REFUSED &&
		 (policy->cut.events.len || policy->kept_data.parts.len)));
	vec_each(obstacle, &run.obstacles.list)
		if (!may_be_refused(&run, obstacle))
			violated(obstacle->why, __FILE__, __LINE__);
	job_run_free(&run);
}
