#include "detect/path_syntax.h"

#include "base/activity.h"
#include "base/text.h"

#define SHORTEST_LONE_FOLDER 8
#define LONGEST_NAME 255
#define LONGEST_ESCAPE 16
#define NONE SIZE_MAX
#define STANDARD_HEADERS "include/c++"
#define ESCAPE 0x1b
/* What can be left of a number that is printable only in part. */
#define NUMBER_TAIL (sizeof(float) - 1)

/* In a message, a relative path starts after one of these. */
static const char *const lead_ins[] = {
	" at ",   " in ",    " from ",  " of ",    " see ",   "file ", "File ", "error ", "Error ",
	"ERROR ", "failed ", "Failed ", "FAILED ", "assert ", "! ",    ". ",    " - ",
};

/* Printf metadata spells a line break and a colon as these. */
static const char *const root_lead_ins[] = { "\\n", "\\72", " -I", " -L", "file://", "file:///" };

static const char *const comparisons[] = { " < ", " > ", "<=", ">=", "==", "!=" };

struct line_search {
	struct span text;
	size_t offset; /* of the text in the caller's bytes */
	enum line_start start;
	path_fn *each;
	void *context;
};

static bool is_run_byte(unsigned c)
{
	return (c >= 0x20 && c != 0x7f) || c == '\t' || c == '\n' || c == '\r' || c == ESCAPE;
}

static bool is_hard_stop(unsigned c)
{
	return c < 0x20 || is_one_of(c, "\"<>|*?`");
}

static bool is_name_byte(unsigned c)
{
	return is_plain_name_byte(c) || is_one_of(c, " (),@~#%&'[]=");
}

bool is_utf8(struct span text)
{
	for (size_t len; text.len; text = span_from(text, len)) {
		len = utf8_length(text);
		if (!len)
			return false;
	}
	return true;
}

struct range text_run(struct span bytes, size_t at)
{
	struct range run = { .from = at, .to = at };

	while (run.from && is_run_byte(bytes.data[run.from - 1]))
		run.from--;
	while (run.to < bytes.len && is_run_byte(bytes.data[run.to]))
		run.to++;
	return run;
}

struct range next_candidate_run(struct span bytes, size_t from)
{
	/* The shortest thing that a separator can lead to is a name like "k.h". */
	for (size_t at = from; (at = next_separator(bytes, at)) + 3 < bytes.len; at++) {
		const uint8_t *name = bytes.data + at + 1;

		if (name[0] <= 0x20 || name[1] < 0x20 || name[2] < 0x20)
			continue;

		struct range run = text_run(bytes, at);
		if (run.to - run.from >= SHORTEST_PATH)
			return run;
	}
	return (struct range){ .from = bytes.len, .to = bytes.len };
}

/* Whether the text ends with a terminal's code for a colour. */
static bool ends_with_escape(struct span text)
{
	if (!span_ends(text, "m"))
		return false;

	size_t at = text.len - 1;
	while (at && text.len - at < LONGEST_ESCAPE && is_one_of(text.data[at - 1], "0123456789;"))
		at--;
	return span_ends(span_cut(text, 0, at), "\x1b[");
}

static bool root_may_follow(struct span before)
{
	if (!before.len || ends_with_escape(before))
		return true;
	for (size_t i = 0; i < COUNT_OF(root_lead_ins); i++)
		if (span_ends(before, root_lead_ins[i]))
			return true;

	const uint8_t *end = before.data + before.len;
	if (end[-1] == ':') /* but not after a drive's letter */
		return before.len < 2 || !is_letter(end[-2]) ||
		       (before.len > 2 && is_alnum(end[-3]));
	return is_hard_stop(end[-1]) || is_one_of(end[-1], " ([{=',;");
}

bool root_starts(struct span text, size_t at)
{
	size_t root = path_root(span_from(text, at));

	return root && at + root < text.len && text.data[at + root] != ' ' &&
	       root_may_follow(span_cut(text, 0, at));
}

/* Whether a name that could end at `at` goes on, and is a folder's. */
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

/* Standard headers have no suffix. Nor need what hiprtc compiles, in comgr's temporary folder. */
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

static bool follows_lead_in(struct span before)
{
	for (size_t i = 0; i < COUNT_OF(lead_ins); i++)
		if (span_ends(before, lead_ins[i]) ||
		    (lead_ins[i][0] == ' ' && span_is(before, lead_ins[i] + 1)))
			return true;
	return false;
}

/* `folders` may start with words that are none. Returns where they seem to end. */
static size_t relative_start(struct span folders)
{
	size_t at = folders.len, open = 0;

	for (; at; at--) {
		struct span before = span_cut(folders, 0, at);
		unsigned c = folders.data[at - 1];

		if (is_one_of(c, ":=,;") || (is_one_of(c, "([") && !open--) ||
		    (c == ' ' && follows_lead_in(before)))
			break;
		open += is_one_of(c, ")]");
	}
	while (at < folders.len && is_one_of(folders.data[at], " '"))
		at++;
	return at;
}

/* A mask has lost its root, and stands where one did. */
static bool is_masked_root(struct span text, size_t at, size_t separator)
{
	return text.data[at] == MASK && separator - at >= 2 &&
	       root_may_follow(span_cut(text, 0, at)) &&
	       is_masked(span_cut(text, at, separator - at));
}

/* Walks back from the last separator of a path to its start. */
static size_t path_start(struct span text, size_t separator)
{
	size_t at = separator, rooted = NONE;

	for (;; at--) {
		struct span before = span_cut(text, 0, at);

		if (is_masked_root(text, at, separator))
			return at;
		if (root_starts(text, at)) {
			if (span_ends(before, " ") || span_ends(before, "file://"))
				return at;
			rooted = at;
		}
		if (!at || is_hard_stop(text.data[at - 1]) || ends_with_escape(before))
			break;
	}
	return rooted != NONE ? rooted : at + relative_start(span_cut(text, at, separator - at));
}

/* Returns the end of the absolute path at `at`, which is `at` itself if it is none. */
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

/* A mask that has kept its root hides what told a standard header from any other file. */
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
