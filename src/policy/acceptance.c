#include "policy/acceptance.h"

#include "base/text.h"

#include <time.h>

#define DAY_FORM "2027-06-01"

struct acceptance *acceptance_of_fingerprint(const struct acceptances *list, enum kind kind,
					     struct digest fingerprint)
{
	struct term_run equal = terms_starting(&list->index.digests, SPAN_OF_OBJECT(fingerprint));
	struct acceptance *found = NULL;

	vec_each(term, &equal) {
		struct acceptance *acceptance = &list->at[term->tag];

		if (acceptance->kind != kind || acceptance->form != ACCEPT_FINGERPRINT)
			continue;
		found = acceptance;
		if (!found->lapsed)
			break;
	}
	return found;
}

static bool fits_value(const struct acceptances *list, const struct acceptance *acceptance,
		       struct matcher *matcher, const struct limits *limits, struct span value,
		       bool *fits_ret, struct error *err)
{
	const struct hidden_value *hidden = &acceptance->hidden;
	struct digest digest;

	*fits_ret = false;
	if (acceptance->form == ACCEPT_PATTERN)
		return patterns_match(&acceptance->value, matcher, limits, value, fits_ret, err) ||
		       fail_in(err, "%s", acceptance->place);
	if (acceptance->form != ACCEPT_DIGEST || hidden->len != value.len)
		return true;
	if (!digest_slowly(list->cache, hidden->salt, digest_of(value), &digest, err))
		return false;
	*fits_ret = digests_equal(digest, hidden->digest);
	return true;
}

static int by_number(const void *a, const void *b)
{
	return order_of(*(const size_t *)a, *(const size_t *)b);
}

bool acceptance_of_value(const struct acceptances *list, struct matcher *matcher,
			 const struct limits *limits, struct finding_text text,
			 struct acceptance **found_ret, struct error *err)
{
	kind_set kinds = kinds_that_accept(text.kind);
	struct candidates candidates = { 0 };
	bool ok = (!(list->kinds_by_value & kinds) ||
		   acceptance_candidates(list, text.value, &candidates, err)) &&
		  (!(list->kinds_by_string & kinds) ||
		   acceptance_candidates(list, text.within, &candidates, err));

	vec_sort(&candidates, by_number);
	*found_ret = NULL;
	for (size_t i = 0; ok && i < candidates.len && (!*found_ret || (*found_ret)->lapsed); i++) {
		struct acceptance *acceptance = &list->at[candidates.at[i]];
		struct span value = acceptance->goes_by_string ? text.within : text.value;
		bool is_repeat = i && candidates.at[i] == candidates.at[i - 1], fits = false;

		if (!is_repeat && KIND_BIT(acceptance->kind) & kinds && value.len)
			ok = fits_value(list, acceptance, matcher, limits, value, &fits, err);
		if (fits)
			*found_ret = acceptance;
	}
	free(candidates.at);
	return ok;
}

/* Whether the acceptance fits the pattern's own text, or one of the plain words that it looks
 * for. */
static bool fits_pattern(const struct acceptances *list, const struct acceptance *acceptance,
			 const struct pattern *pattern, const struct limits *limits, bool *fits_ret,
			 struct error *err)
{
	struct matcher matcher = { 0 };
	bool ok = fits_value(list, acceptance, &matcher, limits, span_of(pattern->source), fits_ret,
			     err);

	*fits_ret |= acceptance->form == ACCEPT_PATTERN &&
		     strcmp(acceptance->value.at[0].source, pattern->source) == 0;
	for (size_t i = 0; ok && !*fits_ret && i < pattern->words.len; i++)
		ok = fits_value(list, acceptance, &matcher, limits, span_of(pattern->words.at[i]),
				fits_ret, err);
	matcher_free(&matcher);
	return ok;
}

bool acceptances_hold_against(struct acceptances *list, const struct patterns *patterns,
			      const struct limits *limits, struct error *err)
{
	vec_each(acceptance, list) {
		if (acceptance->kind != KIND_MATCH || acceptance->goes_by_string)
			continue;
		for (size_t i = 0; !acceptance->switches_off && i < patterns->len; i++) {
			bool fits;

			if (!fits_pattern(list, acceptance, &patterns->at[i], limits, &fits, err))
				return false;
			acceptance->switches_off = fits ? i + 1 : 0;
		}
	}
	return true;
}

bool acceptance_check_reason(const char *reason, struct error *err)
{
	if (!is_utf8(span_of(reason)))
		return fail(err, ST_REFUSED, "the reason is not UTF-8");
	return reason[strspn(reason, " \t")] || fail(err, ST_REFUSED, "the reason is empty");
}

/* Whether `text` is a day of the calendar, written in full. */
static bool is_day(const char *text)
{
	struct tm day = { 0 };
	char again[sizeof DAY_FORM];

	if (strlen(text) != strlen(DAY_FORM) || !strptime(text, "%Y-%m-%d", &day))
		return false;
	(void)timegm(&day); /* carries February 30 over into March */
	return strftime(again, sizeof again, "%Y-%m-%d", &day) && strcmp(text, again) == 0;
}

bool acceptance_set_expiry(struct acceptance *acceptance, const char *day, struct error *err)
{
	if (!is_day(day))
		return fail(err, ST_REFUSED, "'%s' is not a day, such as " DAY_FORM, day);
	acceptance->expires = day;
	acceptance->lapsed = strcmp(label_today().text, day) > 0;
	return true;
}

void acceptances_free(struct acceptances *list)
{
	vec_each(acceptance, list)
		patterns_free(&acceptance->value);
	free(list->at);
	acceptance_index_free(&list->index);
	digest_cache_free(list->cache);
}
