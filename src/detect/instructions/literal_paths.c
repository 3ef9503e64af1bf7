#include "detect/instructions/literal_paths.h"

#include "base/text.h"
#include "code/amdgpu/instructions.h"
#include "detect/path_evidence.h"
#include "detect/path_syntax.h"

/* Bytes of code between two literals of one string, at most. */
#define LONGEST_GAP 256
#define MOST_LITERALS 256
/* The scheduler moves a literal by no more places than this. */
#define SHUFFLE 8
/* Literals take all 256 values in each byte, which makes each byte of text one bit less likely. */
#define EXTRA_BITS_PER_BYTE 1
/* The evidence that a path needs in code with buffered printf, where text in literals is usual. */
#define BITS_UNDER_PRINTF 12
/* With this much, literals read like a few letters of a path, and the stores are searched too. */
#define BITS_OF_NAMES 6

/* The literals of text that lie close together. */
struct cluster {
	struct range where;
	size_t len;
	uint8_t text[MOST_LITERALS * INSTRUCTION_WORD];
};

/* Text, or the last bytes of a string and then zeros. */
static bool is_text_literal(struct span code, size_t at)
{
	struct span word = span_cut(code, at, INSTRUCTION_WORD);
	size_t len = text_run(word, 0).to;

	return len >= 2 && span_is_zero(span_from(word, len)) && is_moved_literal(code, at);
}

static size_t first_literal_near(struct span code, size_t at, size_t floor)
{
	size_t first = at;

	for (size_t count = 0;
	     at > floor && first - at < LONGEST_GAP && count < MOST_LITERALS / 2;) {
		at -= INSTRUCTION_WORD;
		if (is_text_literal(code, at)) {
			first = at;
			count++;
		}
	}
	return first;
}

static void gather(struct span code, size_t first, struct cluster *cluster_ret)
{
	cluster_ret->where = (struct range){ .from = first, .to = first };
	cluster_ret->len = 0;
	for (size_t at = first; span_holds(code, at, INSTRUCTION_WORD); at += INSTRUCTION_WORD) {
		if (at - cluster_ret->where.to > LONGEST_GAP ||
		    cluster_ret->len == sizeof cluster_ret->text)
			break;
		if (!is_text_literal(code, at))
			continue;
		memcpy(cluster_ret->text + cluster_ret->len, code.data + at, INSTRUCTION_WORD);
		cluster_ret->len += INSTRUCTION_WORD;
		cluster_ret->where.to = at + INSTRUCTION_WORD;
	}
}

/* The end of a suffix may be in a literal that is too short to be known as text. */
static bool holds_source_suffix(struct span word)
{
	for (size_t dot = 0; dot < word.len; dot++) {
		size_t end = dot + 1;

		if (word.data[dot] != '.' || (dot && !is_alnum(word.data[dot - 1])))
			continue;
		while (end < word.len && is_alnum(word.data[end]))
			end++;

		uint8_t name[1 + INSTRUCTION_WORD] = { 'k' };
		memcpy(name + 1, word.data + dot, end - dot);
		if (end == word.len ? starts_source_suffix(span_from(word, dot + 1))
				    : has_source_suffix(
					      (struct span){ .data = name, .len = 1 + end - dot }))
			return true;
	}
	return false;
}

/* Whether a usual top folder starts in the literal at `at`, and goes on in one nearby. */
static bool starts_top_folder(struct span text, size_t at)
{
	size_t reach = (size_t)SHUFFLE * INSTRUCTION_WORD;
	uint8_t pair[2 * INSTRUCTION_WORD];
	struct span joined = { .data = pair, .len = sizeof pair };

	memcpy(pair, text.data + at, INSTRUCTION_WORD);
	for (size_t next = at - min_size(at, reach); next < min_size(text.len, at + reach);
	     next += INSTRUCTION_WORD) {
		memcpy(pair + INSTRUCTION_WORD, text.data + next, INSTRUCTION_WORD);
		if (usual_top_folder(span_from(joined, next_separator(joined, 0))))
			return true;
	}
	return false;
}

static bool has_path(struct span text)
{
	return !paths_in_text(text, keep_first_path, &(struct path){ 0 });
}

/* The literals may be in another order than the text, so a suffix or a top folder in any of them is
 * enough. */
static bool holds_path(struct span text, bool *source_ret)
{
	bool rooted = false;

	*source_ret = false;
	for (size_t at = 0; at < text.len; at += INSTRUCTION_WORD) {
		*source_ret |= holds_source_suffix(span_cut(text, at, INSTRUCTION_WORD));
		rooted |= starts_top_folder(text, at);
	}
	if (*source_ret || rooted)
		return true;
	for (size_t at = 0; at < text.len; at += INSTRUCTION_WORD)
		if (path_root(span_from(text, at)) && has_path(span_from(text, at)) &&
		    !span_has(span_string(span_from(text, at)), " "))
			return true;
	return has_path(text);
}

static long best_evidence(struct span text, long extra_per_byte)
{
	long best = 0, bits = 0;

	for (size_t at = 0; at < text.len; at++) {
		bits += name_evidence(text, (struct range){ .from = at, .to = at + 1 }) +
			extra_per_byte;
		bits = bits > 0 ? bits : 0;
		best = bits > best ? bits : best;
	}
	return best;
}

bool paths_in_literals(struct span code, size_t word, bool prints, struct literals_seen *seen,
		       literal_path_fn *each, void *context)
{
	struct cluster cluster;

	if (word < seen->to || !span_holds(code, word, INSTRUCTION_WORD) ||
	    !is_text_literal(code, word))
		return true;
	gather(code, first_literal_near(code, word, seen->to), &cluster);
	seen->to = max_size(word + INSTRUCTION_WORD, cluster.where.to);

	struct literal_path path = { .where = cluster.where,
				     .text = { .data = cluster.text, .len = cluster.len } };
	seen->names |= best_evidence(path.text, 0) >= BITS_OF_NAMES;
	if (best_evidence(path.text, EXTRA_BITS_PER_BYTE) <
		    (prints ? BITS_UNDER_PRINTF : CONVINCING_BITS) ||
	    !holds_path(path.text, &path.source))
		return true;
	seen->path = true;
	return each(context, &path);
}
