#include "detect/path_evidence.h"

#include "base/text.h"
#include "detect/path_syntax.h"

/* The model gives each byte of a number one of only 128 values, which overstates the chance of
 * text. */
#define BYTE_BITS 7
/* A match with any entry of a list is likelier than with a given one, so the list's size, in bits,
 * is subtracted. */
#define TOP_FOLDER_CHOICE_BITS 5
#define SUFFIX_CHOICE_BITS 6
#define DRIVE_CHOICE_BITS 7

#define NUMBER_WIDTH 4
#define SHORTEST_AMONG_NUMBERS 8
#define SHORTEST_ALPHABET 8

/* The sum of 2^bits over the 128 values stays under 128. That is what makes n bits a chance of at
 * most 2^-n. */
static int character_bits(unsigned c)
{
	if (c >= 'a' && c <= 'z')
		return is_one_of(c, "jqxz") ? 0 : 2;
	if (is_separator(c))
		return 2;
	if (is_letter(c))
		return -1;
	return is_digit(c) || c == '.' || c == '_' || c == '-' || c >= 0x80 ? 0 : -5;
}

/* A byte that counts up from the one before, as in a table, or that repeats at the width of a
 * number or an instruction, is no evidence. */
static int byte_bits(struct span bytes, size_t at)
{
	unsigned c = bytes.data[at];
	int bits = character_bits(c);

	if (at >= NUMBER_WIDTH && c == bytes.data[at - NUMBER_WIDTH])
		return bits > 0 ? -1 : bits;
	if (at && c == bytes.data[at - 1] + 1u)
		return bits > 0 ? 0 : bits;
	return bits;
}

long name_evidence(struct span bytes, struct range r)
{
	long bits = 0;

	for (size_t at = r.from; at < r.to; at++)
		bits += byte_bits(bytes, at);
	return bits;
}

/* The evidence of the usual top folder or drive that the path starts with. *len_ret is its
 * length. */
static long start_bits(struct span path, size_t *len_ret)
{
	*len_ret = usual_top_folder(path);
	if (*len_ret)
		return BYTE_BITS * (long)*len_ret - TOP_FOLDER_CHOICE_BITS;
	if (path_root(path) != 3 || path.data[1] != ':')
		return 0;
	*len_ret = 3;
	return BYTE_BITS * 3 - DRIVE_CHOICE_BITS;
}

static long larger(long a, long b)
{
	return a > b ? a : b;
}

long path_evidence(struct span bytes, struct range path)
{
	struct span text = span_range(bytes, path);
	size_t start_len, suffix_len = source_suffix_length(text);
	long bits = start_bits(text, &start_len);

	if (!path.from || !bytes.data[path.from - 1])
		bits += BYTE_BITS;

	long best = bits;
	for (size_t at = path.from + start_len; at + suffix_len < path.to; at++) {
		bits = larger(bits + byte_bits(bytes, at), 0);
		best = larger(best, bits);
	}
	if (suffix_len)
		bits += BYTE_BITS * (long)suffix_len - SUFFIX_CHOICE_BITS;
	if (path.to == bytes.len || !bytes.data[path.to])
		bits += BYTE_BITS;
	return larger(best, bits);
}

size_t inner_root(struct span path)
{
	/* A project's own folders often have these names. */
	static const char *const also_inner[] = {
		"/app/",  "/build/",   "/data/",     "/media/",
		"/work/", "/private/", "/projects/", "/project/"
	};

	if (path_root(path))
		return 0;
	for (size_t at = 0; (at = next_separator(path, at)) < path.len; at++) {
		struct span rest = span_from(path, at);
		bool only_top = usual_top_folder(rest);

		for (size_t i = 0; only_top && i < COUNT_OF(also_inner); i++)
			only_top = !span_starts(rest, also_inner[i]);
		if (only_top)
			return at;
	}
	return 0;
}

bool starts_with_alphabet(struct span path)
{
	size_t end = path_root(path) ? 0 : next_separator(path, 0);

	for (size_t at = 1, counting = 1; at < end; at++) {
		counting = path.data[at] == path.data[at - 1] + 1 ? counting + 1 : 1;
		if (counting == SHORTEST_ALPHABET)
			return true;
	}
	return false;
}

static size_t inner_mask(struct span path)
{
	size_t end = path_folders(path).to, at = end;

	while (at && path.data[at - 1] == MASK)
		at--;
	return end - at >= strlen("/tmp") ? at : 0;
}

static bool reads_as_table(struct span start)
{
	bool is_number = start.len <= NUMBER_WIDTH;

	for (size_t i = 0; i < start.len; i++) {
		unsigned c = start.data[i];

		if (is_number ? c < 'a' || c > 'z' : !is_plain_name_byte(c) && !is_separator(c))
			return true;
	}
	return starts_with_alphabet(start);
}

size_t leading_table(struct span path)
{
	size_t len = inner_root(path) ? inner_root(path) : inner_mask(path);

	return !path_root(path) && reads_as_table(span_cut(path, 0, len)) ? len : 0;
}

struct path path_in_doubt(struct path path, size_t skipped)
{
	path.whole.from += skipped;
	path.secret.from = min_size(max_size(path.secret.from, path.whole.from), path.secret.to);
	path.proven = false;
	return path;
}

struct number_search {
	struct span bytes;
	path_fn *each;
	void *context;
};

/* How many bytes at a relative path's start are more likely the end of some numbers, with a rooted
 * path after them. */
static size_t leading_numbers(struct span bytes, struct path path)
{
	struct span text = span_range(bytes, path.whole);
	size_t first = next_separator(text, 0), from = path.whole.from;

	if (leading_table(text))
		return leading_table(text);
	if (path_root(text) || first >= NUMBER_WIDTH || from + first >= path.secret.to)
		return 0;
	return reads_as_table(span_cut(text, 0, first)) || (from && bytes.data[from - 1]) ? first
											  : 0;
}

/* Whether the path is one name after a slash, and no whole string. In MessagePack, the byte '/' is
 * often just the length of the name after it. */
static bool is_loose_name(struct span bytes, struct range r)
{
	struct span path = span_range(bytes, r);

	return !path_folders(path).to &&
	       ((r.from && bytes.data[r.from - 1]) || (r.to < bytes.len && bytes.data[r.to]));
}

static bool offer_if_shaped(void *context, struct path path)
{
	const struct number_search *s = context;

	path = path_in_doubt(path, leading_numbers(s->bytes, path));
	if (path.whole.to - path.whole.from < SHORTEST_AMONG_NUMBERS ||
	    is_loose_name(s->bytes, path.whole) || is_masked(span_range(s->bytes, path.secret)))
		return true;
	return s->each(s->context, path);
}

bool path_shapes_in_run(struct span bytes, struct range run, path_fn *each, void *context)
{
	struct number_search s = { .bytes = bytes, .each = each, .context = context };
	struct span text = span_cut(bytes, 0, run.to);

	for (size_t from = run.from, to; from + SHORTEST_AMONG_NUMBERS <= run.to; from = to + 1) {
		size_t len;

		for (to = from; (len = utf8_length(span_from(text, to)));)
			to += len;
		if (to - from >= SHORTEST_AMONG_NUMBERS &&
		    !paths_in_line(bytes, (struct range){ .from = from, .to = to },
				   LINE_MAY_FOLLOW_NUMBERS, offer_if_shaped, &s))
			return false;
	}
	return true;
}

static bool offer_if_convincing(void *context, struct path path)
{
	const struct number_search *s = context;

	return path_evidence(s->bytes, path.whole) < CONVINCING_BITS || s->each(s->context, path);
}

bool paths_in_doubtful_run(struct span bytes, struct range run, path_fn *each, void *context)
{
	struct number_search s = { .bytes = bytes, .each = each, .context = context };

	return path_shapes_in_run(bytes, run, offer_if_convincing, &s);
}

bool paths_in_numbers(struct span bytes, path_fn *each, void *context)
{
	for (struct range run = { 0 }; (run = next_candidate_run(bytes, run.to)).from < bytes.len;)
		if (!paths_in_doubtful_run(bytes, run, each, context))
			return false;
	return true;
}

/* An operand has the same place in each instruction, and register s47 is a '/'. */
bool may_be_operands(struct span code, struct path path)
{
	struct span text = span_range(code, path.whole);
	size_t first = next_separator(text, 0);

	for (size_t at = first; (at = next_separator(text, at)) < text.len; at++)
		if ((at - first) % NUMBER_WIDTH)
			return false;
	return !path.source && !usual_top_folder(text);
}

static bool offer_unless_operands(void *context, struct path path)
{
	const struct number_search *s = context;

	return may_be_operands(s->bytes, path) || s->each(s->context, path);
}

bool paths_among_instructions(struct span code, struct range run, path_fn *each, void *context)
{
	struct number_search s = { .bytes = code, .each = each, .context = context };

	return paths_in_doubtful_run(code, run, offer_unless_operands, &s);
}
