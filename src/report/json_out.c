#include "report/json_out.h"

#include "report/words.h"

json_t *json_text(const char *text)
{
	return text ? json_string(escaped(text).text) : json_null();
}

json_t *json_count(uint64_t count)
{
	return json_integer((json_int_t)min_size(count, INT64_MAX));
}

json_t *json_appended(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value) == 0)
		return array;
	json_decref(array);
	return NULL;
}

static void put(struct report *report, const char *before, json_t *value, size_t flags)
{
	fputs(before, report->out);
	report->broken |= !value || json_dumpf(value, report->out, flags | JSON_ENCODE_ANY) != 0;
	json_decref(value);
}

void json_put(struct report *report, const char *before, json_t *value)
{
	put(report, before, value, 0);
}

void json_put_members(struct report *report, const char *before, json_t *object)
{
	put(report, before, object, JSON_EMBED);
}

json_t *json_warnings(const struct report *report)
{
	json_t *warnings = json_array();

	vec_each(acceptance, &report->policy->acceptances)
		if (!acceptance->used)
			warnings = json_appended(warnings,
						 json_text(acceptance_warning(acceptance).text));
	return warnings;
}
