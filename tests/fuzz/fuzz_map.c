/* A map, then a NUL and a text to translate with it. */
#include "names/map_json.h"
#include "properties.h"
#include "translate/translate.h"

/* What is read is written so that it reads the same again. */
static void require_round_trip(const struct map *map)
{
	struct buf first = { 0 }, second = { 0 };
	struct map again = { 0 };
	struct error err;

	require(map_format(map, &first, &err));
	require(map_parse(buf_span(&first), &again, &err));
	require(map_format(&again, &second, &err));
	require(span_equal(buf_span(&first), buf_span(&second)));
	for (size_t i = 0; i < map->aliases.keys.len; i++) {
		struct span identifier = map->identifiers.keys.at[i];

		require(span_equal(map_alias_of(&again, identifier), map->aliases.keys.at[i]));
	}
	buf_free(&first);
	buf_free(&second);
	map_free(&again);
}

static void translate(const struct map *map, bool outgoing, struct span text)
{
	struct translator translator;
	struct buf out = { 0 };
	struct error err;

	require(translator_open(map, outgoing, &test_policy(POLICY_DEFAULT)->rules, &translator,
				&err));
	for (struct span rest = text, line; rest.len; rest = span_from(rest, line.len)) {
		line = span_cut(rest, 0, min_size(span_find_byte(rest, '\n') + 1, rest.len));
		require(translate_line(&translator, line, &out, &err));
	}
	if (!map->aliases.keys.len && !map->files.keys.len && !map->kernels.keys.len)
		require(outgoing ? out.len == text.len : span_equal(buf_span(&out), text));
	translator_free(&translator);
	buf_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf input = exact_copy(data, size);
	struct span json = span_string(buf_span(&input));
	struct span text = span_from(buf_span(&input), min_size(json.len + 1, size));
	struct map map = { 0 };
	struct error err;

	if (map_parse(json, &map, &err)) {
		require_round_trip(&map);
		translate(&map, false, text);
		translate(&map, true, text);
	}
	map_free(&map);
	buf_free(&input);
	return 0;
}
