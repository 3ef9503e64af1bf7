/* Follows constants from moves to stores, in the order of the code. Branches, and other writes to a
 * register, are ignored: that can add a character to a text, but a loop that was unrolled whole has
 * neither between a character's move and its store. */
#include "detect/instructions/stored_text.h"

#include "base/activity.h"
#include "code/amdgpu/moves.h"
#include "detect/instructions/store_decoding.h"

/* Bytes of code between two characters of one text, at most. */
#define LONGEST_GAP KIB
#define SHORTEST_TEXT 5
/* A longer text is offered in parts that overlap by half. */
#define LONGEST_TEXT 512
#define BLOCK (4 * KIB)
#define TOP_BYTE 3 /* of a word */
#define HALF_BITS 16
#define LOW_HALF 0xffffu

struct character {
	size_t at;
	uint16_t offset;
	uint8_t value;
};

struct character_run {
	struct character at[LONGEST_TEXT];
	size_t len;
	bool as_bytes;
};

struct constant_tracker {
	stored_text_fn *each;
	void *context;
	uint32_t registers[REGISTER_COUNT]; /* 0 where no constant is known */
	uint8_t last_moved;                 /* last character moved since a call */
	struct character_run bytes;
	struct character_run stores; /* of any width */
	struct character_run arguments;
};

static bool is_character(uint32_t value)
{
	return value >= ' ' && value <= UINT8_MAX;
}

static bool offer_in_order(const struct constant_tracker *f, const struct character_run *run,
			   struct range where)
{
	uint8_t text[LONGEST_TEXT];
	struct stored_text stored = { .where = where,
				      .text = { .data = text, .len = run->len },
				      .as_bytes = run->as_bytes };

	for (size_t i = 0; i < run->len; i++)
		text[i] = run->at[i].value;
	return f->each(f->context, &stored);
}

static int by_offset(const void *a, const void *b)
{
	const struct character *x = a, *y = b;

	return x->offset != y->offset ? order_of(x->offset, y->offset) : order_of(x->at, y->at);
}

static bool offer(const struct constant_tracker *f, const struct character_run *run)
{
	if (run->len < SHORTEST_TEXT)
		return true;

	struct range where = { .from = run->at[0].at,
			       .to = run->at[run->len - 1].at + INSTRUCTION_WORD };
	struct character_run sorted = *run;

	vec_sort(&sorted, by_offset);
	return offer_in_order(f, run, where) && offer_in_order(f, &sorted, where);
}

static bool add(const struct constant_tracker *f, struct character_run *run,
		struct character character)
{
	bool is_apart = run->len && character.at - run->at[run->len - 1].at > LONGEST_GAP;

	if (is_apart || run->len == LONGEST_TEXT) {
		size_t kept = is_apart ? 0 : LONGEST_TEXT / 2;

		if (!offer(f, run))
			return false;
		memmove(run->at, run->at + run->len - kept, kept * sizeof *run->at);
		run->len = kept;
	}
	run->at[run->len++] = character;
	return true;
}

static void follow_move(struct constant_tracker *f, struct move move)
{
	uint32_t value = move.is_constant ? move.source : f->registers[move.source];
	uint32_t *target = &f->registers[move.target];

	if (move.part == PART_LOW_HALF)
		*target = (*target & ~LOW_HALF) | (value & LOW_HALF);
	else if (move.part == PART_HIGH_HALF)
		*target = (*target & LOW_HALF) | value << HALF_BITS;
	else
		*target = value;
	if (move.target >= FIRST_VECTOR_REGISTER && is_character(value))
		f->last_moved = (uint8_t)value;
}

/* A register may hold one character, or several whose stores were merged. */
static bool add_characters(struct constant_tracker *f, struct character first, uint32_t value)
{
	for (uint32_t rest = value; rest; rest >>= 8)
		if (!is_character(rest & UINT8_MAX))
			return true;
	for (; value; value >>= 8, first.offset++) {
		first.value = (uint8_t)value;
		if (!add(f, &f->stores, first))
			return false;
	}
	return true;
}

static bool follow_store(struct constant_tracker *f, size_t at, struct store_instruction store)
{
	for (unsigned done = 0, source = FIRST_VECTOR_REGISTER + store.vgpr;
	     done < store.size && source < REGISTER_COUNT; done += sizeof(uint32_t), source++) {
		uint32_t value = f->registers[source] >> (store.from_high_half ? HALF_BITS : 0);

		if (store.size < sizeof value)
			value = bit_field(value, 0, 8 * store.size);

		struct character first = { .at = at,
					   .offset = (uint16_t)(store.offset + done),
					   .value = (uint8_t)value };
		if (store.size == 1 && is_character(value) && !add(f, &f->bytes, first))
			return false;
		if (!add_characters(f, first, value))
			return false;
	}
	return true;
}

static bool follow_call(struct constant_tracker *f, size_t at)
{
	struct character character = { .at = at, .value = f->last_moved };

	f->last_moved = 0;
	return !character.value || add(f, &f->arguments, character);
}

/* A call is of the same encoding as a scalar move. */
static bool follow_move_or_call(struct constant_tracker *f, struct span code, size_t at)
{
	struct moves moves = moves_at(code, at);

	for (size_t i = 0; i < moves.len; i++)
		follow_move(f, moves.at[i]);
	return !is_call(word_at(code, at, 0)) || follow_call(f, at);
}

/* Most words are neither. They are sorted out a block at a time, which takes no branch. */
static bool follow(struct constant_tracker *f, struct span code, enum opcode_set opcodes)
{
	enum { NEITHER, MOVE, STORE } sorts[UINT8_MAX + 1];
	size_t len = code.len - code.len % INSTRUCTION_WORD, places[BLOCK / INSTRUCTION_WORD];

	for (unsigned top = 0; top <= UINT8_MAX; top++)
		sorts[top] = may_move((uint8_t)top)    ? MOVE
			     : may_store((uint8_t)top) ? STORE
						       : NEITHER;
	for (size_t start = 0; start < len; start += BLOCK) {
		size_t count = 0, end = min_size(start + BLOCK, len);

		for (size_t at = start; at < end; at += INSTRUCTION_WORD) {
			places[count] = at;
			count += sorts[code.data[at + TOP_BYTE]] != NEITHER;
		}
		for (const size_t *at = places; at < places + count; at++)
			if (sorts[code.data[*at + TOP_BYTE]] == MOVE
				    ? !follow_move_or_call(f, code, *at)
				    : !follow_store(f, *at, store_at(code, *at, opcodes)))
				return false;
		if (activity_interrupted())
			return false;
	}
	return offer(f, &f->bytes) && offer(f, &f->stores) && offer(f, &f->arguments);
}

bool each_stored_text(struct span code, struct span gpu, stored_text_fn *each, void *context)
{
	for (enum opcode_set opcodes = 0; opcodes < OPCODE_SET_COUNT; opcodes++) {
		struct constant_tracker f = { .each = each,
					      .context = context,
					      .bytes.as_bytes = true };

		if (gpu_may_have(gpu, opcodes) && !follow(&f, code, opcodes))
			return false;
	}
	return true;
}
