/* The JSON scanner. */
#include "base/json_scan.h"
#include "unit.h"

#include <jansson.h>

static const struct {
	const char *source, *tokens;
} examples[] = {
	{ "{\"a\": [1, true, null], \"b\": {}}", "( a: ( 1 true null ) b: ( ) ) " },
	{ "\xef\xbb\xbf{\r\n\t\"a\": -1.5e+3}\r\n", "( a: -1.5e+3 ) " },
	{ "\"\\u0075\\u00e9\\u20AC\\ud83d\\ude00\\/\\t\"", "'ué€😀/\t' " },
	{ "\"\\ud83d\\u0041\"", "'\xed\xa0\xbd"
				"A' " },
	{ "[\"\xff\"]", "( '\xff' ) " },
	{ "", "cut" },
	{ "{\"uuid\": \"7d4", "( uuid: '7d4' cut" },
	{ "[\"ab\\u00", "( 'ab' cut" },
	{ "[\"ab\\", "( 'ab' cut" },
	{ "[\"ab\n", "( 'ab\n' cut" },
	{ "[fal", "( fal cut" },
	{ "{\"a\" 1}", "( a: not JSON at line 1, column 6: unexpected text" },
	{ "{}\n{}", "( ) not JSON at line 2, column 1: unexpected text" },
	{ "[1}", "( 1 not JSON at line 1, column 3: unexpected text" },
	{ "[1,]", "( 1 not JSON at line 1, column 4: a value is missing" },
	{ "{a: 1}", "( not JSON at line 1, column 2: a key is missing" },
	{ "\"\\q\"", "not JSON at line 1, column 2: a bad escape" },
	{ "\"\\u12g4\"", "not JSON at line 1, column 2: a bad escape" },
	{ "[\"a,\n\"b\"]", "( not JSON at line 1, column 5: a line break inside a string" },
};

static void append(struct buf *out, const char *before, struct span text, const char *after)
{
	struct error err;

	ck_assert(buf_append(out, span_of(before), &err) && buf_append(out, text, &err) &&
		  buf_append(out, span_of(after), &err));
}

static struct buf spell_tokens(struct span source)
{
	struct buf out = { 0 };
	struct json_scan scan;
	struct error err;
	bool ok;

	json_scan_start(&scan, source);
	while ((ok = json_scan_next(&scan, &err)) && scan.token != JSON_END) {
		if (scan.token == JSON_KEY)
			append(&out, "", buf_span(&scan.text), ": ");
		else if (scan.token == JSON_TEXT)
			append(&out, "'", buf_span(&scan.text), "' ");
		else if (scan.token == JSON_WORD)
			append(&out, "", span_range(source, scan.where), " ");
		else
			append(&out, scan.token == JSON_OPEN ? "(" : ")", BYTES(""), " ");
	}
	append(&out, !ok ? err.text : scan.cut ? "cut" : "", BYTES(""), "");
	json_scan_free(&scan);
	return out;
}

START_TEST(tokens_are_as_written)
{
	struct buf tokens = spell_tokens(span_of(examples[_i].source));

	assert_span_is(buf_span(&tokens), examples[_i].tokens);
	buf_free(&tokens);
}

START_TEST(every_cut_is_noticed_and_is_no_error)
{
	struct span whole =
		BYTES("{\"a\": [10, false, \"\\ud83d\\ude00\\n\"], \"b\": {\"c\": null}}");

	for (size_t len = 0; len < whole.len; len++) {
		uint8_t with_zeros[100] = { 0 };

		memcpy(with_zeros, whole.data, len);
		struct buf tokens = spell_tokens((struct span){ with_zeros, len + len % 3 });
		ck_assert_msg(span_ends(buf_span(&tokens), "cut"), "cut at %zu", len);
		buf_free(&tokens);
	}
}

START_TEST(nesting_has_a_limit)
{
	uint8_t brackets[JSON_DEPTH_MAX + 1];

	memset(brackets, '[', sizeof brackets);
	struct buf within = spell_tokens((struct span){ brackets, JSON_DEPTH_MAX });
	struct buf past = spell_tokens(SPAN_OF_OBJECT(brackets));
	ck_assert(span_ends(buf_span(&within), "cut"));
	ck_assert(span_ends(buf_span(&past), "nested too deeply"));
	buf_free(&within);
	buf_free(&past);
}

START_TEST(jansson_reads_what_is_quoted)
{
	uint8_t ascii[128];
	struct buf quoted = { 0 };
	struct error err;

	for (size_t i = 0; i < sizeof ascii; i++)
		ascii[i] = (uint8_t)i;
	ck_assert(json_quote(&quoted, SPAN_OF_OBJECT(ascii), &err));

	json_t *read =
		json_loadb((char *)quoted.data, quoted.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
	ck_assert_uint_eq(json_string_length(read), sizeof ascii);
	ck_assert_mem_eq(json_string_value(read), ascii, sizeof ascii);
	json_decref(read);
	buf_free(&quoted);
}

void add_json_tests(TCase *tests)
{
	add_table_test(tests, tokens_are_as_written, examples);
	tcase_add_test(tests, every_cut_is_noticed_and_is_no_error);
	tcase_add_test(tests, nesting_has_a_limit);
	tcase_add_test(tests, jansson_reads_what_is_quoted);
}
