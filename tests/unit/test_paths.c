/* The rule that docs/paths.md states. */
#include "detect/path_evidence.h"
#include "unit.h"

/* A row is the text, and what becomes of it: an 'x' for each byte of a proven source path that is
 * masked, an 'o' for those of another proven path, and a '#' for those of a path in doubt. */
static const char *const in_text[][2] = {
	{ "/home/lab/k.hip", "xxxxxxxxx/k.hip" },
	{ "/a/k.h", "xx/k.h" },
	{ "/home/lab/K.CPP", "xxxxxxxxx/K.CPP" },
	{ "C:\\Users\\lab\\k.cpp", "xxxxxxxxxxxx\\k.cpp" },
	{ "d:/work/lab/k.cu", "xxxxxxxxxxx/k.cu" },
	{ "C:\\work/lab\\k.h", "xxxxxxxxxxx\\k.h" },
	{ "\\\\server\\share\\k.h", "xxxxxxxxxxxxxx\\k.h" },
	{ "~/lab/k.h", "xxxxx/k.h" },
	{ "../lab/src/k.h", "xxxxxxxxxx/k.h" },
	{ "./lab/k.h", "xxxxx/k.h" },
	{ "lab/src/k.hip", "xxxxxxx/k.hip" },
	{ "/home/my lab (old)/k.hip", "xxxxxxxxxxxxxxxxxx/k.hip" },
	{ "/home/lab/my kernel.hip", "xxxxxxxxx/my kernel.hip" },
	{ "C:\\Program Files (x86)\\k.h", "xxxxxxxxxxxxxxxxxxxxxx\\k.h" },
	{ "/home/Zoë/模型/核.hip", "xxxxxxxxxxxxxxxxx/核.hip" },
	{ "/home/Zo\xeb/lab/k.hip", "xxxxxxxxxxxxx/k.hip" },
	{ "/lab/include/c++/12/vector", "xxxxxxxxxxxxxxxxxxx/vector" },
	{ "/tmp/comgr-94bc/input/CompileSource1s", "xxxxxxxxxxxxxxxxxxxxx/CompileSource1s" },
	{ "/tmp/comgr-7-0-94/include/tile:3", "xxxxxxxxxxxxxxxxxxxxxxxxx/tile:3" },
	{ "(lambda at /home/lab/k.hip:3:9)", "(lambda at xxxxxxxxx/k.hip:3:9)" },
	{ "(lambda at src/lab/k.hip:3:9)", "(lambda at xxxxxxx/k.hip:3:9)" },
	{ "Assertion failed src/k.hip:3", "Assertion failed xxx/k.hip:3" },
	{ "bad value /home/lab/k.hip", "bad value xxxxxxxxx/k.hip" },
	{ "bad value src/k.hip", "#############/k.hip" },
	{ "/home/lab/k.hip:12: failed", "xxxxxxxxx/k.hip:12: failed" },
	{ "see \"/home/lab/k.h\".", "see \"xxxxxxxxx/k.h\"." },
	{ "It is in /home/lab/k.h.", "It is in xxxxxxxxx/k.h." },
	{ "/aa/k.h and /bb/j.h", "xxx/k.h and xxx/j.h" },
	{ "one\n/aa/k.h\n", "one\nxxx/k.h\n" },
	{ "\033[1;31m/home/lab/k.h\033[0m", "\033[1;31mxxxxxxxxx/k.h\033[0m" },
	{ "cc -I/home/lab/k.h", "cc -Ixxxxxxxxx/k.h" },
	{ ";/home/lab/k.c;main;3;1;;", ";xxxxxxxxx/k.c;main;3;1;;" },
	{ "file:///home/lab/k.hip", "file://xxxxxxxxx/k.hip" },
	{ "https://git.lab/src/k.h", "https://xxxxxxxxxxx/k.h" },
	{ "/home/%s/lab%-5.2f/k.hip:%d\n", "xxxxxx%sxxxx%-5.2f/k.hip:%d\n" },
	{ "/home/100%%/%llu/k.hip", "xxxxxxxxx%%x%llu/k.hip" },
	{ "%*dlab/k.hip", "%*dxxx/k.hip" },
	{ "%%*dlab/k.hip", "%%*xxxx/k.hip" },
	{ "/home/5%/k.hip", "xxxxxxxx/k.hip" },
	{ "/home/lab/k.hip\\72%d\\n", "xxxxxxxxx/k.hip\\72%d\\n" },
	{ "lab/k.h:3: i < n", "xxx/k.h:3: i < n" },

	{ "/data/lab/weights.bin", "ooooooooooooooooooooo" },
	{ "/scratch", "oooooooo" },
	{ "/data/my lab/run 2", "oooooooooooooooooo" },
	{ "C:\\data\\lab", "ooooooooooo" },
	{ "\\\\server\\share", "oooooooooooooo" },
	{ "~/lab/notes", "ooooooooooo" },
	{ "cannot open /data/lab now", "cannot open ooooooooo now" },
	{ "/data/run%d/out", "ooooooooo%doooo" },
	{ "/data/lab/%.*s", "oooooooooo%.*s" },
	{ "PATH=/aa/bb:/cc/dd", "PATH=oooooo:oooooo" },
	{ "/data/lab and /home/lab/k.h", "ooooooooo and xxxxxxxxx/k.h" },
	{ "file:///lab/k.so#offset=4", "file://oooooooooooooooooo" },
	{ "file://node/lab/k.so", "file://ooooooooooooo" },
	{ "file:///C:/lab/k.dll", "file:///oooooooooooo" },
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
	"i < n/size.h",
	"w/shape.c == 0",
	"lab/weights.bin",
	"include/c++/?c/h",
	/* Masks that have kept their root: */
	"/xxx/k.h",
	"/xxxxxxxxxx",
	"C:\\xxxx\\k.h",
	"~/xxx/k.h",
	"at /xxxxxxxxxxxxxxxxxx/vector",
};

/* A '|' stands for an address that the program takes, '{' and '}' for the edges of a sized symbol,
 * '<' and '>' for those of a literal, and '@' for a NUL. A '^' is an address whose user also has
 * the byte before it as a constant. */
static const char *const in_data[][2] = {
	{ "|/home/lab/k.hip@", "xxxxxxxxx/k.hip@" },
	{ "|src/k.h@@@|\1\2", "xxx/k.h@@@\1\2" },
	{ "<src/k.h@>", "xxx/k.h@" },
	{ "{src/k.h@}", "xxx/k.h@" },
	{ "{/home/lab/k.hip@@@@}", "xxxxxxxxx/k.hip@@@@" },
	{ "/home/lab/k.hip@", "xxxxxxxxx/k.hip@" },
	{ "|/home/Zo\xeb/lab/k.hip@", "xxxxxxxxxxxxx/k.hip@" },
	{ "|/home/lab/k.hip@\1\2|\3", "xxxxxxxxx/k.hip@\1\2\3" },
	{ "|failed at /home/lab/k.py:3\n|ok\n", "failed at xxxxxxxxx/k.py:3\nok\n" },
	{ "{failed at /home/lab/k.py:3\n}", "failed at xxxxxxxxx/k.py:3\n" },
	{ "|used@/home/lab/k.hip@", "used@xxxxxxxxx/k.hip@" },
	{ "|secret-xxxx/k.hip@", "xxxxxxxxxxx/k.hip@" },
	/* Tables before a string: */
	{ "|0123456789abcdef|/home/lab/k.hip@", "0123456789abcdefxxxxxxxxx/k.hip@" },
	{ "|0123456789abcdef|lab/k.hip@", "0123456789abcdefxxx/k.hip@" },
	{ "|0123456789|abcdef|lab/k.hip@", "0123456789abcdefxxx/k.hip@" },
	{ "|etaoinshrdlu|/home/lab/k.hip@", "etaoinshrdluxxxxxxxxx/k.hip@" },
	{ "|/a/b|/home/lab/k.hip@", "/a/bxxxxxxxxx/k.hip@" },
	{ "|OPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/|k.hip@",
	  "OPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/k.hip@" },
	{ "|wxyz0123456789+/|lab/k.hip@", "wxyz0123456789+/xxx/k.hip@" },
	{ "|789+/|/lab/k.hip@", "789+/xxxx/k.hip@" },
	{ "{secret/}|lab/k.hip@", "secret/xxx/k.hip@" },
	/* Addresses inside a string: */
	{ "|/home/lab/|src/k.hip@", "xxxxxxxxxxxxx/k.hip@" },
	{ "\1@/home/lab/|k.hip@", "\1@xxxxxxxxx/k.hip@" },
	{ "|/|home/lab/k.hip: |failed@", "xxxxxxxxx/k.hip: failed@" },
	{ "\1@l|ab/k.hip@", "\1@lxx/k.hip@" },
	{ "|error in |/home/lab/k.hip@", "error in xxxxxxxxx/k.hip@" },
	{ "<lab/|src/k.hip@>", "xxxxxxx/k.hip@" },
	{ "|lab/|src/k.hip@", "#######/k.hip@" },
	{ "|secret-pr|oject/k.hip@", "##############/k.hip@" },
	{ "|ACME/V2/S|RC/k.hip@", "###########/k.hip@" },
	{ "|/cluster/lab/|k.hip@", "############/k.hip@" },
	/* A first character that was peeled off: */
	{ "l^ab/k.hip@", "xxx/k.hip@" },
	{ "{\1}C^:/lab/k.hip@", "\1xxxxxx/k.hip@" },
	{ "\xc3^\xa9t/k.hip@", "xxx/k.hip@" },
	{ "l|ab/k.hip@", "###/k.hip@" },
	{ "|l|ab/k.hip@", "###/k.hip@" },
	{ "|one@l|ab/k.hip@", "one@###/k.hip@" },
	{ "|one@l^ab/k.hip@", "one@###/k.hip@" },
	{ "|0123456789l^ab/k.hip@", "0123456789###/k.hip@" },
	{ "|0123456789/^home/lab/k.hip@", "0123456789#########/k.hip@" },
	{ "|0123456789^/home/lab/k.hip@", "0123456789xxxxxxxxx/k.hip@" },
	{ "|0123456789^/lab/run.bin@", "0123456789oooooooooooo@" },
	{ "|\1\2\xf2^lab/k.hip@", "\1\2\xf2xxx/k.hip@" },
	{ "|\1f^ailed at lab/k.hip@", "\1failed at xxx/k.hip@" },
	/* Nothing shows where the string starts, or that it is one: */
	{ "|0123456789abcdef/home/lab/k.hip@", "0123456789abcdef#########/k.hip@" },
	{ "|0123456789abcdefsecret/k.hip@", "######################/k.hip@" },
	{ "|\x9a\xf2/home/lab/k.hip@", "\x9a\xf2#########/k.hip@" },
	{ "|\1@/home/lab/k.hip@", "\1@#########/k.hip@" },
	{ "|one@secret/k.hip@", "one@######/k.hip@" },
	{ "|secret/tmp/k.hip@", "##########/k.hip@" },
	{ "|a/$Q1/home/lab/k.hip@", "a/$Q1#########/k.hip@" },
	{ "{\7@fffA/home/lab/k.hip@}", "\7@fffA#########/k.hip@" },
	{ "secret/k.hip@", "######/k.hip@" },
	{ "{WXYZ|secret/k.hip@}", "##########/k.hip@" },
	{ "{/home/lab/k.hip@\7@@@}", "#########/k.hip@\7@@@" },
	{ "{\7@@@/home/lab/k.hip@}", "\7@@@#########/k.hip@" },
	{ "{\7@\x80"
	  "B/cluster/secret/weights.bin@}",
	  "\7@\x80"
	  "B###########################@" },
	{ "|a/b.c@\1\2", "#/b.c@\1\2" },
	{ "{/home/lab/k.hip}", "#########/k.hip" },
	/* Numbers: */
	{ "|ab@ce/UjCPq81.c@\7", "ab@ce/UjCPq81.c@\7" },
	{ "{\3@ce/UjCPq81.c@\7}", "\3@ce/UjCPq81.c@\7" },
	{ "|\3@ce/UjCPq81.c@\7", "\3@ce/UjCPq81.c@\7" },
	{ "|/\x9a\xf2\x92/\xe1\xe2@", "/\x9a\xf2\x92/\xe1\xe2@" },
};

#define LONGEST_ROW 128

struct picture {
	struct span bytes;
	char marks[LONGEST_ROW]; /* before each byte */
	uint8_t peeled[LONGEST_ROW];
	uint8_t data[LONGEST_ROW], marked[LONGEST_ROW], masked[LONGEST_ROW];
};

static void draw(struct picture *p, const char *row, const char *marks)
{
	size_t len = 0;

	for (; *row; row++) {
		if (*row == '^' && *marks) {
			p->marks[len] = '|';
			p->peeled[len] = 1;
		} else if (strchr(marks, *row)) {
			p->marks[len] = p->marks[len] == '}' && *row == '|' ? ')' : *row;
		} else {
			p->data[len++] = *marks && *row == '@' ? 0 : (uint8_t)*row;
		}
	}
	p->bytes = (struct span){ .data = p->data, .len = len };
	memcpy(p->marked, p->data, len);
	memcpy(p->masked, p->data, len);
}

static bool mark(void *context, struct path path)
{
	struct picture *p = context;
	struct mut_span masked = { .data = p->masked, .len = p->bytes.len };

	mask_text(mut_range(masked, path.secret));
	for (size_t at = path.secret.from; at < path.secret.to; at++)
		if (p->masked[at] == MASK)
			p->marked[at] = !path.proven ? '#' : path.source ? MASK : 'o';
	return true;
}

static bool refuse(void *context, struct path path)
{
	(void)context;
	(void)path;
	return false;
}

static bool drawn_bounds(void *context, size_t at, struct bounds *bounds_ret)
{
	const struct picture *p = context;
	size_t from = at, to = at + 1;

	while (from && (!p->marks[from] || p->marks[from] == '|'))
		from--;

	bool sized = p->marks[from] == '{' || p->marks[from] == '<';
	*bounds_ret =
		(struct bounds){ .kind = p->marks[from] == '{' ? BOUNDS_OBJECT : BOUNDS_LITERALS };
	for (from = sized ? from : at; from && !p->marks[from];)
		from--;
	while (to < p->bytes.len && (!p->marks[to] || (sized && p->marks[to] == '|')))
		to++;
	if (!sized)
		bounds_ret->kind = p->marks[from] == '|' || p->marks[from] == ')' ? BOUNDS_ADDRESSED
										  : BOUNDS_EDGE;
	bounds_ret->range = (struct range){ .from = from, .to = to };
	bounds_ret->peeled = p->peeled[from];
	bounds_ret->addressed_inside = sized && memchr(p->marks + from, '|', to - from);
	return true;
}

static void assert_marked(struct picture *p, const char *expected)
{
	struct span marked = { .data = p->marked, .len = p->bytes.len };

	for (size_t at = 0; at < marked.len; at++)
		if (!marked.data[at])
			p->marked[at] = '@';
	assert_span_is(marked, expected);
}

START_TEST(paths_in_text_are_masked_once)
{
	struct picture p = { 0 };

	draw(&p, in_text[_i][0], "");
	ck_assert(paths_in_text(p.bytes, mark, &p));
	assert_marked(&p, in_text[_i][1]);
	p.bytes.data = p.masked;
	ck_assert_msg(paths_in_text(p.bytes, refuse, NULL), "%s has a path", p.masked);
}

START_TEST(other_text_is_no_path)
{
	ck_assert_msg(paths_in_text(span_of(no_paths[_i]), refuse, NULL), "%s", no_paths[_i]);
}

START_TEST(bounds_tell_strings_from_tables)
{
	struct picture p = { 0 };

	draw(&p, in_data[_i][0], "|{}<>");
	ck_assert(paths_in_data(p.bytes, drawn_bounds, &p, mark, &p));
	assert_marked(&p, in_data[_i][1]);
	p.bytes.data = p.masked;
	ck_assert_msg(paths_in_data(p.bytes, drawn_bounds, &p, refuse, NULL), "%s has a path",
		      p.masked);
}

/* The premise of the chance rate. */
START_TEST(a_random_byte_adds_no_evidence_on_average)
{
	unsigned long sum = 0, unit = 1 << 16;

	for (uint8_t byte = 0; byte < 128; byte++) {
		long bits = name_evidence((struct span){ .data = &byte, .len = 1 },
					  (struct range){ .to = 1 });

		sum += bits < 0 ? unit >> -bits : unit << bits;
	}
	ck_assert_uint_le(sum, 128 * unit);
}

enum { RANDOM_BYTES, SEVEN_BITS, PRINTABLE, FLOATS, POINTERS, NUMBER_TYPES };

static uint64_t random_number(int type, uint64_t *state)
{
	uint64_t bits = next_random(state);
	float pair[] = { (float)(uint32_t)bits / 1e6f, (float)(bits >> 32) / 1e9f };
	uint8_t text[sizeof bits];

	switch (type) {
	case SEVEN_BITS:
		return bits & 0x7f7f7f7f7f7f7f7f;
	case PRINTABLE:
		for (size_t i = 0; i < sizeof text; i++, bits /= 95)
			text[i] = (uint8_t)(' ' + bits % 95);
		return le64(text);
	case FLOATS:
		memcpy(&bits, pair, sizeof bits);
		return bits;
	case POINTERS:
		return 0x7a2f00000000 | (bits & 0x7f7f7f7f);
	default:
		return bits;
	}
}

START_TEST(numbers_hold_no_path)
{
	uint64_t state = (uint64_t)_i;
	struct buf table = { 0 };
	struct error err;

	ck_assert(buf_reset(&table, 2 * MIB, &err));
	for (size_t at = 0; at < table.len; at += 8)
		put_le(table.data + at, 8, random_number(_i, &state));
	ck_assert(paths_in_numbers(buf_span(&table), refuse, NULL));
	memcpy(table.data + MIB, "/home/lab/k.so", sizeof "/home/lab/k.so");
	ck_assert(!paths_in_numbers(buf_span(&table), refuse, NULL));
	buf_free(&table);
}

static bool is_string(struct span bytes, enum bounds_kind kind, size_t from, size_t to)
{
	struct bounds bounds = { .range = { .to = bytes.len }, .kind = kind };

	return is_within_string(bytes, bounds, (struct range){ .from = from, .to = to });
}

START_TEST(only_bounds_prove_a_string)
{
	ck_assert(is_string(BYTES("a word\0"), BOUNDS_OBJECT, 2, 6));
	ck_assert(is_string(BYTES("a word\0\1"), BOUNDS_ADDRESSED, 2, 6));
	ck_assert(is_string(BYTES("one\0a word\0"), BOUNDS_LITERALS, 6, 10));
	ck_assert(!is_string(BYTES("one\0a word\0"), BOUNDS_ADDRESSED, 6, 10));
	ck_assert(!is_string(BYTES("a word\0\1\0"), BOUNDS_OBJECT, 2, 6));
	ck_assert(!is_string(BYTES("a word"), BOUNDS_ADDRESSED, 2, 6));
	ck_assert(!is_string(BYTES("\1a word\0"), BOUNDS_LITERALS, 3, 7));
	ck_assert(!is_string(BYTES("word\0word\0"), BOUNDS_LITERALS, 2, 8));
	ck_assert(!is_string(BYTES("wo\xffrd\0"), BOUNDS_OBJECT, 0, 2));
}

void add_path_tests(TCase *tests)
{
	add_table_test(tests, paths_in_text_are_masked_once, in_text);
	add_table_test(tests, other_text_is_no_path, no_paths);
	add_table_test(tests, bounds_tell_strings_from_tables, in_data);
	tcase_add_test(tests, a_random_byte_adds_no_evidence_on_average);
	tcase_add_loop_test(tests, numbers_hold_no_path, 0, NUMBER_TYPES);
	tcase_add_test(tests, only_bounds_prove_a_string);
}
