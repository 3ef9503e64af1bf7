/* What code scanning knows an alert by: its location and its fingerprint. Both are the same in
 * the next capture of the same program, so that no run opens the old alerts anew. */
#ifndef REPORT_SARIF_IDENTITY_H
#define REPORT_SARIF_IDENTITY_H

#include "base/text.h"
#include "result/result.h"

/* Valid when zeroed. */
struct alert_names {
	struct table known;
	VEC(uint64_t) repeats;
};

/* The input, up to the first name in its path that is a process's. */
struct line alert_uri(const char *input);
/* "<hash>:<n>", where n tells like alerts apart. It is made from no value, name or offset. */
bool alert_name(struct alert_names *names, const struct located_finding *at,
		struct label *name_ret);
void alert_names_free(struct alert_names *names);

#endif
