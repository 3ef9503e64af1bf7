/* PCRE2 decides every hit. The prefilter and the outlines only spare it places that cannot start
 * one. */
#include "base/activity.h"
#include "base/pattern.h"
#include "base/regex/pcre.h"

#define HEAP_LIMIT_KIB (32 * 1024)
/* Places to try between two looks for a signal. */
#define SLICE_SIZE (256 * KIB)

/* PCRE2's own limit starts anew at each place, so it lets quadratic time pass. That takes attempts
 * that reach far, and their work is counted here, in units of the time to step over one byte. */
#define FAR_REACH 256
#define WORK_PER_CALLOUT 16
#define WORK_PER_STEP 32  /* allowed for each of --max-match-steps */
#define WORK_PER_BYTE 256 /* allowed for each byte that is searched */

/* One pattern's progress through the haystack. */
struct pattern_progress {
	size_t next; /* the first place that may still start a hit */
	uint64_t work;
};

struct search {
	const struct patterns *set;
	struct matcher *matcher;
	const struct limits *limits;
	struct haystack haystack;
	struct pattern_hits *hits; /* NULL to stop at the first */
	bool started, found, failed;
	struct error *err;
};

/* One call of pcre2_match. */
struct attempt {
	const struct pattern *pattern;
	struct pattern_progress *progress;
	uint64_t work_most;
	size_t from, position;
};

static int on_callout(pcre2_callout_block *block, void *context)
{
	struct attempt *a = context;
	size_t start = block->start_match, at = block->current_position;

	if (activity_interrupted())
		return PCRE2_ERROR_CALLOUT;
	if (start > a->from &&
	    byte_set_has(&a->pattern->outline.leading, block->subject[start - 1]))
		return 1; /* no match here */
	if (at > start + FAR_REACH)
		a->progress->work +=
			WORK_PER_CALLOUT + at - min_size(at, max_size(a->position, start));
	a->position = at;
	return a->progress->work > a->work_most ? PCRE2_ERROR_MATCHLIMIT : 0;
}

/* Most searches meet no trigger, and never come here. */
static bool start(struct search *s)
{
	struct matcher *m = s->matcher;

	if (s->started)
		return true;
	if (!m->data)
		m->data = pcre2_match_data_create(1, NULL);
	if (!m->context)
		m->context = pcre2_match_context_create(NULL);
	if (!m->data || !m->context)
		return fail_memory(s->err);
	if (!vec_reserve(&m->progress, s->set->len, s->err))
		return false;
	for (size_t i = 0; i < s->set->len; i++)
		m->progress.at[i] = (struct pattern_progress){ .next = s->haystack.from };
	pcre2_set_match_limit(m->context,
			      (uint32_t)min_size(s->limits->most[LIMIT_MATCH_STEPS], UINT32_MAX));
	pcre2_set_heap_limit(m->context, HEAP_LIMIT_KIB);
	s->started = true;
	return true;
}

/* Tries the places in `starts`, on the haystack's first `len` bytes. Returns PCRE2's result. */
static int match(struct search *s, size_t index, size_t len, struct range starts,
		 struct range *hit_ret)
{
	struct matcher *m = s->matcher;
	const struct haystack *h = &s->haystack;
	struct attempt a = {
		.pattern = &s->set->at[index],
		.progress = &m->progress.at[index],
		.work_most = WORK_PER_STEP *
				     min_size(s->limits->most[LIMIT_MATCH_STEPS], UINT64_MAX >> 8) +
			     WORK_PER_BYTE * h->bytes.len,
		.from = starts.from,
	};
	uint32_t options = PCRE2_NOTEMPTY | (h->cuts & MATCH_CUT_START ? PCRE2_NOTBOL : 0) |
			   (h->cuts & MATCH_CUT_END && len == h->bytes.len ? PCRE2_NOTEOL : 0);

	pcre2_set_callout(m->context, on_callout, &a);
	pcre2_set_offset_limit(m->context, starts.to < len ? starts.to - 1 : PCRE2_UNSET);

	int result = pcre2_match(a.pattern->code, h->bytes.data, len, starts.from, options, m->data,
				 m->context);
	if (result == PCRE2_ERROR_JIT_STACKLIMIT)
		result = pcre2_match(a.pattern->code, h->bytes.data, len, starts.from,
				     options | PCRE2_NO_JIT, m->data, m->context);
	if (result >= 0) {
		const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(m->data);

		*hit_ret = (struct range){ .from = ends[0], .to = ends[1] };
	}
	return result;
}

static bool check_result(struct search *s, size_t index, int result)
{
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
	if (s->set->at[index].name)
		return fail_in(s->err, "pattern '%s'", s->set->at[index].name);
	return fail_in(s->err, "pattern %zu", index + 1);
}

/* \S+ and [^"]* run on past the end of a string. Prefers the hit that stays inside it. */
static bool shorten(struct search *s, size_t index, struct range *hit)
{
	size_t end = hit->from + span_find_byte(span_range(s->haystack.bytes, *hit), 0);
	struct range inside = { .from = hit->from, .to = end };

	return end == hit->to || check_result(s, index, match(s, index, end, inside, hit));
}

static bool is_done(const struct search *s)
{
	return s->found && !s->hits;
}

/* Goes on to `to` with the places where the pattern may start. */
static bool search_until(struct search *s, size_t index, size_t to)
{
	size_t *next = &s->matcher->progress.at[index].next;
	/* \G and verbs such as (*SKIP) depend on where PCRE2 starts. */
	size_t slice = s->set->at[index].outline.known ? SLICE_SIZE : SIZE_MAX;

	while (*next < to && !is_done(s)) {
		struct range starts = { .from = *next, .to = *next + min_size(to - *next, slice) };
		struct pattern_hit hit = { .pattern = index };
		int result = match(s, index, s->haystack.bytes.len, starts, &hit.where);

		if (!check_result(s, index, result))
			return false;
		*next = starts.to;
		if (result == PCRE2_ERROR_NOMATCH)
			continue;
		s->found = true;
		if (s->hits && !(shorten(s, index, &hit.where) && vec_push(s->hits, s->err, hit)))
			return false;
		*next = hit.where.to;
	}
	return true;
}

/* A match that holds this trigger starts in the run of the pattern's alphabet that leads to it. */
static bool search_near(struct search *s, size_t index, size_t end)
{
	const struct outline *outline = &s->set->at[index].outline;
	struct span bytes = s->haystack.bytes;
	size_t *next = &s->matcher->progress.at[index].next, from = end;

	while (from > *next && end - from < outline->longest &&
	       byte_set_has(&outline->alphabet, bytes.data[from - 1]))
		from--;
	*next = max_size(*next, from);
	return search_until(s, index, end + min_size(outline->behind, bytes.len - end));
}

static bool on_trigger(void *context, size_t index, size_t end)
{
	struct search *s = context;

	s->failed = !start(s) || !search_near(s, index, end);
	return !s->failed && !is_done(s);
}

static bool search_all(struct search *s)
{
	const struct patterns *set = s->set;

	if (set->prefilter && !prefilter_scan(set->prefilter, &s->matcher->scratch,
					      s->haystack.bytes, on_trigger, s, s->err))
		return false;
	if (s->failed)
		return false;
	if (set->prefilter && !set->untriggered)
		return true;
	for (size_t i = 0; i < set->len; i++) {
		if (set->prefilter && set->at[i].outline.triggers.len)
			continue;
		if (!start(s) || !search_until(s, i, s->haystack.bytes.len))
			return false;
	}
	return true;
}

static int hit_order(const void *left, const void *right)
{
	const struct pattern_hit *a = left, *b = right;

	return a->pattern != b->pattern ? order_of(a->pattern, b->pattern)
					: order_of(a->where.from, b->where.from);
}

bool patterns_search(const struct patterns *set, struct matcher *matcher,
		     const struct limits *limits, struct haystack haystack,
		     struct pattern_hits *hits, struct error *err)
{
	struct search s = { .set = set,
			    .matcher = matcher,
			    .limits = limits,
			    .haystack = haystack,
			    .hits = hits,
			    .err = err };

	hits->len = 0;
	if (!search_all(&s))
		return false;
	vec_sort(hits, hit_order);
	return true;
}

bool patterns_match(const struct patterns *set, struct matcher *matcher,
		    const struct limits *limits, struct span bytes, bool *matches_ret,
		    struct error *err)
{
	struct search s = { .set = set,
			    .matcher = matcher,
			    .limits = limits,
			    .haystack.bytes = bytes,
			    .err = err };
	bool ok = search_all(&s);

	*matches_ret = s.found;
	return ok;
}

static bool on_any_trigger(void *context, size_t index, size_t end)
{
	bool *seen = context;

	(void)index;
	(void)end;
	*seen = true;
	return false;
}

bool patterns_may_match(const struct patterns *set, struct matcher *matcher, struct span bytes,
			bool *may_ret, struct error *err)
{
	if (!set->prefilter || set->untriggered) {
		*may_ret = set->len;
		return true;
	}
	*may_ret = false;
	return prefilter_scan(set->prefilter, &matcher->scratch, bytes, on_any_trigger, may_ret,
			      err);
}

void matcher_free(struct matcher *matcher)
{
	pcre2_match_data_free(matcher->data);
	pcre2_match_context_free(matcher->context);
	prefilter_scratch_free(&matcher->scratch);
	free(matcher->progress.at);
	*matcher = (struct matcher){ 0 };
}
