#include "policy/policy_text.h"

#include "base/text.h"
#include "store/io.h"

#include <jansson.h>

bool policy_text_load(const char *path, struct policy_text *text, struct error *err)
{
	return io_load(path, POLICY_SIZE_MOST, &text->written, err) &&
	       text_normalize(&text->written, err);
}

/* 0 if `rest` starts with no comment, or with one that never ends. */
static size_t comment_length(struct span rest)
{
	if (span_starts(rest, "//") || span_starts(rest, "#"))
		return span_find_byte(rest, '\n');
	if (!span_starts(rest, "/*"))
		return 0;

	size_t end = 2 + span_find(span_from(rest, 2), span_of("*/"));
	return end < rest.len ? end + 2 : 0;
}

static size_t string_length(struct span rest)
{
	size_t len = 1;

	while (len < rest.len && rest.data[len] != '"')
		len += rest.data[len] == '\\' ? 2 : 1;
	return min_size(len + 1, rest.len);
}

/* Line breaks stay, so that an error names the right line. */
static void blank(struct mut_span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (text.data[i] != '\n')
			text.data[i] = ' ';
}

static void blank_extras(struct mut_span text)
{
	uint8_t *comma = NULL, last = '[';

	for (size_t at = 0, len; at < text.len; at += len) {
		struct span rest = span_from(mut_view(text), at);
		size_t comment = comment_length(rest);
		uint8_t c = rest.data[0];

		len = c == '"' ? string_length(rest) : max_size(comment, 1);
		blank(mut_cut(text, at, comment));
		if (comment || is_one_of(c, " \t\r\n"))
			continue;
		/* A '/' that starts no whole comment is an error, which jansson will report. Stop
		 * here: searching for the end of each further comment would take quadratic time. */
		if (c == '/')
			return;
		if (comma && is_one_of(c, "]}"))
			*comma = ' ';
		comma = c == ',' && !is_one_of(last, "[{,") ? text.data + at : NULL;
		last = c;
	}
}

bool policy_text_validate(const char *path, struct policy_text *text, struct error *err)
{
	struct buf *json = &text->json;
	json_error_t problem;

	if (!buf_append(json, buf_span(&text->written), err))
		return false;
	blank_extras(buf_mut(json));

	json_t *root = json_loadb(json->len ? (const char *)json->data : "", json->len,
				  JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
	if (root) {
		json_decref(root);
		return true;
	}

	/* jansson goes on to quote the text, which may be a secret pattern. */
	int len = (int)span_find(span_of(problem.text), span_of(" near "));
	if (!len)
		return fail_memory(err);
	return fail(err, ST_REFUSED, "%s:%d:%d: %.*s%s", path, problem.line, problem.column, len,
		    problem.text,
		    strstr(problem.text, "invalid escape") ? "; in JSON, \\w is written \\\\w"
							   : "");
}

void policy_text_free(struct policy_text *text)
{
	buf_free(&text->written);
	buf_free(&text->json);
}
