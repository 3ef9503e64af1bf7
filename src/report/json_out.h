/* Building JSON values. jansson passes a failed allocation up as NULL, through json_pack too, so
 * it is noticed once, when the value is written. */
#ifndef REPORT_JSON_OUT_H
#define REPORT_JSON_OUT_H

#include "report/report.h"

#include <jansson.h>

/* Escaped as for a terminal, so it is valid UTF-8 whatever it was. NULL gives null. */
json_t *json_text(const char *text);
json_t *json_count(uint64_t count);
json_t *json_texts(const struct strings *texts);
json_t *json_kinds(kind_set kinds);
/* Returns the array, or frees it and returns NULL. Takes over `value`. */
json_t *json_appended(json_t *array, json_t *value);
/* The same for an object. */
json_t *json_with(json_t *object, const char *key, json_t *value);
/* Writes `before` and then the value, which it takes over. */
void json_put(struct report *report, const char *before, json_t *value);
/* The same for an object's members alone, without its braces. */
void json_put_members(struct report *report, const char *before, json_t *object);

json_t *json_digests(const struct result *result);
json_t *json_reduction(const struct result *result);
json_t *json_policy(const struct stated_policy *policy);
/* `number` counts from 1. */
json_t *json_pattern(const struct stated_patterns *set, size_t number);

#endif
