#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define HEAP_LIMIT_KIB (32 * 1024)

bool patterns_add(struct patterns *set, const char *source, bool redact, struct error *err)
{
	if (!*source)
		return fail(err, ST_REFUSED, "the pattern is empty");
	source = arena_copy(&set->text, span_of(source), err);
	if (!source || !vec_reserve(set, set->len + 1, err))
		return false;
	pcre2_compile_context *context = pcre2_compile_context_create(NULL);
	if (!context)
		return fail_memory(err);
	pcre2_set_newline(context, PCRE2_NEWLINE_NUL);

	int problem;
	PCRE2_SIZE at;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
					 PCRE2_MULTILINE | PCRE2_NEVER_UTF, &problem, &at, context);
	pcre2_compile_context_free(context);
	if (!code) {
		PCRE2_UCHAR message[256];

		pcre2_get_error_message(problem, message, sizeof message);
		return fail(err, ST_REFUSED, "bad pattern at character %zu: %s", at, message);
	}
	/* Without the JIT, pcre2_match interprets the pattern: slower, with the same result. */
	(void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	set->at[set->len++] = (struct pattern){ .code = code, .source = source, .redact = redact };
	return true;
}

void patterns_free(struct patterns *set)
{
	vec_each(pattern, set)
		pcre2_code_free(pattern->code);
	free(set->at);
	arena_free(&set->text);
	*set = (struct patterns){ 0 };
}

static bool matcher_prepare(struct matcher *m, const struct limits *limits, struct error *err)
{
	if (m->context)
		return true;
	if (!m->data)
		m->data = pcre2_match_data_create(1, NULL);
	if (!m->data || !(m->context = pcre2_match_context_create(NULL)))
		return fail_memory(err);
	pcre2_set_match_limit(m->context,
			      (uint32_t)min_size(limits->most[LIMIT_MATCH_STEPS], UINT32_MAX));
	pcre2_set_heap_limit(m->context, HEAP_LIMIT_KIB);
	return true;
}

static int match(const struct pattern *p, struct matcher *m, struct span subject, size_t from,
		 uint32_t options)
{
	int result =
		pcre2_match(p->code, subject.data, subject.len, from, options, m->data, m->context);

	if (result != PCRE2_ERROR_JIT_STACKLIMIT)
		return result;
	return pcre2_match(p->code, subject.data, subject.len, from, options | PCRE2_NO_JIT,
			   m->data, m->context);
}

static struct range last_hit(struct matcher *m)
{
	const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(m->data);

	return (struct range){ ends[0], ends[1] };
}

bool pattern_find(const struct pattern *pattern, struct matcher *matcher,
		  const struct limits *limits, struct span subject, size_t from, unsigned cuts,
		  struct range *hit_ret, struct error *err)
{
	uint32_t options = PCRE2_NOTEMPTY | (cuts & MATCH_CUT_START ? PCRE2_NOTBOL : 0);

	*hit_ret = (struct range){ subject.len, subject.len };
	if (from >= subject.len)
		return true;
	if (!matcher_prepare(matcher, limits, err))
		return false;

	int result = match(pattern, matcher, subject, from,
			   options | (cuts & MATCH_CUT_END ? PCRE2_NOTEOL : 0));
	if (result == PCRE2_ERROR_NOMATCH)
		return true;
	if (result == PCRE2_ERROR_NOMEMORY)
		return fail_memory(err);
	if (result == PCRE2_ERROR_MATCHLIMIT)
		return limit_check(limits, LIMIT_MATCH_STEPS, UINT64_MAX, err);
	if (result < 0)
		return fail(err, ST_LIMIT, "a pattern backtracks too deeply; simplify it");
	*hit_ret = last_hit(matcher);

	/* \S+ and [^"]* run on past the end of a string. Prefer the hit that stays inside it. */
	size_t end = hit_ret->from + span_find_byte(span_range(subject, *hit_ret), 0);
	if (end < hit_ret->to &&
	    match(pattern, matcher, span_cut(subject, 0, end), hit_ret->from, options) >= 0)
		*hit_ret = last_hit(matcher);
	return true;
}

bool patterns_search(const struct patterns *set, struct matcher *matcher,
		     const struct limits *limits, struct haystack subject,
		     struct pattern_hits *hits, struct error *err)
{
	hits->len = 0;
	for (size_t i = 0; i < set->len; i++) {
		struct pattern_hit hit = { .where.to = subject.from, .pattern = i };

		for (;;) {
			if (!pattern_find(&set->at[i], matcher, limits, subject.bytes, hit.where.to,
					  subject.cuts, &hit.where, err))
				return false;
			if (hit.where.from == subject.bytes.len)
				break;
			if (!vec_push(hits, err, hit))
				return false;
		}
	}
	return true;
}

bool patterns_match(const struct patterns *set, struct matcher *matcher,
		    const struct limits *limits, struct span bytes, bool *matches_ret,
		    struct error *err)
{
	struct pattern_hits hits = { 0 };
	bool ok = patterns_search(set, matcher, limits, (struct haystack){ .bytes = bytes }, &hits,
				  err);

	*matches_ret = hits.len;
	free(hits.at);
	return ok;
}

bool patterns_may_match(const struct patterns *set, struct matcher *matcher, struct span bytes,
			bool *may_ret, struct error *err)
{
	(void)matcher;
	(void)err;
	*may_ret = set->len && bytes.len;
	return true;
}

void matcher_free(struct matcher *matcher)
{
	pcre2_match_data_free(matcher->data);
	pcre2_match_context_free(matcher->context);
	*matcher = (struct matcher){ 0 };
}
