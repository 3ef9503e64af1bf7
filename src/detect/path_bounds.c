/* Finds paths in loaded data, and tells its strings from its tables of numbers by the bounds that
 * the format's reader can prove. Where a program's address points into a path, the path's "head" is
 * the part before that address, and its "tail" is the rest. */
#include "base/text.h"
#include "detect/path_evidence.h"
#include "detect/path_syntax.h"

/* The evidence of five lowercase letters. A table rarely ends in bytes with this much. */
#define WORD_BITS 10
/* A table also rarely ends in bytes that read like folders and have a length between these. */
#define SHORTEST_HEAD 3
#define LONGEST_HEAD 48
/* Looking no further than this for a string's ends keeps many hits in one long string cheap. */
#define STRING_REACH KIB
#define NONE SIZE_MAX

struct data_search {
	struct span bytes;
	bounds_fn *bounds;
	void *bounds_context;
	path_fn *each;
	void *context;
};

/* A run of text that ends as a string does, and what a path in it needs to count as proven. */
struct candidate_string {
	const struct data_search *search;
	struct range range;
	size_t certain_from; /* the bytes before this may be a table's */
	bool is_literal;
	bool needs_root;     /* its real start may be later, so only a root proves it */
	bool needs_evidence; /* numbers follow, and the text may be the first of them */
	bool may_be_chance;  /* it may lie anywhere in a table */
};

static bool offer_from_string(void *context, struct path path)
{
	const struct candidate_string *string = context;
	const struct data_search *s = string->search;
	struct span text = span_range(s->bytes, path.whole);
	bool convincing = path_evidence(s->bytes, path.whole) >= CONVINCING_BITS;

	if (!convincing && (string->may_be_chance || !is_utf8(text)))
		return true;
	if (path.whole.from < string->certain_from || (string->needs_root && !path_root(text)) ||
	    (string->needs_evidence && !convincing))
		path.proven = false;
	if (!string->is_literal &&
	    (inner_root(text) || starts_with_alphabet(text) || leading_table(text)))
		path = path_in_doubt(path, leading_table(text));
	return is_masked(span_range(s->bytes, path.secret)) || s->each(s->context, path);
}

static bool search_numbers(const struct data_search *s, size_t from, size_t to)
{
	return paths_in_doubtful_run(s->bytes, (struct range){ .from = from, .to = to }, s->each,
				     s->context);
}

static bool search_string(struct candidate_string string)
{
	const struct data_search *s = string.search;
	struct span text = span_range(s->bytes, string.range);

	/* A folder may be named in Latin-1, but such bytes at the start are more likely numbers. */
	if (!is_utf8(text) && !path_root(text))
		return search_numbers(s, string.range.from, string.range.to);
	return paths_in_line(s->bytes, string.range, LINE_STARTS_TEXT, offer_from_string, &string);
}

static bool is_zero_between(const struct data_search *s, size_t from, size_t to)
{
	return from < to && span_is_zero(span_cut(s->bytes, from, to - from));
}

static bool search_literal(const struct data_search *s, struct bounds bounds, struct range run)
{
	bool starts = run.from == bounds.range.from || !s->bytes.data[run.from - 1];
	bool ends = run.to == bounds.range.to || !s->bytes.data[run.to];

	if (!starts || !ends)
		return search_numbers(s, run.from, run.to);
	return search_string(
		(struct candidate_string){ .search = s, .range = run, .is_literal = true });
}

/* An object is a string if nothing but text and zeros is in it. */
static bool search_object(const struct data_search *s, struct bounds bounds, struct range run)
{
	if (run.from != bounds.range.from || !is_zero_between(s, run.to, bounds.range.to))
		return search_numbers(s, run.from, run.to);
	return search_string(
		(struct candidate_string){ .search = s,
					   .range = run,
					   .needs_root = bounds.addressed_inside,
					   .needs_evidence = bounds.range.to - run.to > 1 });
}

static struct span leading_path(struct span text)
{
	size_t len = 0;

	while (len < text.len &&
	       (is_plain_name_byte(text.data[len]) || is_separator(text.data[len])))
		len++;
	return span_cut(text, 0, len);
}

/* Whether `head` has only names and separators, and either ends in its only separator or has
 * two. */
static bool reads_as_folders(struct span head)
{
	if (head.len < SHORTEST_HEAD || head.len > LONGEST_HEAD ||
	    leading_path(head).len < head.len || starts_with_alphabet(head))
		return false;

	size_t first = next_separator(head, 0);
	return first + 1 == head.len ||
	       (first < head.len && next_separator(head, first + 1) < head.len);
}

/* Whether `head` reads as the start of the path that `tail` goes on with. */
static bool may_be_head(struct span head, long bits, struct span tail)
{
	if (is_separator(head.data[head.len - 1]) && path_root(tail))
		return false;
	return (bits >= WORD_BITS || reads_as_folders(head)) &&
	       (path_root(head) || has_source_suffix(tail));
}

/* Whether the path starts with a usual top folder or with a mask, so that it has no head. */
static bool starts_for_certain(struct span path)
{
	struct span folders = span_range(path, path_folders(path));

	return usual_top_folder(path) ||
	       (folders.len > 1 && span_starts(folders, "x") && is_masked(folders));
}

/* Extends the string back over its head, down to `floor` at most. It starts at the last address in
 * the run, but may begin earlier: a linker lets strings share their tails, and code can point at a
 * file's base name. The bytes before may as well be a table. A head is proven only if it starts
 * with a usual top folder; any other that reads as a path's start puts the path in doubt. */
static bool find_head(struct candidate_string *string, size_t floor)
{
	const struct data_search *s = string->search;
	size_t cut = string->range.from, certain = NONE, doubtful = NONE;
	struct span tail = leading_path(span_range(s->bytes, string->range));
	long bits = 0;

	if (starts_for_certain(tail))
		return true;
	for (size_t to = cut, from; to > floor; to = from) {
		struct bounds before;

		if (!s->bounds(s->bounds_context, to - 1, &before))
			return false;
		from = max_size(before.range.from, floor);
		if (from != before.range.from && s->bytes.data[from - 1])
			break;
		bits += name_evidence(s->bytes, (struct range){ .from = from, .to = to });
		if (usual_top_folder(span_cut(s->bytes, from, string->range.to - from)))
			certain = from;
		if (may_be_head(span_cut(s->bytes, from, cut - from), bits, tail))
			doubtful = from;
	}
	string->range.from = min_size(cut, certain != NONE ? certain : doubtful);
	string->certain_from = min_size(cut, certain);
	return true;
}

/* Whether the end of another string is right before `at`. An unoptimised build keeps strings that
 * nothing uses among the others. */
static bool follows_string(const struct data_search *s, struct bounds bounds, size_t at)
{
	struct span before = span_cut(s->bytes, bounds.range.from, at - bounds.range.from);

	if (bounds.kind != BOUNDS_ADDRESSED || before.data[before.len - 1])
		return false;

	struct range last = text_run(before, before.len - 1);
	if (last.from == last.to || !is_utf8(span_range(before, last)))
		return false;
	return !last.from || (!before.data[last.from - 1] && last.to - last.from >= SHORTEST_PATH);
}

/* Whether the bytes `head` are too few to be a table, and are not the end of a longer one: they
 * start at a bound, or right after a string. */
static bool stands_alone(const struct data_search *s, struct bounds bounds, struct range head)
{
	if (head.to - head.from >= SHORTEST_HEAD || head.from < bounds.range.from)
		return false;
	return head.from == bounds.range.from || follows_string(s, bounds, head.from);
}

/* Whether the path in `tail` is still found if the string is extended to `whole`. */
static bool may_extend(struct span whole, struct span tail)
{
	if (path_root(whole))
		return true;
	return is_utf8(whole) && (!path_root(tail) || has_source_suffix(leading_path(tail)));
}

/* A compiler may peel the first turn off a loop over a string: the code then has the first
 * character as a constant, and points at the second. This extends the string over that character. A
 * table's last byte can also equal a nearby constant, so the character is proven only if it starts
 * its section or follows an object, where no table can hold it. */
static bool find_peeled_head(struct candidate_string *string, struct bounds last, size_t floor)
{
	const struct data_search *s = string->search;
	size_t cut = string->range.from;
	struct span tail = span_range(s->bytes, string->range);
	struct bounds before;

	if (cut == floor || cut != last.range.from || last.kind != BOUNDS_ADDRESSED ||
	    starts_for_certain(leading_path(tail)))
		return true;
	if (!s->bounds(s->bounds_context, cut - 1, &before))
		return false;

	struct range head = { .from = max_size(floor, before.range.from), .to = cut };
	if (!stands_alone(s, before, head))
		head.from = cut - min_size(last.peeled, cut - floor);
	if (!may_extend(span_cut(s->bytes, head.from, string->range.to - head.from), tail))
		return true;
	string->range.from = head.from;
	if (before.kind == BOUNDS_EDGE && before.range.from == head.from &&
	    cut - head.from <= last.peeled)
		string->certain_from = head.from;
	return true;
}

/* `run` lies where no symbol has a size, and `last` holds its last byte. */
static bool search_addressed(const struct data_search *s, struct bounds last, struct range run)
{
	bool ends = run.to < s->bytes.len && !s->bytes.data[run.to];
	bool has_start = last.range.from >= run.from;
	struct candidate_string string = {
		.search = s,
		.range = { .from = max_size(last.range.from, run.from), .to = run.to },
		.needs_root = last.kind == BOUNDS_EDGE || !has_start,
	};

	if (!ends || (!has_start && !follows_string(s, last, run.from)))
		return search_numbers(s, run.from, run.to);
	string.needs_evidence = string.needs_root || !is_zero_between(s, run.to, last.range.to);
	string.may_be_chance = !has_start;
	return find_head(&string, run.from) && find_peeled_head(&string, last, run.from) &&
	       search_numbers(s, run.from, string.range.from) && search_string(string);
}

/* Triton passes a message with its length, and ends it with a line break and no NUL. */
static bool is_message(const struct data_search *s, struct bounds bounds, struct range part)
{
	return bounds.kind != BOUNDS_EDGE && part.from == bounds.range.from &&
	       part.to == bounds.range.to && s->bytes.data[part.to - 1] == '\n';
}

/* `part` is the part of a run that lies within `bounds`, whose end is known. */
static bool search_bounded(const struct data_search *s, struct bounds bounds, struct range part)
{
	if (bounds.kind == BOUNDS_LITERALS)
		return search_literal(s, bounds, part);
	if (!is_message(s, bounds, part))
		return search_object(s, bounds, part);
	return search_string((struct candidate_string){
		.search = s, .range = part, .needs_root = true, .needs_evidence = true });
}

/* Splits a run at the bounds inside it, and searches each part by the rule for its bounds. */
static bool search_run(const struct data_search *s, struct range run)
{
	size_t unsized_from = run.from;

	for (size_t at = run.from; at < run.to;) {
		struct bounds bounds;

		if (!s->bounds(s->bounds_context, at, &bounds))
			return false;

		struct range part = { .from = at, .to = min_size(bounds.range.to, run.to) };
		at = part.to;
		if (bounds.kind == BOUNDS_OBJECT || bounds.kind == BOUNDS_LITERALS ||
		    is_message(s, bounds, part)) {
			if (!search_numbers(s, unsized_from, part.from) ||
			    !search_bounded(s, bounds, part))
				return false;
			unsized_from = at;
		} else if (at == run.to) {
			return search_addressed(s, bounds,
						(struct range){ .from = unsized_from, .to = at });
		}
	}
	return true;
}

bool paths_in_data(struct span bytes, bounds_fn *bounds, void *bounds_context, path_fn *each,
		   void *context)
{
	struct data_search s = { .bytes = bytes,
				 .bounds = bounds,
				 .bounds_context = bounds_context,
				 .each = each,
				 .context = context };

	for (struct range run = { 0 }; (run = next_candidate_run(bytes, run.to)).from < bytes.len;)
		if (!search_run(&s, run))
			return false;
	return true;
}

static bool whole_object(void *context, size_t at, struct bounds *bounds_ret)
{
	const struct span *bytes = context;

	(void)at;
	*bounds_ret = (struct bounds){ .range = { .to = bytes->len }, .kind = BOUNDS_OBJECT };
	return true;
}

bool paths_in_object(struct span bytes, path_fn *each, void *context)
{
	return paths_in_data(bytes, whole_object, &bytes, each, context);
}

bool is_within_string(struct span bytes, struct bounds bounds, struct range r)
{
	struct span whole = span_range(bytes, bounds.range);
	bool is_literal = bounds.kind == BOUNDS_LITERALS;

	if (r.to > bounds.range.to || (bounds.kind == BOUNDS_OBJECT && whole.data[whole.len - 1]))
		return false;

	size_t from = r.from - min_size(r.from - bounds.range.from, STRING_REACH);
	struct span near =
		span_cut(bytes, from, min_size(bounds.range.to, r.to + STRING_REACH) - from);
	struct range run = text_run(near, r.from - from);
	struct span after = span_from(near, run.to);

	if (run.to < r.to - from || (run.from && (!is_literal || near.data[run.from - 1])))
		return false;
	if (!after.len)
		return is_literal || from + near.len < bounds.range.to;
	if (bounds.kind == BOUNDS_OBJECT ? !span_is_zero(after) : after.data[0] != 0)
		return false;
	return run.to - run.from >= STRING_REACH || is_utf8(span_range(near, run));
}
