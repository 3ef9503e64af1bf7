#include "report/json_out.h"

#include "base/text.h"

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

json_t *json_with(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) == 0)
		return object;
	json_decref(object);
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

json_t *json_texts(const struct strings *texts)
{
	json_t *list = json_array();

	vec_each(text, texts)
		list = json_appended(list, json_text(*text));
	return list;
}

json_t *json_kinds(kind_set kinds)
{
	json_t *list = json_array();

	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (kinds & KIND_BIT(kind))
			list = json_appended(list, json_string(kind_table[kind].name));
	return list;
}
