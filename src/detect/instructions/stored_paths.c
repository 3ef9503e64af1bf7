#include "detect/instructions/stored_paths.h"

#include "detect/instructions/stored_text.h"
#include "detect/path_evidence.h"

#define LONGEST_STORED_PATH 256
#define LONGEST_SUFFIX 4
/* The evidence that a source file's path needs. Code so rarely stores text with a separator that
 * false alarms are as rare as under CONVINCING_BITS; docs/paths.md has the counts. */
#define BITS_AS_BYTES 24
#define BITS_OTHERWISE 32

struct store_search {
	bool only_bytes;
	literal_path_fn *each;
	void *context;
	size_t done; /* the end of the last place that was reported */
};

/* The source file's path whose suffix starts at `dot`; empty if there is none. Nothing need mark
 * its end, since a loop stores no NUL before the next string. */
static struct range source_path_at(struct span text, size_t dot)
{
	struct range path = { .from = dot, .to = min_size(text.len, dot + 1 + LONGEST_SUFFIX) };

	while (path.from && dot - path.from < LONGEST_STORED_PATH &&
	       (is_plain_name_byte(text.data[path.from - 1]) ||
		is_separator(text.data[path.from - 1])))
		path.from--;

	size_t folders = path_folders(span_cut(text, path.from, dot - path.from)).to;
	if (!folders || path.from + folders + 1 == dot)
		return (struct range){ 0 };
	for (; path.to > dot + 1; path.to--)
		if (source_suffix_length(span_range(text, path)) == path.to - dot)
			return path;
	return (struct range){ 0 };
}

static bool find_path(struct span text, long least_bits, struct path *path_ret)
{
	*path_ret = (struct path){ 0 };
	for (size_t at = next_separator(text, 0); at < text.len; at++) {
		if (text.data[at] != '.')
			continue;

		struct range whole = source_path_at(text, at);
		if (whole.to && path_evidence(text, whole) >= least_bits) {
			*path_ret = (struct path){ .whole = whole, .source = true };
			return true;
		}
	}
	return !paths_in_numbers(text, keep_first_path, path_ret) && path_ret->whole.to;
}

bool find_stored_path(struct span text, struct path *path_ret)
{
	return find_path(text, BITS_AS_BYTES, path_ret);
}

static bool search_stored(void *context, const struct stored_text *stored)
{
	struct store_search *s = context;
	struct path path;

	if (stored->where.to <= s->done || (s->only_bytes && !stored->as_bytes))
		return true;
	if (!find_path(stored->text, stored->as_bytes ? BITS_AS_BYTES : BITS_OTHERWISE, &path))
		return true;
	s->done = stored->where.to;
	return s->each(s->context,
		       &(struct literal_path){ .where = stored->where,
					       .text = span_range(stored->text, path.whole),
					       .source = path.source });
}

bool paths_in_stores(struct span code, struct span gpu, bool only_bytes, literal_path_fn *each,
		     void *context)
{
	struct store_search s = { .only_bytes = only_bytes, .each = each, .context = context };

	return each_stored_text(code, gpu, search_stored, &s);
}
