/* An entry is a key of the map's table: the serial's 8 bytes, the name, a NUL and the events. */
#include "names/result_numbers.h"

#include "base/number_list.h"
#include "base/text.h"

static bool is_of_name(unsigned c)
{
	return is_alnum(c) || is_one_of(c, "._-");
}

bool result_name_make(const char *output, struct buf *name_ret, struct error *err)
{
	struct span name = span_of(output);

	while (name.len > 1 && span_ends(name, "/"))
		name.len--;
	for (size_t slash; (slash = span_find_byte(name, '/')) + 1 < name.len;)
		name = span_from(name, slash + 1);
	name_ret->len = 0;
	if (!buf_append(name_ret, name, err))
		return false;
	for (size_t i = 0; i < name.len; i++)
		if (!is_of_name(name.data[i]))
			name_ret->data[i] = '_';
	return true;
}

static bool check_form(struct result_numbers result, struct error *err)
{
	struct ranges events = { 0 };
	bool is_sound = true;

	if (result.events.len && !number_list_parse(result.events, &events, err)) {
		is_sound = false;
		if (err->status != ST_REFUSED) {
			free(events.at);
			return false;
		}
	}
	for (size_t i = 1; i < events.len; i++)
		is_sound &= events.at[i - 1].to <= events.at[i].from;
	for (size_t i = 0; i < result.name.len; i++)
		is_sound &= is_of_name(result.name.data[i]);
	free(events.at);
	return is_sound || fail(err, ST_CORRUPT, "the map's \"results\" is damaged");
}

bool map_add_result(struct map *map, struct result_numbers result, struct error *err)
{
	struct buf key = { 0 };
	bool ok = check_form(result, err) && buf_append(&key, SPAN_OF_OBJECT(result.serial), err) &&
		  buf_append(&key, result.name, err) && buf_append(&key, SPAN_OF_OBJECT(""), err) &&
		  buf_append(&key, result.events, err) &&
		  table_insert(&map->results, buf_span(&key), err);

	buf_free(&key);
	return ok;
}

struct result_numbers map_result(const struct map *map, size_t number)
{
	struct result_numbers result;
	struct span key = map->results.keys.at[number], rest = span_from(key, sizeof result.serial);

	memcpy(&result.serial, key.data, sizeof result.serial);
	result.name = span_string(rest);
	result.events = span_from(rest, result.name.len + 1);
	return result;
}
