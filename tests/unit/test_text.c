/* Characters, numbers and labels. */
#include "base/text.h"
#include "unit.h"

#define assert_text(call, expected) \
	do { \
		__typeof__(call) result = call; \
		ck_assert_str_eq(result.text, expected); \
	} while (0)

START_TEST(hex_goes_both_ways)
{
	uint8_t bytes[3];
	char text[7];

	ck_assert(hex_decode(BYTES("00aFf9"), bytes));
	hex_encode(SPAN_OF_OBJECT(bytes), text);
	ck_assert_str_eq(text, "00aff9");
	ck_assert(!hex_decode(BYTES("0g"), bytes) && !hex_decode(BYTES("@0"), bytes));
}

START_TEST(decimals_are_whole_and_cannot_overflow)
{
	uint64_t value;

	ck_assert(parse_decimal(BYTES("999999999999999999"), &value));
	ck_assert_uint_eq(value, 999999999999999999u);
	ck_assert(!parse_decimal(BYTES("18446744073709551616"), &value));
	ck_assert(!parse_decimal(BYTES(""), &value) && !parse_decimal(BYTES("-1"), &value));
}

static const char *const bad_utf8[] = {
	"",         "\x80",         "\xc0\xaf",         "\xe0\x80\xaf",     "\xc3",
	"\xc3\x28", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80",
};

START_TEST(bad_utf8_has_no_length)
{
	ck_assert_uint_eq(utf8_length(span_of(bad_utf8[_i])), 0);
}

START_TEST(utf8_is_written_as_the_compiler_writes_it)
{
	static const uint32_t codes[] = { 'a', 0xe9, 0x20ac, 0x1f600 };
	struct buf out = { 0 };
	struct error err;

	for (size_t i = 0; i < COUNT_OF(codes); i++) {
		size_t at = out.len;

		ck_assert(utf8_append(&out, codes[i], &err));
		ck_assert_uint_eq(utf8_length(span_from(buf_span(&out), at)), i + 1);
	}
	assert_span_is(buf_span(&out), "a\u00e9\u20ac\U0001f600");
	buf_free(&out);
}

START_TEST(saved_text_becomes_plain_utf8)
{
	const struct span saved[] = { BYTES("é😀"), BYTES("\xef\xbb\xbfé😀"),
				      BYTES("\xff\xfe\xe9\x00\x3d\xd8\x00\xde"),
				      BYTES("\xfe\xff\x00\xe9\xd8\x3d\xde\x00") };

	for (size_t i = 0; i < COUNT_OF(saved); i++) {
		struct buf text = { 0 };
		struct error err;

		ck_assert(buf_append(&text, saved[i], &err) && text_normalize(&text, &err));
		assert_span_is(buf_span(&text), "é😀");
		buf_free(&text);
	}
}

START_TEST(escaping_disarms_what_a_terminal_would_obey)
{
	static const uint8_t override[] = { 0xe2, 0x80, 0xae, 0 };
	char too_long[5000] = { 0 };

	assert_text(escaped("Zoë 模型"), "Zoë 模型");
	assert_text(escaped("\x1b[2J\n\x7f\xff\xc2\x9b"), "\\x1b[2J\\x0a\\x7f\\xff\\xc2\\x9b");
	assert_text(escaped((const char *) override), "\\xe2\\x80\\xae");
	memset(too_long, 1, sizeof too_long - 1);

	struct line cut = escaped(too_long);
	ck_assert(span_ends(span_of(cut.text), "\\x01..."));
}

START_TEST(labels_read_well)
{
	assert_text(label_count(999), "999");
	assert_text(label_count(UINT64_MAX), "18,446,744,073,709,551,615");
	assert_text(label_of(1, "file", "files"), "1 file");
	assert_text(label_of(2000, "file", "files"), "2,000 files");
	assert_text(label_size(1023), "1,023 bytes");
	assert_text(label_size(1024), "1.0 KiB");
	assert_text(label_size(3 * MIB / 2), "1.5 MiB");
	assert_text(label_size(UINT64_MAX), "16.0 EiB");
}

static struct line hint_for(const char *typed)
{
	struct guess guess = { .typed = typed };

	guess_offer(&guess, "deny");
	guess_offer(&guess, "dry-run");
	guess_offer(&guess, "output-dir");
	return guess_hint(&guess, "--");
}

START_TEST(the_nearest_word_is_suggested)
{
	assert_text(hint_for("dryrun"), "; did you mean '--dry-run'?");
	assert_text(hint_for("output"), "; did you mean '--output-dir'?");
	assert_text(hint_for("dry"), "; did you mean '--dry-run'?");
	assert_text(hint_for("verbose"), "");
}

void add_text_tests(TCase *tests)
{
	tcase_add_test(tests, hex_goes_both_ways);
	tcase_add_test(tests, decimals_are_whole_and_cannot_overflow);
	add_table_test(tests, bad_utf8_has_no_length, bad_utf8);
	tcase_add_test(tests, utf8_is_written_as_the_compiler_writes_it);
	tcase_add_test(tests, saved_text_becomes_plain_utf8);
	tcase_add_test(tests, escaping_disarms_what_a_terminal_would_obey);
	tcase_add_test(tests, labels_read_well);
	tcase_add_test(tests, the_nearest_word_is_suggested);
}
