/* The rule that docs/paths.md states. */
#include "code/paths.h"
#include "code/inspect_region.h"
#include "fuzz/properties.h"
#include "unit.h"

struct example {
	const char *text, *masked;
};

static const struct example source_paths[] = {
	{ "/home/lab/k.hip", "/xxxxxxxx/k.hip" },
	{ "/a/k.h", "/x/k.h" },
	{ "/home/lab/K.CPP", "/xxxxxxxx/K.CPP" },
	{ "C:\\Users\\lab\\k.cpp", "C:\\xxxxxxxxx\\k.cpp" },
	{ "d:/work/lab/k.cu", "d:/xxxxxxxx/k.cu" },
	{ "C:\\work/lab\\k.h", "C:\\xxxxxxxx\\k.h" },
	{ "\\\\server\\share\\k.h", "\\\\xxxxxxxxxxxx\\k.h" },
	{ "~/lab/k.h", "~/xxx/k.h" },
	{ "../lab/src/k.h", "../xxxxxxx/k.h" },
	{ "./lab/k.h", "./xxx/k.h" },
	{ "lab/src/k.hip", "xxxxxxx/k.hip" },
	{ "lab/k.hip", "xxx/k.hip" },
	{ "my lab/k.hip", "xxxxxx/k.hip" },
	{ "/home/my lab (old)/k.hip", "/xxxxxxxxxxxxxxxxx/k.hip" },
	{ "/home/lab/my kernel.hip", "/xxxxxxxx/my kernel.hip" },
	{ "C:\\Program Files (x86)\\k.h", "C:\\xxxxxxxxxxxxxxxxxxx\\k.h" },
	{ "/home/Zoë/模型/核.hip", "/xxxxxxxxxxxxxxxx/核.hip" },
	{ "/home/Zo\xeb/lab/k.hip", "/xxxxxxxxxxxx/k.hip" },
	{ "/lab/include/c++/12/vector", "/xxxxxxxxxxxxxxxxxx/vector" },
	{ "(lambda at /home/lab/k.hip:3:9)", "(lambda at /xxxxxxxx/k.hip:3:9)" },
	{ "(lambda at src/lab/k.hip:3:9)", "(lambda at xxxxxxx/k.hip:3:9)" },
	{ "error: lab (2)/k.hip", "error: xxxxxxx/k.hip" },
	{ "/home/lab/k.hip:12: failed", "/xxxxxxxx/k.hip:12: failed" },
	{ "see \"/home/lab/k.h\".", "see \"/xxxxxxxx/k.h\"." },
	{ "It is in /home/lab/k.h.", "It is in /xxxxxxxx/k.h." },
	{ "/aa/k.h and /bb/j.h", "/xx/k.h and /xx/j.h" },
	{ "one\n/aa/k.h\n", "one\n/xx/k.h\n" },
	{ "cc -I/home/lab/k.h", "cc -I/xxxxxxxx/k.h" },
	{ "/home/%s/lab%-5.2f/k.hip:%d\n", "/xxxxx%sxxxx%-5.2f/k.hip:%d\n" },
	{ "/home/100%%/%llu/k.hip", "/xxxxxxxx%%x%llu/k.hip" },
	{ "%*dlab/k.hip", "%*dxxx/k.hip" },
	{ "%%*dlab/k.hip", "%%*xxxx/k.hip" },
	{ "/home/5%/k.hip", "/xxxxxxx/k.hip" },
	{ "/home/lab/k.hip\\72%d\\n", "/xxxxxxxx/k.hip\\72%d\\n" },
};

static const struct example other_paths[] = {
	{ "/data/lab/weights.bin", "/xxxxxxxxxxxxxxxxxxxx" },
	{ "/scratch", "/xxxxxxx" },
	{ "/data/my lab/run 2", "/xxxxxxxxxxxxxxxxx" },
	{ "C:\\data\\lab", "C:\\xxxxxxxx" },
	{ "\\\\server\\share", "\\\\xxxxxxxxxxxx" },
	{ "~/lab/notes", "~/xxxxxxxxx" },
	{ "cannot open /data/lab now", "cannot open /xxxxxxxx now" },
	{ "/data/run%d/out", "/xxxxxxxx%dxxxx" },
	{ "/data/lab/%.*s", "/xxxxxxxxx%.*s" },
	{ "PATH=/aa/bb:/cc/dd", "PATH=/xxxxx:/xxxxx" },
};

static const char *const no_paths[] = {
	"",
	"/",
	"k.hip",
	"/k.hip",
	"./k.hip",
	"../../k.hip",
	"n / 2 > 0",
	"a/b",
	"n/2 > 0",
	"%d/%d",
	"input/output",
	"km/h",
	"/tmp",
	"/rFCEsa",
	"//_oI",
	"/sM/",
	"12/25/2026",
	"https://example.org/docs",
	"a / b.c",
	"/xxx/k.h",
	"/xxxxxxxxxx",
	"lab/weights.bin",
	"include/c++/?c/h",
};

/* Returns the kinds that were found. */
static kind_set mask(struct span bytes, unsigned rules)
{
	struct workspace work = { 0 };
	struct findings found = { 0 };
	struct error err;
	struct inspection ins = inspection_start(test_rules(rules), &work, &found, &err);
	kind_set kinds = 0;

	ck_assert(region_paths(&ins, &(struct region){ bytes, .loaded = true }));
	vec_each(finding, &found.list)
		kinds |= KIND_BIT(finding->kind);
	findings_free(&found);
	return kinds;
}

/* Puts the text between two pieces, which must come out as they went in. */
static void assert_masked(struct span before, struct example example, struct span after,
			  unsigned rules, kind_set kinds)
{
	struct buf all = { 0 };
	struct error err;
	size_t len = strlen(example.text);

	ck_assert(buf_append(&all, before, &err) && buf_append(&all, span_of(example.text), &err) &&
		  buf_append(&all, after, &err));

	struct span bytes = buf_span(&all);
	kind_set found = mask(bytes, rules);
	assert_span_is(span_cut(bytes, before.len, len), example.masked);
	ck_assert_msg(found == kinds, "%s: kinds %#x", example.text, found);
	ck_assert(span_equal(span_cut(bytes, 0, before.len), before));
	ck_assert(span_equal(span_from(bytes, before.len + len), after));
	if (strcmp(example.text, example.masked) != 0)
		ck_assert_uint_eq(mask(bytes, rules), 0);
	buf_free(&all);
}

START_TEST(source_path_loses_its_folders)
{
	struct example kept = { source_paths[_i].text, source_paths[_i].text };
	kind_set kinds = KIND_BIT(KIND_SOURCE_PATH);

	assert_masked(BYTES(""), source_paths[_i], BYTES(""), RULES_DEFAULT, kinds);
	assert_masked(BYTES("text\0"), source_paths[_i], BYTES("\0more"), RULES_DEFAULT, kinds);
	assert_masked(BYTES(""), kept, BYTES(""), RULES_KEEP_PATHS, kinds);
}

START_TEST(other_path_is_masked_only_on_request)
{
	struct example kept = { other_paths[_i].text, other_paths[_i].text };
	kind_set kinds = KIND_BIT(KIND_OTHER_PATH);

	assert_masked(BYTES("\0"), kept, BYTES("\0"), RULES_DEFAULT, kinds);
	assert_masked(BYTES("\0"), other_paths[_i], BYTES("\0"), RULES_THOROUGH, kinds);
}

START_TEST(other_text_is_no_path)
{
	assert_masked(BYTES("\0"), (struct example){ no_paths[_i], no_paths[_i] }, BYTES("\0"),
		      RULES_THOROUGH, 0);
}

/* With no symbol to part them, a string can follow the last float of a table directly. A few
 * tables end in what is a folder's name by any rule, as docs/paths.md says. */
START_TEST(numbers_before_a_path_nearly_always_stay)
{
	uint64_t state = 1;
	int changed = 0;

	for (int round = 0; round < 5000; round++) {
		float table[4];

		for (size_t i = 0; i < COUNT_OF(table); i++)
			table[i] = (float)(next_random(&state) % 2000000) / 1000 - 1000;

		struct span numbers = { (uint8_t *)table, sizeof table };
		struct buf all = { 0 };
		struct error err;
		ck_assert(buf_append(&all, numbers, &err) &&
			  buf_append(&all, BYTES("/home/lab/kernels/k.hip\0"), &err) &&
			  buf_append(&all, numbers, &err));
		ck_assert(mask(buf_span(&all), RULES_DEFAULT) == KIND_BIT(KIND_SOURCE_PATH));
		changed += !span_equal(span_cut(buf_span(&all), 0, numbers.len), numbers);
		ck_assert(span_equal(span_from(buf_span(&all), all.len - numbers.len), numbers));
		ck_assert(!span_has(buf_span(&all), "lab") && !span_has(buf_span(&all), "home"));
		buf_free(&all);
	}
	ck_assert_int_lt(changed, 10);
}

enum { TABLE_BITS, TABLE_FLOATS, TABLE_SMALL_NUMBERS, TABLE_TYPES };

START_TEST(random_tables_hold_no_path)
{
	uint64_t state = (uint64_t)_i;
	struct buf table = { 0 };
	struct error err;

	ck_assert(buf_reset(&table, 8 * MIB, &err));
	for (size_t at = 0; at < table.len; at += 4) {
		uint32_t bits = (uint32_t)next_random(&state);
		float value = (float)bits / 1e6f;

		if (_i == TABLE_FLOATS)
			memcpy(&bits, &value, sizeof bits);
		put_le(table.data + at, 4, _i == TABLE_SMALL_NUMBERS ? bits >> 8 : bits);
	}
	ck_assert_uint_eq(mask(buf_span(&table), RULES_THOROUGH), 0);
	buf_free(&table);
}

START_TEST(strings_are_told_from_numbers)
{
	ck_assert(is_inside_string(BYTES("\0a word\0"), (struct range){ 3, 7 }));
	ck_assert(is_inside_string(BYTES("\1a long enough sentence\1"), (struct range){ 3, 7 }));
	ck_assert(is_inside_string(BYTES("\0模型模型模型模型word\0"), (struct range){ 25, 29 }));
	ck_assert(!is_inside_string(BYTES("\1a word\2"), (struct range){ 3, 7 }));
	ck_assert(!is_inside_string(BYTES("\0ab\0"), (struct range){ 1, 3 }));
	ck_assert(!is_inside_string(BYTES("\0word\0word\0"), (struct range){ 2, 8 }));
	ck_assert(!is_inside_string(BYTES("\0wo\xffrd\0"), (struct range){ 1, 6 }));
}

void add_path_tests(TCase *tests)
{
	add_table_test(tests, source_path_loses_its_folders, source_paths);
	add_table_test(tests, other_path_is_masked_only_on_request, other_paths);
	add_table_test(tests, other_text_is_no_path, no_paths);
	tcase_add_test(tests, numbers_before_a_path_nearly_always_stay);
	tcase_add_loop_test(tests, random_tables_hold_no_path, 0, TABLE_TYPES);
	tcase_add_test(tests, strings_are_told_from_numbers);
}
