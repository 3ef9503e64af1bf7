#include "base/pattern.h"

#include "base/pattern_shape.h"
#include "base/pcre.h"

/* PCRE2 would make repeats possessive as if the line end were LF, and then \S+$ misses.
 * NO_AUTO_POSSESS turns that off. */
#define OPTIONS (PCRE2_MULTILINE | PCRE2_NO_AUTO_POSSESS | PCRE2_USE_OFFSET_LIMIT)
/* A dot stops at a byte that is no UTF-8, so a leading .* must be tried behind that too. */
#define UNICODE (PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_NO_DOTSTAR_ANCHOR)

/* NULL on failure: ST_REFUSED for a bad pattern, which the error does not quote. */
static pcre2_code *compile_text(const char *text, uint32_t options, struct error *err)
{
	pcre2_compile_context *context = pcre2_compile_context_create(NULL);
	pcre2_code *code = NULL;
	int problem = PCRE2_ERROR_HEAP_FAILED;
	PCRE2_UCHAR message[256];
	PCRE2_SIZE at = 0;

	options |= OPTIONS | (shape_is_unicode(text) ? UNICODE : PCRE2_NEVER_UTF);
	/* PCRE2's guess at where a match can start loses matches after a lookahead, as in
	 * (?=a).*a */
	if (strstr(text, "(?=") || strstr(text, "(*p"))
		options |= PCRE2_NO_START_OPTIMIZE;
	if (context) {
		pcre2_set_newline(context, PCRE2_NEWLINE_NUL);
		code = pcre2_compile((PCRE2_SPTR)text, strlen(text), options, &problem, &at,
				     context);
		pcre2_compile_context_free(context);
	}
	if (code)
		return code;
	pcre2_get_error_message(problem, message, sizeof message);
	if (problem == PCRE2_ERROR_HEAP_FAILED)
		(void)fail_memory(err);
	else
		error_set(err, ST_REFUSED, "bad pattern at character %zu: %s", at, message);
	return NULL;
}

/* Callouts let the search count its steps and heed a signal. They make a pattern several times
 * larger, so one near PCRE2's size limit goes without. */
static bool add_callouts(struct pattern *pattern, struct arena *text, struct error *err)
{
	const char *quicker = shape_skipping_runs(pattern->source, text, err);
	pcre2_code *code = quicker ? compile_text(quicker, PCRE2_AUTO_CALLOUT, err) : NULL;

	if (!code)
		return err->status == ST_REFUSED;
	pcre2_code_free(pattern->code);
	pattern->code = code;
	pattern->is_counted = true;
	return true;
}

static bool compile(struct pattern *pattern, struct patterns *set, struct error *err)
{
	const char *source = pattern->source;
	struct arena *text = &set->text;
	uint32_t may_be_empty = 0;

	pattern->code = compile_text(source, 0, err);
	if (!pattern->code || !shape_words(source, text, &pattern->words, err))
		return false;
	pcre2_pattern_info(pattern->code, PCRE2_INFO_MATCHEMPTY, &may_be_empty);
	pattern->only_looks =
		may_be_empty &&
		(shape_looks_ahead(source) ||
		 (set->choose_names && (strstr(source, "(?=") || strstr(source, "(?!"))));
	pattern->is_unicode = shape_is_unicode(source);
	pattern->doubt = shape_doubt(source);
	if (!pattern->doubt && may_be_empty && !pattern->only_looks)
		pattern->doubt =
			"can match the empty string, which is no hit; it hits only where it "
			"takes in a character";
	if (shape_repeats(source) && !add_callouts(pattern, text, err))
		return false;
	/* Without the JIT, pcre2_match interprets the pattern: slower, with the same result. */
	(void)pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
	return true;
}

static void pattern_free(struct pattern *pattern)
{
	pcre2_code_free(pattern->code);
	free(pattern->words.at);
	free(pattern->needles.at);
}

bool patterns_add(struct patterns *set, const char *source, bool redact, struct error *err)
{
	if (!*source)
		return fail(err, ST_REFUSED, "the pattern is empty");

	struct pattern pattern = { .source = arena_copy(&set->text, span_of(source), err),
				   .redact = redact };
	if (pattern.source && compile(&pattern, set, err) && vec_push(set, err, pattern))
		return true;
	pattern_free(&pattern);
	return false;
}

static bool add_needles(struct patterns *set, struct pattern *pattern, struct error *err)
{
	vec_each(word, &pattern->words)
		if (strlen(*word) < NEEDLE_MIN)
			return true;
	vec_each(word, &pattern->words)
		if (!needles_add(&set->words, span_of(*word), NEEDLE_TEXT, 0, err) ||
		    !vec_push(&pattern->needles, err,
			      table_find(&set->words.values, span_of(*word))))
			return false;
	set->with_needles += pattern->needles.len != 0;
	return true;
}

bool patterns_prepare(struct patterns *set, struct error *err)
{
	vec_each(pattern, set)
		if (!add_needles(set, pattern, err))
			return false;
	return true;
}

void patterns_free(struct patterns *set)
{
	vec_each(pattern, set)
		pattern_free(pattern);
	free(set->at);
	needles_free(&set->words);
	arena_free(&set->text);
	*set = (struct patterns){ 0 };
}
