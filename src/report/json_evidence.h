/* What ties a report to its file and its policy, as both JSON and SARIF state it. */
#ifndef REPORT_JSON_EVIDENCE_H
#define REPORT_JSON_EVIDENCE_H

#include "report/json_out.h"

json_t *json_digests(const struct result *result);
json_t *json_policy(const struct stated_policy *policy);
/* By its number, from 1. */
json_t *json_pattern(const struct stated_patterns *set, size_t number);

#endif
