#include "names/map_json.h"

#include "base/activity.h"
#include "base/word.h"
#include "names/result_numbers.h"

#include <inttypes.h>
#include <jansson.h>

#define FORMAT_VERSION 1

static struct span string_of(const json_t *value)
{
	return span_of(json_is_string(value) ? json_string_value(value) : "");
}

static bool damaged(const char *key, struct error *err)
{
	return fail(err, ST_CORRUPT, "the map's \"%s\" is missing or damaged", key);
}

/* A name is a word, in which %XX stands for a byte that is no UTF-8. */
static bool decode_name(struct span text, const char *key, struct buf *name_ret, struct error *err)
{
	size_t len = 0;

	if (!buf_reset(name_ret, text.len, err))
		return false;
	for (size_t at = 0; at < text.len; at++) {
		uint8_t byte = text.data[at];

		if (byte == '%' && span_holds(text, at + 1, 2) &&
		    hex_decode(span_cut(text, at + 1, 2), &byte))
			at += 2;
		if (!is_word_byte(byte))
			return damaged(key, err);
		name_ret->data[len++] = byte;
	}
	name_ret->len = len;
	return len ? activity_continue(err) : damaged(key, err);
}

static bool parse_aliases(json_t *aliases, struct map *map, struct error *err)
{
	struct buf alias = { 0 }, identifier = { 0 };
	bool ok = json_is_object(aliases) ? true : damaged("aliases", err);

	for (void *at = json_object_iter(aliases); ok && at;
	     at = json_object_iter_next(aliases, at))
		ok = decode_name(span_of(json_object_iter_key(at)), "aliases", &alias, err) &&
		     decode_name(string_of(json_object_iter_value(at)), "aliases", &identifier,
				 err) &&
		     map_add_alias(map, buf_span(&identifier), buf_span(&alias), err);
	buf_free(&alias);
	buf_free(&identifier);
	return ok;
}

static bool parse_kernels(const json_t *kernels, struct map *map, struct error *err)
{
	struct buf name = { 0 };
	bool ok = json_is_array(kernels) ? true : damaged("kernels", err);

	for (size_t i = 0; ok && i < json_array_size(kernels); i++)
		ok = decode_name(string_of(json_array_get(kernels, i)), "kernels", &name, err) &&
		     table_insert(&map->kernels, buf_span(&name), err);
	buf_free(&name);
	return ok;
}

static bool is_hash(const char *text)
{
	return text && strlen(text) == MAP_HASH_DIGITS &&
	       strspn(text, "0123456789abcdef") == MAP_HASH_DIGITS;
}

static bool parse_files(const json_t *files, struct map *map, struct error *err)
{
	if (!json_is_array(files))
		return damaged("files", err);
	for (size_t i = 0; i < json_array_size(files); i++) {
		const json_t *pair = json_array_get(files, i);
		const char *new_hash = json_string_value(json_object_get(pair, "new"));
		const char *old_hash = json_string_value(json_object_get(pair, "old"));

		if (!is_hash(new_hash) || !is_hash(old_hash))
			return damaged("files", err);
		if (!map_add_file(map, new_hash, old_hash, err))
			return false;
	}
	return true;
}

/* A map that has none lacks the key. */
static bool parse_results(const json_t *results, struct map *map, struct error *err)
{
	if (results && !json_is_array(results))
		return damaged("results", err);
	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *entry = json_array_get(results, i);
		const json_t *serial = json_object_get(entry, "serial"),
			     *events = json_object_get(entry, "events");
		struct result_numbers result = { .serial = (uint64_t)json_integer_value(serial),
						 .name = string_of(json_object_get(entry, "name")),
						 .events = string_of(events) };

		if (!json_is_integer(serial) || !json_is_string(events))
			return damaged("results", err);
		if (!map_add_result(map, result, err))
			return false;
	}
	return true;
}

static bool parse_root(const json_t *root, struct map *map, struct error *err)
{
	const json_t *version = json_object_get(root, "version");
	struct span key = string_of(json_object_get(root, "key"));

	if (!span_is(string_of(json_object_get(root, "format")), MAP_FORMAT_NAME))
		return fail(err, ST_CORRUPT, "it is not a map that hrrscrub wrote");
	if (!json_is_number(version))
		return damaged("version", err);
	if (json_number_value(version) != FORMAT_VERSION)
		return fail(err, ST_REFUSED, "the map has version %g, and this hrrscrub reads %d",
			    json_number_value(version), FORMAT_VERSION);
	if (key.len != 2 * MAP_KEY_SIZE || !hex_decode(key, map->key))
		return damaged("key", err);
	return parse_aliases(json_object_get(root, "aliases"), map, err) &&
	       parse_kernels(json_object_get(root, "kernels"), map, err) &&
	       parse_files(json_object_get(root, "files"), map, err) &&
	       parse_results(json_object_get(root, "results"), map, err);
}

bool map_parse(struct span text, struct map *map_ret, struct error *err)
{
	json_error_t problem;
	json_t *root = json_loadb(text.len ? (const char *)text.data : "", text.len,
				  JSON_REJECT_DUPLICATES, &problem);

	if (!root && (!problem.text[0] || json_error_code(&problem) == json_error_out_of_memory))
		return fail_memory(err);
	if (!root)
		return fail(err, ST_CORRUPT, "the map is not valid JSON at line %d, column %d",
			    problem.line, problem.column);

	bool ok = parse_root(root, map_ret, err);
	json_decref(root);
	return ok;
}

/* Names and hashes hold no byte that JSON would escape, so writing needs no library. */
struct map_writer {
	struct buf *text;
	struct error *err;
};

static bool put(struct map_writer *w, const char *text)
{
	return buf_append(w->text, span_of(text), w->err);
}

static bool put_string(struct map_writer *w, struct span name)
{
	bool ok = put(w, "\"");

	while (ok && name.len) {
		char escape[] = "%XX";
		size_t valid = 0;

		for (size_t len; valid < name.len && (len = utf8_length(span_from(name, valid)));)
			valid += len;
		if (valid) {
			ok = buf_append(w->text, span_cut(name, 0, valid), w->err);
		} else {
			hex_encode(span_cut(name, 0, 1), escape + 1);
			ok = put(w, escape);
		}
		name = span_from(name, max_size(valid, 1));
	}
	return ok && put(w, "\"");
}

static bool start_item(struct map_writer *w, size_t index)
{
	return put(w, index ? ",\n    " : "\n    ");
}

static bool put_file(struct map_writer *w, struct span pair)
{
	return put(w, "{\"new\": ") && put_string(w, span_cut(pair, 0, MAP_HASH_DIGITS)) &&
	       put(w, ", \"old\": ") && put_string(w, span_from(pair, MAP_HASH_DIGITS)) &&
	       put(w, "}");
}

static bool put_result(struct map_writer *w, struct result_numbers result)
{
	struct label start;

	snprintf(start.text, sizeof start.text, "{\"serial\": %" PRId64, (int64_t)result.serial);
	return put(w, start.text) && put(w, ", \"name\": ") && put_string(w, result.name) &&
	       put(w, ", \"events\": ") && put_string(w, result.events) && put(w, "}");
}

#define DIGITS_OF(number) #number
#define HEAD(version) \
	"{\n  \"format\": \"" MAP_FORMAT_NAME \
	"\",\n  \"version\": " DIGITS_OF(version) ",\n  " \
						  "\"key\": "

bool map_format(const struct map *map, struct buf *text_ret, struct error *err)
{
	struct map_writer w = { .text = text_ret, .err = err };
	char digits[2 * MAP_KEY_SIZE + 1];

	hex_encode(SPAN_OF_OBJECT(map->key), digits);

	bool ok = put(&w, HEAD(FORMAT_VERSION)) && put_string(&w, span_of(digits)) &&
		  put(&w, ",\n  \"aliases\": {");
	for (size_t i = 0; ok && i < map->aliases.keys.len; i++)
		ok = start_item(&w, i) && put_string(&w, map->aliases.keys.at[i]) &&
		     put(&w, ": ") && put_string(&w, map->identifiers.keys.at[i]);
	ok = ok && put(&w, "\n  },\n  \"kernels\": [");
	for (size_t i = 0; ok && i < map->kernels.keys.len; i++)
		ok = start_item(&w, i) && put_string(&w, map->kernels.keys.at[i]);
	ok = ok && put(&w, "\n  ],\n  \"files\": [");
	for (size_t i = 0; ok && i < map->files.keys.len; i++)
		ok = start_item(&w, i) && put_file(&w, map->files.keys.at[i]);
	ok = ok && (!map->results.keys.len || put(&w, "\n  ],\n  \"results\": ["));
	for (size_t i = 0; ok && i < map->results.keys.len; i++)
		ok = start_item(&w, i) && put_result(&w, map_result(map, i));
	return ok && put(&w, "\n  ]\n}\n");
}
