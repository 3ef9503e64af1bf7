#include "base/activity.h"
#include "base/pattern.h"
#include "base/pcre.h"

/* The size of PCRE2's backtracking stack. Memory is taken only as a match needs it. */
#define STACK_LEAST (32 * KIB)
#define STACK_MOST (128 * MIB)
/* A pattern without callouts is tried at this many places between two checks for a signal. */
#define SLICE_SIZE (256 * KIB)

/* PCRE2's own limit starts anew at each place, so it lets quadratic time pass. Only attempts that
 * reach far from their start can take that long, so on_callout counts their work. The unit is the
 * time to step over one byte. */
#define FAR_REACH 256
#define WORK_PER_CALLOUT 16
#define WORK_PER_STEP 32  /* allowed for each of --max-match-steps */
#define WORK_PER_BYTE 256 /* allowed for each byte that is searched */

struct pattern_search {
	const struct patterns *set;
	struct matcher *matcher;
	const struct limits *limits;
	struct haystack haystack;
	struct pattern_hits *hits; /* NULL to stop at the first */
	bool found;
	struct error *err;

	/* Of the pattern whose turn it is: */
	size_t index;
	uint64_t work, work_most;
	size_t position; /* at its last callout */
};

static int on_callout(pcre2_callout_block *block, void *context)
{
	struct pattern_search *s = context;
	size_t start = block->start_match, at = block->current_position;

	if (at > start + FAR_REACH)
		s->work += WORK_PER_CALLOUT + at - min_size(at, max_size(s->position, start));
	s->position = at;
	if (activity_interrupted())
		return PCRE2_ERROR_CALLOUT;
	return s->work > s->work_most ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static bool set_up(struct pattern_search *s)
{
	struct matcher *m = s->matcher;
	uint32_t steps = (uint32_t)min_size(s->limits->most[LIMIT_MATCH_STEPS], UINT32_MAX);

	if (!m->data)
		m->data = pcre2_match_data_create(1, NULL);
	if (!m->context)
		m->context = pcre2_match_context_create(NULL);
	if (!m->data || !m->context)
		return fail_memory(s->err);
	pcre2_set_match_limit(m->context, steps);
	pcre2_set_heap_limit(m->context, STACK_MOST / KIB);
	pcre2_set_callout(m->context, on_callout, s);
	s->work_most =
		WORK_PER_STEP * min_size(s->limits->most[LIMIT_MATCH_STEPS], UINT64_MAX >> 8) +
		WORK_PER_BYTE * s->haystack.bytes.len;
	return true;
}

/* Tries the places in `starts`, on the haystack's first `len` bytes. Returns PCRE2's result. */
static int match(struct pattern_search *s, size_t len, struct range starts)
{
	struct matcher *m = s->matcher;
	const struct haystack *h = &s->haystack;
	const struct pattern *pattern = &s->set->at[s->index];
	uint32_t options = (pattern->only_looks ? 0 : PCRE2_NOTEMPTY) |
			   (h->cuts & MATCH_CUT_START ? PCRE2_NOTBOL : 0) |
			   (h->cuts & MATCH_CUT_END && len == h->bytes.len ? PCRE2_NOTEOL : 0);

	s->position = 0;
	pcre2_set_offset_limit(m->context, starts.to < len ? starts.to - 1 : PCRE2_UNSET);

	int result = pcre2_match(pattern->code, h->bytes.data, len, starts.from, options, m->data,
				 m->context);
	if (result != PCRE2_ERROR_JIT_STACKLIMIT || m->stack)
		return result;
	m->stack = pcre2_jit_stack_create(STACK_LEAST, STACK_MOST, NULL);
	if (!m->stack)
		return PCRE2_ERROR_NOMEMORY;
	pcre2_jit_stack_assign(m->context, NULL, m->stack);
	return pcre2_match(pattern->code, h->bytes.data, len, starts.from, options, m->data,
			   m->context);
}

static struct range last_match(const struct pattern_search *s)
{
	const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(s->matcher->data);

	return (struct range){ .from = ends[0], .to = ends[1] };
}

static bool check_result(struct pattern_search *s, int result)
{
	const char *name = s->set->at[s->index].name;

	if (!activity_continue(s->err))
		return false;
	if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
		return true;
	if (result == PCRE2_ERROR_NOMEMORY)
		return fail_memory(s->err);
	if (result == PCRE2_ERROR_MATCHLIMIT)
		(void)limit_check(s->limits, LIMIT_MATCH_STEPS, UINT64_MAX, s->err);
	else
		error_set(s->err, ST_LIMIT, "it backtracks too deeply; simplify it");
	return name ? fail_in(s->err, "pattern '%s'", name)
		    : fail_in(s->err, "pattern %zu", s->index + 1);
}

/* \S+ and [^"]* run on past the end of a string. Prefers the hit that stays inside it. */
static bool shorten(struct pattern_search *s, struct range *hit)
{
	size_t end = hit->from + span_find_byte(span_range(s->haystack.bytes, *hit), 0);
	/* With \K, a match starts before its hit. */
	struct range starts = { .from = pcre2_get_startchar(s->matcher->data), .to = end };

	if (end == hit->to)
		return true;

	int result = match(s, end, starts);
	if (result >= 0)
		*hit = last_match(s);
	return check_result(s, result);
}

/* Sets *hit_ret from the match just made. It is empty only at the haystack's end. */
static bool take_hit(struct pattern_search *s, struct range *hit_ret)
{
	*hit_ret = last_match(s);
	if (!shorten(s, hit_ret))
		return false;

	struct span rest = span_from(s->haystack.bytes, hit_ret->from);
	if (hit_ret->from == hit_ret->to && rest.len)
		hit_ret->to += max_size(span_string(rest).len, 1);
	return true;
}

static bool is_done(const struct pattern_search *s)
{
	return s->found && !s->hits;
}

static bool search_pattern(struct pattern_search *s)
{
	const struct haystack *h = &s->haystack;
	const struct pattern *pattern = &s->set->at[s->index];
	size_t slice = pattern->is_counted ? SIZE_MAX : SLICE_SIZE;
	size_t end = h->bytes.len - h->tail;

	s->work = 0;
	for (size_t next = h->head; next < end && !is_done(s);) {
		/* No match starts inside a character, and PCRE2 goes astray if it is put there. */
		if (pattern->is_unicode && (h->bytes.data[next] & 0xc0) == 0x80) {
			next++;
			continue;
		}

		struct range starts = { .from = next, .to = next + min_size(end - next, slice) };
		struct pattern_hit hit = { .pattern = s->index };
		int result = match(s, h->bytes.len, starts);

		if (!check_result(s, result) || (result >= 0 && !take_hit(s, &hit.where)))
			return false;
		next = result >= 0 ? hit.where.to : starts.to;
		if (hit.where.from == hit.where.to)
			continue;
		s->found = true;
		if (s->hits && !vec_push(s->hits, s->err, hit))
			return false;
	}
	return true;
}

static bool lacks_words(const struct pattern *pattern, const bool *seen)
{
	vec_each(needle, &pattern->needles)
		if (seen[*needle])
			return false;
	return pattern->needles.len != 0;
}

static bool search_all(struct pattern_search *s)
{
	const struct patterns *set = s->set;
	struct matcher *m = s->matcher;

	if (!patterns_may_match(set, s->haystack.bytes))
		return true;
	if (!set_up(s) || !vec_reserve(&m->seen, set->words.list.len, s->err))
		return false;
	needles_find_all(&set->words, s->haystack.bytes, m->seen.at);
	for (s->index = 0; s->index < set->len; s->index++)
		if (!lacks_words(&set->at[s->index], m->seen.at) && !search_pattern(s))
			return false;
	return true;
}

bool patterns_search(const struct patterns *set, struct matcher *matcher,
		     const struct limits *limits, struct haystack haystack,
		     struct pattern_hits *hits, struct error *err)
{
	struct pattern_search s = { .set = set,
				    .matcher = matcher,
				    .limits = limits,
				    .haystack = haystack,
				    .hits = hits,
				    .err = err };

	hits->len = 0;
	return search_all(&s);
}

bool patterns_match(const struct patterns *set, struct matcher *matcher,
		    const struct limits *limits, struct span bytes, bool *matches_ret,
		    struct error *err)
{
	struct pattern_search s = { .set = set,
				    .matcher = matcher,
				    .limits = limits,
				    .haystack.bytes = bytes,
				    .err = err };
	bool ok = search_all(&s);

	*matches_ret = s.found;
	return ok;
}

bool pattern_matches(const struct patterns *set, size_t index, struct matcher *matcher,
		     const struct limits *limits, struct span bytes, bool *matches_ret,
		     struct error *err)
{
	struct pattern_search s = { .set = set,
				    .matcher = matcher,
				    .limits = limits,
				    .haystack.bytes = bytes,
				    .index = index,
				    .err = err };
	bool ok = set_up(&s) && search_pattern(&s);

	*matches_ret = s.found;
	return ok;
}

bool patterns_may_match(const struct patterns *set, struct span bytes)
{
	size_t at = 0;

	return set->with_needles < set->len || needles_find(&set->words, bytes, &at);
}

void matcher_free(struct matcher *matcher)
{
	pcre2_match_data_free(matcher->data);
	pcre2_match_context_free(matcher->context);
	pcre2_jit_stack_free(matcher->stack);
	free(matcher->seen.at);
	table_free(&matcher->harmless_names);
	*matcher = (struct matcher){ 0 };
}
