#include "base/pattern.h"

#include "base/regex/pcre.h"

/* Callouts let the search count its steps and heed a signal. They make a pattern several times
 * larger, so one near PCRE2's size limit goes without. */
static bool add_callouts(struct pattern *pattern, struct error *err)
{
	pcre2_code *code = regex_compile(span_of(pattern->source),
					 PCRE2_USE_OFFSET_LIMIT | PCRE2_AUTO_CALLOUT, err);

	if (!code)
		return err->status == ST_REFUSED;
	pcre2_code_free(pattern->code);
	pattern->code = code;
	return true;
}

static bool compile(struct pattern *pattern, struct arena *text, struct error *err)
{
	const struct outline *outline = &pattern->outline;

	pattern->code = regex_compile(span_of(pattern->source), PCRE2_USE_OFFSET_LIMIT, err);
	if (!pattern->code || !outline_take(pattern->source, text, &pattern->outline, err))
		return false;
	if ((!outline->known || outline->backtracks) && !add_callouts(pattern, err))
		return false;
	/* Without the JIT, pcre2_match interprets the pattern: slower, with the same result. */
	(void)pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
	return true;
}

static void pattern_free(struct pattern *pattern)
{
	pcre2_code_free(pattern->code);
	outline_free(&pattern->outline);
}

bool patterns_add(struct patterns *set, const char *source, bool redact, struct error *err)
{
	assert(!set->prefilter);
	if (!*source)
		return fail(err, ST_REFUSED, "the pattern is empty");

	struct pattern pattern = { .source = arena_copy(&set->text, span_of(source), err),
				   .redact = redact };
	if (pattern.source && compile(&pattern, &set->text, err) && vec_push(set, err, pattern))
		return true;
	pattern_free(&pattern);
	return false;
}

bool patterns_prepare(struct patterns *set, struct error *err)
{
	struct strings triggers = { 0 };
	VEC(unsigned) owners = { 0 };
	bool ok = true;

	set->untriggered = 0;
	for (unsigned i = 0; i < set->len; i++) {
		const struct strings *own = &set->at[i].outline.triggers;

		set->untriggered += !own->len;
		for (size_t k = 0; ok && k < own->len; k++)
			ok = vec_push(&triggers, err, own->at[k]) && vec_push(&owners, err, i);
	}
	ok = ok && prefilter_make(&triggers, owners.at, &set->prefilter, err);
	free(triggers.at);
	free(owners.at);
	return ok;
}

void patterns_free(struct patterns *set)
{
	vec_each(pattern, set)
		pattern_free(pattern);
	free(set->at);
	prefilter_free(set->prefilter);
	arena_free(&set->text);
	*set = (struct patterns){ 0 };
}
