/* Usage: unit-tests FIXTURE_FOLDER */
#include "unit.h"

#include <stdio.h>

static const char *fixture_folder;

struct buf fixture_load(const char *name)
{
	struct buf content = { 0 };
	struct error err;
	char path[4096];
	uint8_t chunk[4096];

	snprintf(path, sizeof path, "%s/%s", fixture_folder, name);
	FILE *file = fopen(path, "rb");
	ck_assert_msg(file, "cannot open %s", path);
	for (size_t len; (len = fread(chunk, 1, sizeof chunk, file));)
		ck_assert(buf_append(&content, (struct span){ chunk, len }, &err));
	fclose(file);
	return content;
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15u;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
	z = (z ^ z >> 27) * 0x94d049bb133111ebu;
	return z ^ z >> 31;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*add)(TCase *tests);
	} suites[] = {
		{ .name = "paths", .add = add_path_tests },
		{ .name = "hash", .add = add_hash_tests },
		{ .name = "json", .add = add_json_tests },
		{ .name = "text", .add = add_text_tests },
		{ .name = "search", .add = add_search_tests },
		{ .name = "bitstream", .add = add_bitstream_tests },
		{ .name = "damage", .add = add_damage_tests },
		{ .name = "plan", .add = add_plan_tests },
		{ .name = "aliases", .add = add_alias_tests },
		{ .name = "terms", .add = add_term_tests },
		{ .name = "spill", .add = add_spill_tests },
		{ .name = "activity", .add = add_activity_tests },
		{ .name = "minimize", .add = add_minimize_tests },
		{ .name = "ccob", .add = add_ccob_tests },
		{ .name = "instructions", .add = add_instruction_tests },
		{ .name = "pattern-oracle", .add = add_pattern_oracle_tests },
	};

	if (argc != 2) {
		fputs("usage: unit-tests FIXTURE_FOLDER\n", stderr);
		return 2;
	}
	fixture_folder = argv[1];

	SRunner *runner = srunner_create(NULL);
	for (size_t i = 0; i < COUNT_OF(suites); i++) {
		Suite *suite = suite_create(suites[i].name);
		TCase *tests = tcase_create(suites[i].name);

		tcase_set_timeout(tests, 0);
		suites[i].add(tests);
		suite_add_tcase(suite, tests);
		srunner_add_suite(runner, suite);
	}
	srunner_run_all(runner, CK_ENV);

	bool passed = srunner_ntests_run(runner) && !srunner_ntests_failed(runner);
	srunner_free(runner);
	return !passed;
}
