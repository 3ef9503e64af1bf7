#include "detect/instructions/path_search.h"

#include "code/amdgpu/moves.h"
#include "detect/instructions/stored_paths.h"
#include "detect/path_evidence.h"
#include "detect/text_runs.h"

/* The low byte of a word whose source operand is a '/'. */
#define SLASH_OPERAND INLINE_CONSTANT('/')

typedef uint8_t block __attribute__((vector_size(16)));

/* Marks the leads in a block. A lead is a byte at which a closer look starts: a separator, or a '/'
 * as an operand. */
static block leads_in(const uint8_t *bytes)
{
	/* Elsewhere than in a word's low byte, this matches a separator again. */
	static const block operand = { SLASH_OPERAND, '/', '/', '/', SLASH_OPERAND, '/', '/', '/',
				       SLASH_OPERAND, '/', '/', '/', SLASH_OPERAND, '/', '/', '/' };
	block b;

	memcpy(&b, bytes, sizeof b);
	return (block)((b == '/') | (b == '\\') | (b == operand));
}

static bool is_lead(struct span code, size_t at)
{
	return is_separator(code.data[at]) ||
	       (at % INSTRUCTION_WORD == 0 && code.data[at] == SLASH_OPERAND);
}

/* The start of the first block from `at` on that may hold a lead, or of the last few bytes of the
 * code. */
static size_t skip_blocks(struct span code, size_t at)
{
	for (; code.len - at >= 2 * sizeof(block); at += 2 * sizeof(block)) {
		block first = leads_in(code.data + at);
		block both = first | leads_in(code.data + at + sizeof(block));
		uint64_t any[2];

		memcpy(any, &both, sizeof any);
		if (any[0] | any[1]) {
			memcpy(any, &first, sizeof any);
			return any[0] | any[1] ? at : at + sizeof(block);
		}
	}
	return at;
}

/* A '/' is an operand of a move's first or second word, and a '\' is the literal after those. */
static bool moves_separator(struct span code, size_t word)
{
	struct range near = { .from = word - min_size(word, (size_t)2 * INSTRUCTION_WORD),
			      .to = word + 1 };

	if (code.data[word] == SLASH_OPERAND)
		return moves_character(code, near, '/');
	return word_at(code, word, 0) == '\\' && moves_character(code, near, '\\');
}

struct progress {
	size_t text_done;
	struct literals_seen literals;
	bool moves_separator;
};

static bool follow_lead(const struct instruction_search *s, size_t at, struct progress *p)
{
	size_t word = at - at % INSTRUCTION_WORD;

	if (at == word && moves_separator(s->code, word))
		p->moves_separator = true;
	if (!is_separator(s->code.data[at]))
		return true;
	if (at >= p->text_done) {
		struct range run = candidate_run_at(s->code, at);

		p->text_done = run.to;
		if (run.to && !paths_among_instructions(s->code, run, s->in_text, s->context))
			return false;
	}
	return paths_in_literals(s->code, word, s->prints, &p->literals, s->in_literals,
				 s->context);
}

bool paths_in_instructions(const struct instruction_search *s)
{
	struct progress p = { 0 };

	for (size_t at = 0; (at = skip_blocks(s->code, at)) < s->code.len;)
		for (size_t end = min_size(s->code.len, at + sizeof(block)); at < end; at++)
			if (is_lead(s->code, at) && !follow_lead(s, at, &p))
				return false;
	if (!p.moves_separator && !p.literals.names)
		return true;
	/* If literals held a path, wider stores would only report the same path again. */
	return paths_in_stores(s->code, s->gpu, p.literals.path, s->in_stores, s->context);
}
