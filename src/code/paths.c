#include "code/paths.h"

#include "base/text.h"

#include <strings.h>

/* Text this long does not arise by chance, so it needs no NUL at both ends to count as a string. */
#define LONG_TEXT 16
#define SHORTEST_LONE_FOLDER 8
#define LONGEST_NAME 255
#define NONE SIZE_MAX
#define STANDARD_HEADERS "include/c++"

static const char *const source_suffixes[] = {
	"c",   "c++", "cc",  "cl",   "cpp", "cppm", "cu",  "cuh", "cxx", "def", "f",   "f03",
	"f08", "f90", "f95", "h",    "h++", "hh",   "hip", "hpp", "hxx", "inc", "inl", "ipp",
	"ixx", "jl",  "ll",  "mlir", "py",  "rs",   "s",   "tcc", "tpp", "txx",
};

/* In a message, a relative path starts after one of these. */
static const char *const lead_ins[] = { " at ", " in ", " from ", " see ", "file " };

static const char *const usual_top_folders[] = {
	"/Users/",   "/build/", "/data/", "/home/", "/mnt/", "/opt/",  "/root/",
	"/scratch/", "/srv/",   "/tmp/",  "/usr/",  "/var/", "/work/", "/workspace/",
};

static bool is_run_byte(unsigned c)
{
	return (c >= 0x20 && c != 0x7f) || c == '\t' || c == '\n' || c == '\r';
}

static bool is_hard_stop(unsigned c)
{
	return c < 0x20 || is_one_of(c, "\"<>|*?`");
}

static bool is_plain_name_byte(unsigned c)
{
	return is_alnum(c) || c >= 0x80 || is_one_of(c, "._-+");
}

static bool is_name_byte(unsigned c)
{
	return is_plain_name_byte(c) || is_one_of(c, " (),@~#%&'[]=");
}

static bool is_utf8(struct span text)
{
	for (size_t len; text.len; text = span_from(text, len))
		if (!(len = utf8_length(text)))
			return false;
	return true;
}

static size_t next_separator(struct span bytes, size_t at)
{
	typedef uint8_t block __attribute__((vector_size(16)));

	for (; bytes.len - at >= 2 * sizeof(block); at += 2 * sizeof(block)) {
		block a, b;
		uint64_t any[2];

		memcpy(&a, bytes.data + at, sizeof a);
		memcpy(&b, bytes.data + at + sizeof a, sizeof b);
		a = (block)((a == '/') | (a == '\\') | (b == '/') | (b == '\\'));
		memcpy(any, &a, sizeof any);
		if (any[0] | any[1])
			break;
	}
	while (at < bytes.len && !is_separator(bytes.data[at]))
		at++;
	return at;
}

size_t paths_candidate(struct span bytes, size_t from)
{
	/* The shortest thing that a separator can lead to is a name like "k.h". */
	for (size_t at = from; (at = next_separator(bytes, at)) + 3 < bytes.len; at++)
		if (bytes.data[at + 1] > 0x20 && bytes.data[at + 2] >= 0x20 &&
		    bytes.data[at + 3] >= 0x20)
			return at;
	return bytes.len;
}

struct range text_run(struct span bytes, size_t at)
{
	struct range run = { at, at };

	while (run.from && is_run_byte(bytes.data[run.from - 1]))
		run.from--;
	while (run.to < bytes.len && is_run_byte(bytes.data[run.to]))
		run.to++;
	return run;
}

static bool starts_string(struct span bytes, size_t at)
{
	return at == 0 || bytes.data[at - 1] == 0;
}

static bool ends_string(struct span bytes, size_t at)
{
	return at == bytes.len || bytes.data[at] == 0;
}

static bool is_whole_string(struct span bytes, struct range run)
{
	return starts_string(bytes, run.from) && ends_string(bytes, run.to) &&
	       is_utf8(span_range(bytes, run));
}

bool is_inside_string(struct span bytes, struct range r)
{
	/* Looking no further than this keeps many hits in one long string cheap. */
	size_t from = r.from - min_size(r.from, LONG_TEXT);
	struct span near = span_cut(bytes, from, min_size(bytes.len, r.to + LONG_TEXT) - from);
	struct range run = text_run(near, r.from - from);
	size_t ascii = 0;

	if (run.to < r.to - from || !is_utf8(span_range(bytes, r)))
		return false;
	for (size_t i = run.from; i < run.to; i++)
		ascii += near.data[i] < 0x80;
	if (run.to - run.from >= LONG_TEXT && (r.to - r.from >= LONG_TEXT || ascii >= LONG_TEXT))
		return true;
	while (run.from < run.to && run.from == 0 && from && !utf8_length(span_range(near, run)))
		near = span_from(near, 1), run.to--; /* the window began inside a character */
	return run.to - run.from >= 4 && is_whole_string(near, run);
}

size_t path_root(struct span path)
{
	size_t len = 0;

	if (path.len > 2 && is_letter(path.data[0]) && path.data[1] == ':' &&
	    is_separator(path.data[2]))
		return 3;
	if (span_starts(path, "~/"))
		return 2;
	while (len < path.len && len < 2 && path.data[len] == '.')
		len++;
	if (len == path.len || !is_separator(path.data[len]))
		return 0;
	return len == 0 && path.len > 1 && is_separator(path.data[1]) ? 2 : len + 1;
}

struct range path_folders(struct span name)
{
	size_t root = path_root(name), end = name.len;

	while (end > root && !is_separator(name.data[end - 1]))
		end--;
	return (struct range){ root, end > root ? end - 1 : root };
}

static bool is_source_suffix(struct span suffix)
{
	for (size_t i = 0; i < COUNT_OF(source_suffixes); i++)
		if (strlen(source_suffixes[i]) == suffix.len &&
		    strncasecmp(source_suffixes[i], (const char *)suffix.data, suffix.len) == 0)
			return true;
	return false;
}

bool has_source_suffix(struct span name)
{
	for (size_t len = 1; len <= 4 && len + 1 < name.len; len++)
		if (name.data[name.len - len - 1] == '.')
			return is_source_suffix(span_from(name, name.len - len));
	return false;
}

/* `text` ends with the run. Returns the end of the source file name after the separator. */
static size_t source_name_end(struct span text, size_t separator, bool any_suffix)
{
	for (size_t at = separator + 1;; at++) {
		unsigned c = at < text.len ? text.data[at] : 0;
		bool full_stop = c == '.' && (at + 1 == text.len || !is_alnum(text.data[at + 1]));
		/* After a POSIX name a backslash is an escape: printf metadata spells ':' as \72.
		 */
		bool folder = c == '/' || (c == '\\' && text.data[separator] == '\\');
		struct span name = span_cut(text, separator + 1, at - separator - 1);

		if (folder || (c == ' ' && !name.len) || name.len > LONGEST_NAME)
			return NONE;
		if ((!is_plain_name_byte(c) || full_stop) &&
		    (has_source_suffix(name) || (any_suffix && name.len)))
			return at;
		if (!is_name_byte(c))
			return NONE;
	}
}

/* Whether a rooted path can start at `at`, going by what comes before it. */
static bool root_starts(struct span text, size_t floor, size_t at)
{
	size_t root = path_root(span_from(text, at));
	struct span before = span_cut(text, floor, at - floor);

	if (!root || at + root == text.len || text.data[at + root] == ' ')
		return false;
	if (!before.len || span_ends(before, "\\n") || span_ends(before, "\\72") ||
	    span_ends(before, " -I") || span_ends(before, " -L"))
		return true;
	unsigned c = before.data[before.len - 1];
	if (c == ':') /* not the separator of a drive letter */
		return at < floor + 2 || !is_letter(text.data[at - 2]) ||
		       (at > floor + 2 && is_alnum(text.data[at - 3]));
	return is_hard_stop(c) || is_one_of(c, " ([{=',;");
}

static size_t previous_character(struct span text, size_t floor, size_t at)
{
	for (size_t len = 1; len <= 4 && len <= at - floor; len++)
		if (utf8_length(span_cut(text, at - len, len)) == len)
			return at - len;
	return NONE;
}

static size_t relative_start(struct span text, size_t floor, size_t separator)
{
	size_t at = separator, open = 0;

	for (; at > floor; at--) {
		struct span before = span_cut(text, floor, at - floor);
		unsigned c = text.data[at - 1];
		bool stop = is_one_of(c, ":=,;") || (is_one_of(c, "([") && !open--);

		open += is_one_of(c, ")]");
		for (size_t i = 0; c == ' ' && i < COUNT_OF(lead_ins); i++)
			stop |= span_ends(before, lead_ins[i]) || span_is(before, lead_ins[i] + 1);
		if (stop)
			break;
	}
	while (at < separator && is_one_of(text.data[at], " '"))
		at++;
	return at;
}

/* Whether bytes that are no UTF-8 read as the start of a path in an older encoding. */
static bool is_legacy_path(struct span start)
{
	size_t root = path_root(start);

	for (size_t i = root; i < start.len; i++) {
		unsigned c = start.data[i];

		if ((!is_name_byte(c) && !is_separator(c)) || (c >= 0x80 && i < 3))
			return false;
	}
	return true;
}

/* `text` runs from one separator to the last. A mask may stand for any such folder. */
static bool starts_usual_top_folder(struct span text)
{
	if (text.len > strlen("/tmp") && text.data[0] == '/' && is_masked(text))
		return true;
	for (size_t i = 0; i < COUNT_OF(usual_top_folders); i++)
		if (span_starts(text, usual_top_folders[i]))
			return true;
	return false;
}

/* Walks back from the last separator of a path to its start. */
static size_t path_start(struct span text, size_t floor, size_t separator)
{
	size_t at = separator, rooted = NONE;

	for (;;) {
		if (root_starts(text, floor, at)) {
			rooted = at;
			if (at == floor || text.data[at - 1] == ' ')
				return rooted;
		}
		size_t previous = previous_character(text, floor, at);
		if (previous == NONE || is_hard_stop(text.data[previous]))
			break;
		at = previous;
	}
	bool after_noise = at > floor && !is_hard_stop(text.data[at - 1]);
	/* A folder named in Latin-1 is no UTF-8, but the string as a whole still is a path. */
	if (after_noise && starts_string(text, floor) && root_starts(text, floor, floor) &&
	    separator - floor >= 8 && is_legacy_path(span_cut(text, floor, at - floor)))
		return floor;
	if (rooted != NONE)
		return rooted;

	/* The last bytes of a number table can be printable, and then look like a first folder. */
	size_t start = relative_start(text, at, separator), first = start;
	while (!is_separator(text.data[first]))
		first++;
	bool may_be_numbers = start > 0 && start - at <= 1 && (after_noise || at == floor);
	size_t doubtful = starts_string(text, at) ? 2 : 3;
	return may_be_numbers && first < separator && first - start <= doubtful ? first : start;
}

/* Number tables can end in printable bytes, which then seem to lead up to a path like /home/...
 * In a whole string that can only be what is left of the last number, after a zero byte. */
static size_t skip_numbers(struct span text, size_t start, size_t separator, bool in_string)
{
	size_t root = path_root(span_from(text, start));
	bool from_slash = text.data[start] == '/';
	size_t most = in_string || from_slash ? sizeof(float) - 1 : LONG_TEXT;

	if (root > 1 || (from_slash && in_string))
		return start;
	for (size_t at = start; at < separator && at - start <= most; at++)
		if (starts_usual_top_folder(span_cut(text, at, separator + 1 - at)))
			return at;
	return start;
}

/* Returns the end of the absolute path at `at`, which is `at` itself if it is none. */
static size_t other_path_end(struct span text, size_t at, bool starts, bool ends)
{
	size_t root = path_root(span_from(text, at)), i = at + root, end = i, letters = 0;
	size_t first_separator = NONE;
	bool in_first_word = true;

	if (text.data[at] == '.' || (root == 2 && at && text.data[at - 1] == ':'))
		return at; /* relative, or a URL */
	for (; i < text.len && is_plain_name_byte(text.data[i]); i++)
		letters += is_letter(text.data[i]) || text.data[i] >= 0x80;
	if (!letters || i - end < 2)
		return at;
	/* A space is part of the path if another separator follows it. */
	for (size_t len; i < text.len && (len = utf8_length(span_from(text, i))); i += len) {
		unsigned c = text.data[i];

		if (is_separator(c) && is_one_of(text.data[i - 1], " ([=',"))
			break;
		if (is_separator(c) && first_separator == NONE)
			first_separator = i;
		if (!is_separator(c) && !is_name_byte(c))
			break;
		in_first_word = is_separator(c) || (in_first_word && !is_one_of(c, " ',)]"));
		if (in_first_word)
			end = i + len;
	}
	if (first_separator != NONE && first_separator + 1 < end)
		return starts && ends && i == text.len ? i : end;
	end = max_size(end, at + root + letters);
	while (end < text.len && is_plain_name_byte(text.data[end]))
		end++;
	return starts && ends && end == text.len && end - at >= SHORTEST_LONE_FOLDER ? end : at;
}

struct finder {
	struct span bytes;
	struct range run;
	bool whole_string;
	path_fn *each;
	void *context;
};

static bool offer(const struct finder *f, struct path path)
{
	path.secret = outside_conversions(f->bytes, path.secret);
	return is_masked(span_range(f->bytes, path.secret)) || f->each(f->context, path);
}

/* Masking hides what told a standard header from any other file. */
static bool is_masked_header(struct span path)
{
	struct span folders = span_range(path, path_folders(path));

	return folders.len >= strlen(STANDARD_HEADERS) && is_masked(folders);
}

static bool other_paths(const struct finder *f, size_t floor, size_t limit)
{
	struct span text = span_cut(f->bytes, 0, limit);

	for (size_t at = floor; at < limit; at++) {
		if (!is_separator(text.data[at]) && text.data[at] != '~' &&
		    (at + 1 == limit || text.data[at + 1] != ':'))
			continue;
		bool after_noise = at > floor && previous_character(text, floor, at) == NONE;
		if (!root_starts(text, after_noise ? at : floor, at))
			continue;
		size_t end = other_path_end(text, at, starts_string(text, at),
					    ends_string(f->bytes, limit));
		struct range whole = { at, end };
		bool bounded = f->whole_string || is_whole_string(f->bytes, whole);

		if (end - at < (bounded ? SHORTEST_PATH : LONG_TEXT) ||
		    !is_utf8(span_range(text, whole)))
			continue;
		struct range secret = { at + path_root(span_range(text, whole)), end };
		if (!is_masked_header(span_range(text, whole)) &&
		    !offer(f, (struct path){ whole, secret, false }))
			return false;
		at = end - 1;
	}
	return true;
}

static bool is_believable(const struct finder *f, struct range whole, size_t separator)
{
	struct span path = span_range(f->bytes, whole);
	struct span name = span_cut(f->bytes, separator, whole.to - separator);

	if (!has_source_suffix(span_from(name, 1)) &&
	    !span_has(span_cut(path, 0, path.len - name.len), STANDARD_HEADERS))
		return false;
	if (!is_utf8(name) || (!path_root(path) && span_has(name, " ")))
		return false;
	return path.len >= LONG_TEXT || f->whole_string ||
	       (starts_string(f->bytes, whole.from) && ends_string(f->bytes, whole.to));
}

bool paths_in_run(struct span bytes, struct range run, path_fn *each, void *context)
{
	struct finder f = { bytes, run, is_whole_string(bytes, run), each, context };
	struct span text = span_cut(bytes, 0, run.to);
	size_t floor = run.from, searched = run.from;
	bool standard_header = false; /* those have no suffix */

	for (size_t at = run.from; (at = next_separator(text, at)) < run.to;) {
		standard_header |= span_ends(span_cut(text, 0, at), STANDARD_HEADERS);

		size_t end = source_name_end(text, at, standard_header);
		if (end == NONE) {
			at++;
			continue;
		}
		size_t start = path_start(text, searched, at);
		struct range whole = { skip_numbers(text, start, at, f.whole_string), end };
		if (is_believable(&f, whole, at)) {
			size_t root = whole.from + path_root(span_range(text, whole));
			struct path path = { whole, { min_size(root, at), at }, true };

			if (!other_paths(&f, floor, whole.from) || !offer(&f, path))
				return false;
			floor = end;
		}
		searched = at = end;
		standard_header = false;
	}
	return other_paths(&f, floor, run.to);
}
