/* Findings that the user has reviewed, and lets stand. */
#ifndef POLICY_ACCEPTANCE_H
#define POLICY_ACCEPTANCE_H

#include "base/pattern.h"
#include "findings/finding.h"
#include "policy/acceptance_index.h"
#include "policy/hidden_value.h"

#include <stdatomic.h>

/* How an acceptance recognises its findings. */
enum acceptance_form {
	ACCEPT_FINGERPRINT, /* all of one kind in one build of one image */
	ACCEPT_PATTERN,     /* any whose value a pattern hits */
	ACCEPT_DIGEST,      /* any with one value, which the policy file does not reveal */
};

struct acceptance {
	enum kind kind;
	enum acceptance_form form;
	bool goes_by_string; /* the pattern or digest is of the string that holds a hit */
	struct digest fingerprint;
	struct patterns value; /* holds one pattern */
	struct hidden_value hidden;
	const char *reason;
	const char *place;   /* "FILE:LINE", which is safe to show */
	const char *expires; /* the last day, as 2027-06-01, or NULL */
	bool lapsed;         /* that day is over: it accepts nothing, and reports say why */
	/* The number, from 1, of a pattern whose word it accepts in every string; or 0. */
	size_t switches_off;
	atomic_bool used; /* whoever applies it, or reports its lapse, sets this */
};

struct acceptances {
	struct acceptance *at;
	size_t len, cap;
	struct digest_cache *cache; /* NULL unless an acceptance has a digest */
	kind_set kinds_by_value, kinds_by_string;
	struct acceptance_index index;
};

/* The lookups need the index, and are safe among threads. They give an acceptance in force if one
 * fits, else a lapsed one that fits, else NULL. */
struct acceptance *acceptance_of_fingerprint(const struct acceptances *list, enum kind kind,
					     struct digest fingerprint);

/* The texts by which an acceptance can recognise a finding. An empty text fits no acceptance. */
struct finding_text {
	enum kind kind;
	struct span value;  /* the whole text that was found */
	struct span within; /* the string or name that holds a pattern's hit */
};

bool acceptance_of_value(const struct acceptances *list, struct matcher *matcher,
			 const struct limits *limits, struct finding_text text,
			 struct acceptance **found_ret, struct error *err);
/* Sets the `switches_off` of each acceptance. */
bool acceptances_hold_against(struct acceptances *list, const struct patterns *patterns,
			      const struct limits *limits, struct error *err);

bool acceptance_check_reason(const char *reason, struct error *err);
/* The acceptance holds through `day`, by UTC. `day` must outlive it. */
bool acceptance_set_expiry(struct acceptance *acceptance, const char *day, struct error *err);
void acceptances_free(struct acceptances *list);

#endif
