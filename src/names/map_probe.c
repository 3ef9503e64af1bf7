#include "names/map_probe.h"

#include "base/text.h"
#include "names/map_file.h"
#include "names/map_json.h"
#include "store/reader.h"

#define HEAD_SIZE 256

/* A tool that sorts the keys puts "aliases" first. Dropping the NULs lets it read UTF-16. */
bool map_may_start(struct span head)
{
	uint8_t narrow[HEAD_SIZE];
	struct span text = { .data = narrow };

	for (size_t i = 0; i < min_size(head.len, HEAD_SIZE); i++)
		if (head.data[i] > ' ' && head.data[i] < 0x80)
			narrow[text.len++] = head.data[i];
	return span_starts(text, "{\"") &&
	       (span_has(text, MAP_FORMAT_NAME) || span_has(text, "\"aliases\":{"));
}

/* It need not parse: a map that is damaged or cut short still holds names. */
static bool text_is_map(struct buf *text, bool *is_ret, struct error *err)
{
	size_t kept = 0;

	if (!text_normalize(text, err))
		return false;
	for (size_t i = 0; i < text->len; i++)
		if (text->data[i] > ' ')
			text->data[kept++] = text->data[i];
	text->len = kept;
	*is_ret = span_has(buf_span(text), "\"format\":\"" MAP_FORMAT_NAME "\"");
	return true;
}

bool path_is_map(const char *path, bool *is_ret, struct error *err)
{
	uint8_t bytes[HEAD_SIZE];
	struct buf text = { 0 };
	struct span head;

	*is_ret = false;
	if (!io_peek(path, MUT_OF_ARRAY(bytes), &head))
		return errno == EACCES || fail_errno(err, "%s: cannot be read", path);

	bool ok = !map_may_start(head) ||
		  (io_load(path, MAP_BYTES_MOST, &text, err) && text_is_map(&text, is_ret, err));
	buf_free(&text);
	return ok;
}

bool entry_is_map(const struct tree *tree, const struct entry *entry, bool *is_ret,
		  struct error *err)
{
	struct buf text = { 0 };

	*is_ret = false;

	bool ok = tree_load(tree, entry, HEAD_SIZE, &text, err) &&
		  (!map_may_start(buf_span(&text)) ||
		   (tree_load(tree, entry, MAP_BYTES_MOST, &text, err) &&
		    text_is_map(&text, is_ret, err)));
	buf_free(&text);
	return ok;
}
