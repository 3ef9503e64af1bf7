#include "translate/log_paths.h"

#include "base/word.h"
#include "detect/path_names.h"
#include "translate/log_syntax.h"

#define LONGEST_SUFFIX 11
/* Between the first and the last word of a folder's name, as in "My Big Project". */
#define INNER_WORDS_MOST 2

/* A run of names and separators. */
struct path_run {
	struct range whole;
	size_t first_separator, last_separator; /* if there are any */
	size_t separators;                      /* those in a row count as one */
	struct span last_name;
	size_t backslashes; /* that make a separator: 1 on Windows, more there in JSON, else 0 */
};

static size_t count_backslashes(struct span text)
{
	size_t count = 0;

	while (count < min_size(text.len, 4) && text.data[count] == '\\')
		count++;
	return count;
}

static size_t name_unit_length(struct span text, bool has_escapes)
{
	unsigned c = text.data[0];

	if (has_escapes && span_starts(text, "\\ "))
		return 2;

	/* A character past ASCII, as JSON writes it, and as JSON within JSON does. */
	struct span code = span_from(text, count_backslashes(text));
	if (has_escapes && c == '\\' && span_starts(code, "u") && code.len >= 5 &&
	    !span_starts(code, "u001"))
		return text.len - code.len + strlen("u00e9");
	return is_one_of(c, ".-+~@%") || !mark_length(text);
}

static size_t separator_length(struct span text, size_t backslashes)
{
	if (span_starts(text, "/"))
		return 1;
	if (span_starts(text, "\\/"))
		return 2;
	/* In JSON, one backslash before a quote ends the string around it. */
	return count_backslashes(text) >= backslashes && !span_starts(text, "\\\"") ? backslashes
										    : 0;
}

/* Goes on from run->whole.to. */
static void extend(struct span line, struct path_run *run)
{
	size_t at = run->whole.to, name_at = at;

	for (size_t len = 1; len && at < line.len; at += len) {
		struct span rest = span_from(line, at);

		len = separator_length(rest, run->backslashes);
		if (!len) {
			len = name_unit_length(rest, run->backslashes != 1);
			continue;
		}
		if (!run->separators)
			run->first_separator = at;
		run->separators += at > name_at || !run->separators;
		run->last_separator = at;
		name_at = at + len;
	}
	/* A full stop is the sentence's. */
	at -= at > name_at + 1 && line.data[at - 1] == '.' && line.data[at - 2] != '.';
	run->whole.to = at;
	run->last_name = span_cut(line, name_at, at - name_at);
}

static bool starts_with_drive(struct span text)
{
	return text.len > 3 && is_letter(text.data[0]) && text.data[1] == ':' &&
	       is_separator(text.data[2]);
}

static struct path_run run_at(struct span line, size_t at)
{
	struct path_run run = { .whole = { .from = at, .to = at } };
	struct span rest = span_from(line, at);
	size_t leading = count_backslashes(rest);

	if (starts_with_drive(rest)) {
		run.whole.to += strlen("C:");
		run.backslashes = count_backslashes(span_from(rest, strlen("C:")));
	} else if (leading >= 2 && (!at || is_one_of(line.data[at - 1], " '\"="))) {
		run.backslashes = leading / 2; /* \\server\share */
	}
	extend(line, &run);
	return run;
}

/* As "k.hip" and "libk.so.6" are, but not "rocm-6.2". */
static bool is_file_name(struct span name)
{
	const uint8_t *dot = memrchr(name.data, '.', name.len);
	struct span suffix = span_from(name, dot ? (size_t)(dot + 1 - name.data) : name.len);

	return span_has(name, ".so.") ||
	       (suffix.len && dot > name.data && suffix.len <= LONGEST_SUFFIX &&
		is_letter(suffix.data[0]) && word_first(suffix).len == suffix.len);
}

static bool may_name_error(struct span word)
{
	return span_has(word, "_") || span_has(word, "rror") || span_starts(word, "SIG");
}

/* The length of the space or the punctuation at the start of `text`, if a folder's name can have
 * it, as "R&D" and "lab (old)" do. In a list of paths, the next one follows at once. */
static size_t gap_length(struct span text)
{
	size_t len = 0;

	while (len < min_size(text.len, 2) && is_one_of(text.data[len], " &=,:;#()[]{}'!"))
		len++;
	if (!len || len == text.len)
		return 0;
	if (text.data[len] == '/')
		return is_one_of(text.data[len - 1], ")]}") ? len : 0;
	return is_alnum(text.data[len]) && (len == 1 || text.data[len - 1] == '(') ? len : 0;
}

/* Takes in the next words if they seem to be the rest of a folder's name, with more of the path. */
static bool extend_over_gaps(struct span line, struct path_run *run)
{
	size_t at = run->whole.to, gap;
	bool has_space = false;

	for (size_t words = 0; words <= INNER_WORDS_MOST && (gap = gap_length(span_from(line, at)));
	     words++) {
		struct path_run next = { .whole = { .from = at + gap, .to = at + gap },
					 .backslashes = run->backslashes };

		has_space |= span_starts(span_from(line, at), " ");
		extend(line, &next);
		at = next.whole.to;

		struct span text = span_range(line, next.whole);
		if (!next.separators && has_space && may_name_error(text))
			return false;
		if (!next.separators)
			continue;
		/* After a space, "read/write" is more likely prose. */
		if (has_space && !is_file_name(next.last_name) && next.separators < 2 &&
		    !is_separator(text.data[0]) && (words || !is_capital(text.data[0])))
			return false;
		run->whole.to = at;
		run->last_separator = next.last_separator;
		run->last_name = next.last_name;
		return true;
	}
	return false;
}

/* These are the same in every capture, and the receiver needs them. */
static bool is_capture_folder(struct span name)
{
	return span_starts(name, "pid-") || word_is_listed(name, "blobs code_objects regions ");
}

/* Where the path in the run starts, or its end if there is none, as in "read/write". */
static size_t path_start(struct span line, const struct path_run *run)
{
	struct span first =
		span_range(line, (struct range){ run->whole.from, run->first_separator });
	bool has_folder = run->separators >= 2;

	if (span_starts(first, "-I") || span_starts(first, "-L"))
		return run->whole.from + strlen("-I");
	if (!first.len || first.data[0] == '-')
		return has_folder ? run->first_separator : run->whole.to;
	if (is_one_of(first.data[0], "~$") || span_is(first, ".") || span_is(first, "..") ||
	    span_ends(first, ":"))
		return run->whole.from;
	if (is_file_name(run->last_name)
		    ? !is_capture_folder(first)
		    : usual_top_folder(span_from(line, run->first_separator)) != 0)
		return run->whole.from;
	return run->whole.to;
}

bool log_next_folders(struct span line, size_t *at, struct range *folders_ret)
{
	while (*at < line.len) {
		struct path_run run = run_at(line, *at);
		size_t start = run.separators ? path_start(line, &run) : run.whole.to;

		*at = run.whole.to > *at ? run.whole.to : *at + mark_length(span_from(line, *at));
		if (start == run.whole.to)
			continue;
		while (!is_file_name(run.last_name) && extend_over_gaps(line, &run))
			*at = run.whole.to;

		/* The last name of "/home/j.smith" is no file's. */
		struct span folders = span_range(line, (struct range){ start, run.last_separator });
		bool keeps_name = is_file_name(run.last_name) && !span_ends(folders, "/home") &&
				  !span_ends(folders, "Users");
		*folders_ret =
			(struct range){ .from = start,
					.to = keeps_name ? run.last_separator : run.whole.to };
		return true;
	}
	return false;
}
