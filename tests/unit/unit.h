/* Each test file adds its tests to one Check test case. */
#ifndef UNIT_H
#define UNIT_H

#include "base/memory.h"

#include <check.h>

/* A view of a string literal that may hold NULs, without the last one. */
#define BYTES(literal) ((struct span){ (const uint8_t *)(literal), sizeof(literal) - 1 })
/* Runs the test once for each row, with the row's index in _i. */
#define add_table_test(tests, test, rows) tcase_add_loop_test(tests, test, 0, COUNT_OF(rows))

#define assert_span_is(span, text) \
	ck_assert_msg(span_is(span, text), "got '%.*s', not '%s'", (int)(span).len, \
		      (const char *)(span).data, text)

struct buf fixture_load(const char *name);
/* The same sequence for the same first state, on any machine. */
uint64_t next_random(uint64_t *state);

void add_path_tests(TCase *tests);
void add_hash_tests(TCase *tests);
void add_plan_tests(TCase *tests);
void add_alias_tests(TCase *tests);
void add_term_tests(TCase *tests);
void add_activity_tests(TCase *tests);
void add_spill_tests(TCase *tests);
void add_minimize_tests(TCase *tests);
void add_ccob_tests(TCase *tests);
void add_instruction_tests(TCase *tests);
void add_json_tests(TCase *tests);
void add_text_tests(TCase *tests);
void add_search_tests(TCase *tests);
void add_pattern_oracle_tests(TCase *tests);
void add_damage_tests(TCase *tests);
void add_bitstream_tests(TCase *tests);

#endif
