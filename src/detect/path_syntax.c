#include "detect/path_syntax.h"

#include "base/activity.h"
#include "base/text.h"

#define SHORTEST_LONE_FOLDER 8
#define LONGEST_NAME 255
#define NONE SIZE_MAX
#define STANDARD_HEADERS "include/c++"
/* A number just before a path can end in this many printable bytes. */
#define NUMBER_TAIL (sizeof(float) - 1)

static const char *const comparisons[] = { " < ", " > ", "<=", ">=", "==", "!=" };

struct line_search {
	struct span text;
	size_t offset; /* of the text in the caller's bytes */
	enum line_start start;
	path_fn *each;
	void *context;
};

static bool is_name_byte(unsigned c)
{
	return is_plain_name_byte(c) || is_one_of(c, " (),@~#%&'[]=");
}

/* Whether a name that seems to end at `at` goes on to a slash, as the folder "lib.c.d/" does. */
static bool goes_on_as_folder(struct span text, size_t at)
{
	size_t limit = min_size(text.len, at + LONGEST_NAME);

	if (at == limit || !is_one_of(text.data[at], ".)]"))
		return false;
	while (at < limit && (is_plain_name_byte(text.data[at]) || is_one_of(text.data[at], ")]")))
		at++;
	return at < limit && text.data[at] == '/';
}

/* Returns the end of the source file's name after the separator, or NONE. */
static size_t source_name_end(struct span text, size_t separator, bool any_suffix)
{
	for (size_t at = separator + 1;; at++) {
		unsigned c = at < text.len ? text.data[at] : 0;
		bool full_stop = c == '.' && (at + 1 == text.len || !is_alnum(text.data[at + 1]));
		/* After a POSIX name, a backslash is an escape of printf metadata. */
		bool folder = c == '/' || (c == '\\' && text.data[separator] == '\\');
		struct span name = span_cut(text, separator + 1, at - separator - 1);

		if (folder || (c == ' ' && !name.len) || name.len > LONGEST_NAME)
			return NONE;
		if ((!is_plain_name_byte(c) || full_stop) &&
		    (has_source_suffix(name) || (any_suffix && name.len)))
			return goes_on_as_folder(text, at) ? NONE : at;
		if (!is_name_byte(c))
			return NONE;
	}
}

/* Whether any name in these folders is a source file's. Standard headers have no suffix, and the
 * files that hiprtc compiles in comgr's temporary folder need none. */
static bool holds_only_sources(struct span folders)
{
	if (span_ends(folders, STANDARD_HEADERS))
		return true;
	if (!span_ends(folders, "input") && !span_ends(folders, "include"))
		return false;

	struct span near = span_from(folders, folders.len - min_size(folders.len, LONGEST_NAME));
	struct span parent = span_range(near, path_folders(near));
	return span_starts(span_from(parent, min_size(path_folders(parent).to + 1, parent.len)),
			   "comgr-");
}

/* Returns the end of the absolute path at `at`, or `at` itself if no path starts there. */
static size_t other_path_end(struct span text, size_t at, bool ends_line)
{
	size_t root = path_root(span_from(text, at)), i = at + root, end = i, letters = 0;
	size_t first_separator = NONE;
	struct span before = span_cut(text, 0, at);
	bool in_first_word = true, may_be_whole = !at && ends_line;

	if (text.data[at] == '.' ||
	    (root == 2 && span_ends(before, ":") && !span_ends(before, "file:")))
		return at; /* relative, or the URL of something that is no file */
	for (; i < text.len && is_plain_name_byte(text.data[i]); i++)
		letters += is_letter(text.data[i]) || text.data[i] >= 0x80;
	if (!letters || i - end < 2)
		return at;

	size_t first_name_end = i;
	/* A space is part of the path if another separator follows it. */
	for (; i < text.len; i++) {
		unsigned c = text.data[i];

		if (is_separator(c) ? is_one_of(text.data[i - 1], " ([=',") : !is_name_byte(c))
			break;
		if (span_starts(span_from(text, i), " xxxx"))
			break; /* the mask of another path */
		if (is_separator(c) && first_separator == NONE)
			first_separator = i;
		in_first_word = is_separator(c) || (in_first_word && !is_one_of(c, " ',)]"));
		if (in_first_word)
			end = i + 1;
	}
	if (first_separator != NONE && first_separator + 1 < end)
		return may_be_whole && i == text.len ? i : end;
	end = max_size(end, first_name_end);
	return may_be_whole && end == text.len && end - at >= SHORTEST_LONE_FOLDER ? end : at;
}

static struct range shifted(struct range r, size_t by)
{
	return (struct range){ .from = r.from + by, .to = r.to + by };
}

static bool offer(const struct line_search *s, struct path path)
{
	/* A URL keeps its slashes, and so stays one. */
	if (span_ends(span_cut(s->text, 0, path.secret.from), ":") &&
	    span_starts(span_range(s->text, path.secret), "//"))
		path.secret.from += 2;
	path.secret = outside_conversions(s->text, path.secret);
	if (is_masked(span_range(s->text, path.secret)))
		return true;
	path.whole = shifted(path.whole, s->offset);
	path.secret = shifted(path.secret, s->offset);
	return s->each(s->context, path);
}

/* Whether this may be a standard header whose folders are masked but for the root. Its name has no
 * suffix, so it would otherwise count as another path. */
static bool is_masked_header(struct span path)
{
	struct span folders = span_range(path, path_folders(path));

	return folders.len > strlen(STANDARD_HEADERS) && is_masked(folders);
}

static bool other_path_starts(const struct line_search *s, struct span text, size_t from, size_t at)
{
	struct span rest = span_from(text, at);

	if (!path_root(rest))
		return false;
	if (s->start == LINE_MAY_FOLLOW_NUMBERS && (at <= NUMBER_TAIL || usual_top_folder(rest)))
		return true;
	return root_starts(span_from(text, from), at - from);
}

static bool other_paths(const struct line_search *s, size_t from, size_t to)
{
	struct span text = span_cut(s->text, 0, to);

	for (size_t at = from; at < to; at++) {
		if (activity_interrupted())
			return false;
		if (!other_path_starts(s, text, from, at))
			continue;

		struct range whole = { .from = at,
				       .to = other_path_end(text, at, to == s->text.len) };
		if (whole.to - at < SHORTEST_PATH)
			continue;
		if (!is_masked_header(span_range(text, whole)) &&
		    !offer(s, (struct path){ .whole = whole, .secret = whole, .proven = true }))
			return false;
		at = whole.to - 1;
	}
	return true;
}

/* The condition of an assert can divide by a member: "i < n/size.h". */
static bool is_division(struct span text, struct range whole, size_t separator)
{
	struct span path = span_range(text, whole);
	size_t from = whole.from - min_size(whole.from, LONGEST_NAME);
	struct span near = span_cut(text, from, min_size(text.len, whole.to + LONGEST_NAME) - from);

	if (whole.from + next_separator(path, 0) != separator || source_suffix_length(path) != 2 ||
	    span_starts(span_from(text, whole.to), ":"))
		return false;
	for (size_t i = 0; i < COUNT_OF(comparisons); i++)
		if (span_has(near, comparisons[i]))
			return true;
	return false;
}

static bool is_source_path(struct span text, struct range whole, size_t separator,
			   size_t source_folder)
{
	struct span name = span_cut(text, separator + 1, whole.to - separator - 1);

	if (!has_source_suffix(name) && source_folder <= whole.from)
		return false;
	return path_root(span_range(text, whole)) ||
	       (!span_has(name, " ") && !is_division(text, whole, separator));
}

/* Nothing tells the words of a message from a first folder with spaces in its name. */
static bool has_certain_start(struct span path)
{
	return path_root(path) || !span_has(span_cut(path, 0, next_separator(path, 0)), " ");
}

bool paths_in_line(struct span bytes, struct range line, enum line_start start, path_fn *each,
		   void *context)
{
	struct span text = span_range(bytes, line);
	struct line_search s = {
		.text = text, .offset = line.from, .start = start, .each = each, .context = context
	};
	size_t offered = 0, searched = 0;
	size_t source_folder = 0; /* the end of the last folder that holds only sources */

	for (size_t at = 0; (at = next_separator(text, at)) < text.len;) {
		if (activity_interrupted())
			return false;
		if (holds_only_sources(span_cut(text, 0, at)))
			source_folder = at;

		size_t end = source_name_end(text, at, source_folder > searched);
		if (end == NONE) {
			at++;
			continue;
		}

		size_t from = searched + path_start(span_from(text, searched), at - searched);
		struct range whole = { .from = from, .to = end };
		if (is_source_path(text, whole, at, source_folder)) {
			struct path path = {
				.whole = whole,
				.secret = shifted(path_folders(span_range(text, whole)), from),
				.source = true,
				.proven = has_certain_start(span_range(text, whole)),
			};

			if (!other_paths(&s, offered, from) || !offer(&s, path))
				return false;
			offered = end;
		}
		searched = at = end;
	}
	return other_paths(&s, offered, text.len);
}

bool paths_in_text(struct span text, path_fn *each, void *context)
{
	for (struct range run = { 0 }; (run = next_candidate_run(text, run.to)).from < text.len;)
		if (!paths_in_line(text, run, LINE_STARTS_TEXT, each, context))
			return false;
	return true;
}
