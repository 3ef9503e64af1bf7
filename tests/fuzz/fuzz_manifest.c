/* The JSON scanner and the manifest reader, with jansson as the second opinion. */
#include "capture/manifest.h"
#include "properties.h"

#include <jansson.h>

static bool names_hardware(json_t *value)
{
	const char *key;
	json_t *inner;
	size_t i;

	json_array_foreach(value, i, inner) if (names_hardware(inner)) return true;
	json_object_foreach(value, key, inner)
	{
		bool is_id = !strcmp(key, "pci") || !strcmp(key, "uuid") || !strcmp(key, "luid");

		if (is_id ? json_string_length(inner) > strlen("null") : names_hardware(inner))
			return true;
	}
	return false;
}

static void require_quoting_returns(struct span text)
{
	struct json_scan scan;
	struct buf quoted = { 0 };
	struct error err;

	require(json_quote(&quoted, text, &err));
	json_scan_start(&scan, buf_span(&quoted));
	require(json_scan_next(&scan, &err) && scan.token == JSON_TEXT && !scan.cut);
	require(span_equal(buf_span(&scan.text), text));
	json_scan_free(&scan);
	buf_free(&quoted);
}

/* Writes the manifest with "" for each identifier, and returns how many named hardware. */
static size_t blank_identifiers(const struct manifest *manifest, struct buf *blanked_ret)
{
	struct span source = buf_span(&manifest->source);
	size_t count = 0, copied = 0, end = 0;
	struct error err;

	vec_each(token, &manifest->tokens) {
		require(end <= token->where.from && token->where.from < token->where.to);
		require((end = token->where.to) <= source.len);
		require_quoting_returns(token->text);
		if (!token_names_hardware(token))
			continue;
		require(buf_append(blanked_ret,
				   span_cut(source, copied, token->where.from - copied), &err));
		require(buf_append(blanked_ret, span_of("\"\""), &err));
		copied = end;
		count++;
	}
	require(buf_append(blanked_ret, span_from(source, copied), &err));
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct manifest first = { .source = exact_copy(data, size) }, second = { 0 };
	struct needles needles = { 0 };
	struct error err;

	require(manifest_parse(&first, &err) && manifest_identifiers(&first, &needles, &err));

	size_t identifiers = blank_identifiers(&first, &second.source);
	json_t *parsed = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
	/* jansson skips a NUL after a number or a word, which is no JSON. */
	if (parsed && !memchr(data, 0, size)) {
		require(!first.problem || strstr(first.problem, "nested too deeply"));
		require(first.problem || identifiers || !names_hardware(parsed));
	}
	if (!first.problem) {
		require(manifest_parse(&second, &err) && !second.problem);
		require(second.tokens.len == first.tokens.len);
		vec_each(token, &second.tokens)
			require(!token_names_hardware(token));
	}
	json_decref(parsed);
	needles_free(&needles);
	manifest_free(&first);
	manifest_free(&second);
	return 0;
}
