#include "code/amdgpu/traps.h"

#include "code/amdgpu/instructions.h"

#define IS_SOPP(word) ((word) >> 23 == 0x17f)
/* The operand of s_trap that makes the runtime end the program. */
#define ABORT 2
/* How far the setting up of a call reaches on either side of an argument, in bytes. */
#define CALL_REACH 512

/* The opcodes of one family of GPUs. Those of s_setpc_b64 and s_swappc_b64 follow s_getpc_b64's. */
struct opcodes {
	unsigned get_pc;
	unsigned trap, end;
	uint64_t branches; /* a bit for each opcode */
};

static const struct opcodes families[] = {
	{ .get_pc = 0x1c, .trap = 0x12, .end = 0x01, .branches = 0x078003f4 },    /* gfx8, gfx9 */
	{ .get_pc = 0x1f, .trap = 0x12, .end = 0x01, .branches = 0x078003f4 },    /* gfx10 */
	{ .get_pc = 0x47, .trap = 0x10, .end = 0x30, .branches = 0x7ff00000000 }, /* gfx11 on */
};

static struct range near_to(struct address_taker taker)
{
	return (struct range){ .from = taker.at -
				       min_size(taker.at - taker.function.from, CALL_REACH),
			       .to = min_size(taker.function.to, taker.at + CALL_REACH) };
}

/* Code tells its family by how it takes an address. NULL if it takes none. */
static const struct opcodes *family_of(struct address_taker taker)
{
	struct span code = span_range(taker.file, near_to(taker));
	struct address_use use;
	bool takes_address = next_address_use(code, &(size_t){ 0 }, &use);

	for (size_t i = 0; takes_address && i < COUNT_OF(families); i++)
		if (bit_field(word_at(code, use.pc - INSTRUCTION_WORD, 0), 8, 8) ==
		    families[i].get_pc)
			return &families[i];
	return NULL;
}

static bool is_sop1(uint32_t word, unsigned opcode)
{
	return IS_SOP1(word) && bit_field(word, 8, 8) == opcode;
}

static bool is_sopp(uint32_t word, unsigned opcode)
{
	return IS_SOPP(word) && bit_field(word, 16, 7) == opcode;
}

static bool leaves(const struct opcodes *family, uint32_t word)
{
	return is_sop1(word, family->get_pc + 1) || word == (0x17fu << 23 | family->end << 16);
}

bool always_traps(struct address_taker taker, struct range function)
{
	const struct opcodes *family = family_of(taker);
	struct span code = span_range(taker.file, function);
	bool has_trap = false;

	/* Most functions return near their end. */
	for (size_t count = code.len / INSTRUCTION_WORD; family && count; count--) {
		uint32_t word = word_at(code, 0, count - 1);

		if (leaves(family, word))
			return false;
		has_trap |= is_sopp(word, family->trap) && bit_field(word, 0, 16) == ABORT;
	}
	return has_trap;
}

static bool is_straight(const struct opcodes *family, struct span code)
{
	for (size_t i = 0; i < code.len / INSTRUCTION_WORD; i++) {
		uint32_t word = word_at(code, 0, i);
		unsigned opcode = bit_field(word, 16, 7);

		if (leaves(family, word) ||
		    (IS_SOPP(word) && opcode < 64 && family->branches >> opcode & 1))
			return false;
	}
	return true;
}

size_t straight_call(struct address_taker taker)
{
	const struct opcodes *family = family_of(taker);
	struct span file = taker.file;
	struct range near = near_to(taker);
	size_t call = taker.at, callee = 0, first = taker.at;
	struct address_use use;

	while (family && call < near.to && !is_sop1(word_at(file, call, 0), family->get_pc + 2))
		call += INSTRUCTION_WORD;
	if (!family || call >= near.to)
		return 0;
	for (size_t from = near.from; next_address_use(span_cut(file, 0, call), &from, &use);) {
		unsigned target = bit_field(word_at(file, use.pc - INSTRUCTION_WORD, 0), 16, 7);

		if (target == SCALAR_SOURCE(word_at(file, call, 0))) {
			callee = use.pc + use.distance;
			first = min_size(taker.at, use.pc);
		}
	}
	return is_straight(family, span_cut(file, first, call - first)) ? callee : 0;
}
