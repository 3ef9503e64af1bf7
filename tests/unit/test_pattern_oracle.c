/* Random patterns on random text: the search must give the hits that PCRE2 gives when
 * it tries every place, with no optimisation. */
#include "base/pattern.h"
#include "base/pcre.h"
#include "unit.h"

#define SETS 1500
#define PATTERNS_PER_SET 6
#define TEXTS_PER_SET 30

#define PICK(state, words) ((words)[next_random(state) % COUNT_OF(words)])

static void put(struct buf *out, const char *text)
{
	struct error err;

	if (!buf_append(out, span_of(text), &err))
		ck_abort();
}

static void put_sequence(struct buf *out, uint64_t *state, unsigned depth)
{
	static const char *const atoms[] = {
		"a",        "a",      "b",           "b",     "ab",      "ba",   "abab",
		"aab",      "A",      "c",           "1",     "\\.",     "-",    ".",
		"\\w",      "\\d",    "\\S",         "\\W",   "\\N",     "[ab]", "[^a]",
		"[]a]",     "[a-c.]", "[[:upper:]]", "\\x61", "\\x{62}", "\\0",  "\\n",
		"\\Qa.\\E", "\\Q\\E", "{",           "a{,2}", "\\1",     "\\R",  "\\pL",
		"\\p{Lu}",  "\\141",  "[\\Q]\\E]",   "\\xe9",
	};
	static const char *const marks[] = {
		"^",       "$",         "\\b",    "\\B",           "\\A",           "\\z",
		"\\Z",     "\\K",       "\\G",    "(?i)",          "(?-i)",         "(?s)",
		"(?U)",    "(?x) ",     "(?#a)",  "(?-m)",         "(*SKIP)",       "(*COMMIT)",
		"(?<=ab)", "(?<=a|bb)", "(?<!a)", "(?<=(?<=ab)a)", "(?<=a(?=bab))",
	};
	static const char *const openers[] = { "(",   "(",   "(?:", "(?:",   "(?i:", "(?s-i:",
					       "(?>", "(?=", "(?!", "(?<n>", "(?|" };
	static const char *const quantifiers[] = { "",   "",   "",    "",    "",      "",
						   "",   "+",  "+",   "*",   "?",     "+?",
						   "*+", "++", "{2}", "{0}", "{1,3}", "{2,}" };

	for (uint64_t count = 1 + next_random(state) % 4; count; count--) {
		uint64_t what = next_random(state) % 12;

		if (what == 0) {
			put(out, PICK(state, marks));
			continue;
		}
		if (what < 4 && depth < 2) {
			put(out, PICK(state, openers));
			put_sequence(out, state, depth + 1);
			put(out, ")");
		} else {
			put(out, PICK(state, atoms));
		}
		put(out, PICK(state, quantifiers));
	}
	if (next_random(state) % 5 == 0) {
		put(out, "|");
		put_sequence(out, state, depth + 1);
	}
}

/* Starts that make, or nearly make, one of the shapes that the search takes a short cut for. */
static void put_start(struct buf *out, uint64_t *state)
{
	static const char *const flags[] = { "", "", "", "(?i)", "\\b", "^", "(?i)\\b" };
	static const char *const starts[] = {
		"abab",   "aaba|bbab", "(abab|Aaab)", "(?:aaaa|ab)", "aab\\.", "aab\\|a",  "baaab",
		"abab|",  "aaaé",      "\\w+",        "\\S*",        ".+",     "[ab]{2,}", "[^a]+",
		"[^]a]+", "(a+b)",     "(\\w+\\.)",   "(?:[ab]*-)",  "(\\w+)", "\\p{L}+",
	};
	static const char *const quantifiers[] = { "",  "",   "",    "",     "+",    "?",
						   "*", "++", "{0}", "\\E?", "(?#)?" };

	put(out, PICK(state, flags));
	put(out, PICK(state, starts));
	put(out, PICK(state, quantifiers));
}

static void add_random_pattern(struct patterns *set, uint64_t *state)
{
	struct error err;

	for (size_t before = set->len; set->len == before;) {
		struct buf source = { 0 };
		uint64_t form = next_random(state) % 4;

		if (form)
			put_start(&source, state);
		if (form != 1)
			put_sequence(&source, state, 0);
		ck_assert(buf_append(&source, BYTES("\0"), &err));
		ck_assert(patterns_add(set, (const char *)source.data, false, &err) ||
			  err.status == ST_REFUSED);
		buf_free(&source);
	}
}

static struct haystack random_haystack(uint8_t *room, size_t size, uint64_t *state)
{
	static const char letters[] = "aaaaaaaaabbbbbbbABc1.-|] \n\xe9{";
	struct haystack h = { .bytes = { .data = room, .len = 1 + next_random(state) % size } };

	for (size_t i = 0; i < h.bytes.len; i++)
		room[i] = (uint8_t)PICK(state, letters);
	if (h.bytes.len > 2)
		put_le(room + next_random(state) % (h.bytes.len - 1), 2,
		       le16((const uint8_t *)(next_random(state) % 2 ? "é" : "É")));
	if (next_random(state) % 4 == 0) {
		h.cuts = next_random(state) % 4;
		h.head = next_random(state) % h.bytes.len;
		while (h.head && (room[h.head] & 0xc0) == 0x80)
			h.head--;
	}
	return h;
}

static pcre2_code *compile_plainly(const struct pattern *pattern)
{
	pcre2_compile_context *context = pcre2_compile_context_create(NULL);
	uint32_t options = PCRE2_MULTILINE | PCRE2_NO_AUTO_POSSESS | PCRE2_NO_DOTSTAR_ANCHOR;
	bool is_unicode = strstr(pattern->source, "\\p") || strstr(pattern->source, "é");
	PCRE2_SIZE at;
	int problem;

	/* What a verb does depends on the places that are tried. */
	if (!strstr(pattern->source, "(*") || strstr(pattern->source, "(?="))
		options |= PCRE2_NO_START_OPTIMIZE;
	if (is_unicode)
		options |= PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF;
	pcre2_set_newline(context, PCRE2_NEWLINE_NUL);

	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern->source, PCRE2_ZERO_TERMINATED,
					 options, &problem, &at, context);
	pcre2_compile_context_free(context);
	/* The interpreter takes each byte that is no UTF-8 for an end of the subject. */
	if (is_unicode)
		(void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	return code;
}

/* The rules of docs/policy.md: a hit that crosses a NUL gives way to one before that NUL, and
 * lookaheads hit the rest of their string. */
static bool plain_hit(pcre2_code *code, bool only_looks, struct haystack h, struct range *hit)
{
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);
	uint32_t options =
		(only_looks ? 0 : PCRE2_NOTEMPTY) | (h.cuts & MATCH_CUT_START ? PCRE2_NOTBOL : 0);
	bool found =
		hit->to < h.bytes.len &&
		pcre2_match(code, h.bytes.data, h.bytes.len, hit->to,
			    options | (h.cuts & MATCH_CUT_END ? PCRE2_NOTEOL : 0), data, NULL) >= 0;

	if (found) {
		*hit = (struct range){ .from = ends[0], .to = ends[1] };

		size_t end = hit->from + span_find_byte(span_range(h.bytes, *hit), 0);
		if (end < hit->to && pcre2_match(code, h.bytes.data, end, pcre2_get_startchar(data),
						 options, data, NULL) >= 0)
			*hit = (struct range){ .from = ends[0], .to = ends[1] };
		if (hit->from == hit->to)
			hit->to += max_size(span_string(span_from(h.bytes, hit->from)).len, 1);
	}
	pcre2_match_data_free(data);
	return found && hit->to <= h.bytes.len;
}

static void assert_same_hits(const struct patterns *set, pcre2_code *const *plain,
			     struct haystack h, const struct pattern_hits *hits)
{
	size_t at = 0;

	for (size_t i = 0; i < set->len; i++) {
		for (struct range hit = { .to = h.head };
		     plain_hit(plain[i], set->at[i].only_looks, h, &hit); at++)
			if (at == hits->len || hits->at[at].pattern != i ||
			    memcmp(&hits->at[at].where, &hit, sizeof hit) != 0)
				ck_abort_msg("%s misses %zu to %zu", set->at[i].source, hit.from,
					     hit.to);
		if (at < hits->len && hits->at[at].pattern == i)
			ck_abort_msg("%s hits at %zu", set->at[i].source, hits->at[at].where.from);
	}
}

/* Returns the number of hits. */
static size_t try_set(uint64_t *state, bool prepared)
{
	struct limits limits = limits_default();
	pcre2_code *plain[PATTERNS_PER_SET];
	struct patterns set = { 0 };
	struct pattern_hits hits = { 0 };
	struct matcher matcher = { 0 };
	struct error err;
	size_t total = 0;

	for (size_t count = 1 + next_random(state) % PATTERNS_PER_SET; set.len < count;) {
		add_random_pattern(&set, state);
		plain[set.len - 1] = compile_plainly(&set.at[set.len - 1]);
	}
	ck_assert(!prepared || patterns_prepare(&set, &err));
	for (size_t i = 0; i < TEXTS_PER_SET; i++) {
		uint8_t room[24];
		struct haystack h = random_haystack(room, sizeof room, state);
		struct span around = { .data = room, .len = h.bytes.len };
		bool matches;

		h.bytes.len -= min_size(h.bytes.len - h.head - 1, i % 3);
		/* A few patterns take exponential time. */
		if (!patterns_search(&set, &matcher, &limits, h, &hits, &err)) {
			ck_assert_int_eq(err.status, ST_LIMIT);
			continue;
		}
		assert_same_hits(&set, plain, h, &hits);
		ck_assert(patterns_may_match(&set, around) || !hits.len);
		if (!h.head && !h.cuts)
			ck_assert(
				patterns_match(&set, &matcher, &limits, h.bytes, &matches, &err) &&
				matches == (hits.len > 0));
		total += hits.len;
	}
	for (size_t i = 0; i < set.len; i++)
		pcre2_code_free(plain[i]);
	free(hits.at);
	matcher_free(&matcher);
	patterns_free(&set);
	return total;
}

START_TEST(a_search_gives_the_hits_of_plain_pcre2)
{
	uint64_t state = 17;
	size_t total = 0;

	for (size_t i = 0; i < SETS; i++)
		total += try_set(&state, i % 4);
	ck_assert_uint_gt(total, SETS * TEXTS_PER_SET);
}

void add_pattern_oracle_tests(TCase *tests)
{
	tcase_add_test(tests, a_search_gives_the_hits_of_plain_pcre2);
}
