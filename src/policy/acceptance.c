#include "policy/acceptance.h"

struct acceptance *acceptance_of_fingerprint(const struct acceptances *list, enum kind kind,
					     struct digest fingerprint)
{
	struct acceptance *found = NULL;

	vec_each(acceptance, list) {
		if (acceptance->kind != kind || acceptance->form != ACCEPT_FINGERPRINT ||
		    memcmp(&acceptance->fingerprint, &fingerprint, sizeof fingerprint) != 0)
			continue;
		found = acceptance;
		if (!found->lapsed)
			break;
	}
	return found;
}

bool acceptance_of_value(const struct acceptances *list, struct matcher *matcher,
			 const struct limits *limits, enum kind kind, struct span value,
			 struct acceptance **found_ret, struct error *err)
{
	*found_ret = NULL;
	vec_each(acceptance, list) {
		bool fits = false;

		if (acceptance->kind != kind || acceptance->form != ACCEPT_PATTERN)
			continue;
		if (!patterns_match(&acceptance->value, matcher, limits, value, &fits, err))
			return false;
		if (fits)
			*found_ret = acceptance;
		if (fits && !acceptance->lapsed)
			break;
	}
	return true;
}

bool acceptance_check_reason(const char *reason, struct error *err)
{
	return reason[strspn(reason, " \t")] || fail(err, ST_REFUSED, "the reason is empty");
}

void acceptances_free(struct acceptances *list)
{
	vec_each(acceptance, list)
		patterns_free(&acceptance->value);
	free(list->at);
}
