#include "code/amdgpu/registers.h"

#include "code/amdgpu/moves.h"

/* How far back the last value of a vector register is looked for, in instructions. */
#define VALUE_REACH 1024
#define NO_REGISTER 0x200
#define EXEC 126
#define LONGEST_MATRIX 32

enum { S_SUB_U32 = 1, S_SUB_I32 = 3, S_SUB_U64 = 0x54, S_MOVK = 0, S_ADDK_GFX9 = 0x0e };
enum { FIRST_SAVE_EXEC = 0x20 };
enum { V_MOV = 1, V_READFIRSTLANE = 2, DUAL_MOV = 8, FIRST_VOP3_OF_VOP2 = 0x100 };
enum { FIRST_PREFETCH = 0x24, FIRST_STORE = 24, LAST_STORE = 31 };

/* clang-format off */
static const struct opcodes {
	uint16_t last_scalar_move;  /* of SOP1 */
	uint16_t scalar_select;     /* of SOP2; the one for 64 bits follows it */
	/* Of VOP3: */
	uint16_t select, read_lane; /* v_writelane_b32 follows the latter */
	uint16_t subtract, subtract_reversed, subtract_64;
	uint16_t three_sources[2];  /* from and to */
} opcodes[GENERATION_UNKNOWN] = {
	[GFX9] = { 3, 0x0a, 0x100, 0x289, 0x11a, 0x11b, 0, { 0x1c0, 0x280 } },
	[GFX10] = { 6, 0x0a, 0x101, 0x360, 0x310, 0x319, 0, { 0x140, 0x180 } },
	[GFX11] = { 3, 0x30, 0x101, 0x360, 0x301, 0x302, 0, { 0x200, 0x300 } },
	[GFX12] = { 3, 0x30, 0x101, 0x360, 0x301, 0x302, 0, { 0x200, 0x300 } },
	[GFX12_5] = { 3, 0x30, 0x101, 0x360, 0x301, 0x302, 0x129, { 0x200, 0x300 } },
};
/* clang-format on */

/* An address that is subtracted from another gives a distance, which is as good as a copy. */
static unsigned use_by_scalar(const struct opcodes *known, const struct instruction *i,
			      bool is_first)
{
	if (i->encoding == ENCODING_SOPC || (unsigned)i->opcode - known->scalar_select < 2)
		return ADDRESS_COPIED;
	if (i->opcode == S_SUB_U32 || i->opcode == S_SUB_I32 || i->opcode == S_SUB_U64)
		return is_first ? ADDRESS_LESSENED : ADDRESS_COPIED;
	return ADDRESS_INDEXED;
}

/* `opcode` is the one that the instruction has, or would have, as a VOP3. */
static unsigned use_by_vector(const struct opcodes *known, unsigned opcode, bool is_first)
{
	if (opcode < FIRST_VOP3_OF_VOP2 || opcode == known->select ||
	    opcode == known->read_lane + 1U)
		return ADDRESS_COPIED;
	if (opcode == known->subtract || opcode == known->subtract_64 ||
	    opcode == known->subtract_reversed)
		return is_first != (opcode == known->subtract_reversed) ? ADDRESS_LESSENED
									: ADDRESS_COPIED;
	return ADDRESS_INDEXED;
}

static bool vop3_reads(const struct opcodes *known, const struct instruction *i, unsigned reg)
{
	bool has_third =
		i->opcode >= known->three_sources[0] && i->opcode < known->three_sources[1];

	return bit_field(i->second, 0, 9) == reg || bit_field(i->second, 9, 9) == reg ||
	       (has_third && bit_field(i->second, 18, 9) == reg);
}

static unsigned use_by_pair(const struct instruction *i, unsigned reg)
{
	unsigned use = 0;

	if (VECTOR_SOURCE(i->word) == reg)
		use |= bit_field(i->word, 22, 4) == DUAL_MOV ? ADDRESS_COPIED : ADDRESS_INDEXED;
	if (VECTOR_SOURCE(i->second) == reg)
		use |= bit_field(i->word, 17, 5) == DUAL_MOV ? ADDRESS_COPIED : ADDRESS_INDEXED;
	return use;
}

static bool adds_register(enum generation generation, const struct instruction *load)
{
	/* gfx9 has one bit for "the offset is a number", and one for "add a register too". */
	if (generation == GFX9)
		return !bit_field(load->word, 17, 1) || bit_field(load->word, 14, 1);
	return bit_field(load->second, 25, 7) != (generation == GFX10 ? 0x7d : 0x7c);
}

static bool is_constant(unsigned source)
{
	return source >= INLINE_CONSTANT(0) && source <= LITERAL;
}

enum write { WRITES_NOTHING, WRITES_CONSTANT, WRITES_OTHER };

static enum write write_by_pair(const struct instruction *i, unsigned reg)
{
	unsigned x = bit_field(i->second, 24, 8), y = bit_field(i->second, 17, 7) << 1 | (~x & 1);

	if (x != reg && y != reg)
		return WRITES_NOTHING;

	unsigned opcode = x == reg ? bit_field(i->word, 22, 4) : bit_field(i->word, 17, 5);
	return opcode == DUAL_MOV && is_constant(VECTOR_SOURCE(x == reg ? i->word : i->second))
		       ? WRITES_CONSTANT
		       : WRITES_OTHER;
}

/* What it leaves in the vector register `reg`. A result may be several registers long, and counts
 * as the longest that its sort of instruction has. */
static enum write write_to_vector(enum generation generation, const struct instruction *i,
				  unsigned reg)
{
	unsigned first = NO_REGISTER, most = 2;

	switch (i->encoding) {
	case ENCODING_VOPD:
		return write_by_pair(i, reg);
	case ENCODING_VOP1:
	case ENCODING_VOP2:
		first = bit_field(i->word, 17, 8);
		if (i->encoding != ENCODING_VOP1 || i->opcode != V_MOV)
			break;
		if (first == reg && is_constant(VECTOR_SOURCE(i->word)))
			return WRITES_CONSTANT;
		most = 1;
		break;
	case ENCODING_VOP3:
		first = i->opcode >= FIRST_VOP3_OF_VOP2 ? bit_field(i->word, 0, 8) : NO_REGISTER;
		break;
	case ENCODING_VOP3P:
		first = bit_field(i->word, 0, 8);
		most = LONGEST_MATRIX;
		break;
	case ENCODING_FLAT:
		if (i->opcode < FIRST_STORE || i->opcode > LAST_STORE)
			first = bit_field(i->second, generation >= GFX12 ? 0 : 24, 8);
		/* Of each eight loads, the last three are of up to four words. */
		most = i->opcode < FIRST_STORE && i->opcode % 8 <= 4 ? 1 : 4;
		break;
	case ENCODING_OTHER:
		return WRITES_OTHER;
	default:
		break;
	}
	return reg - first < most ? WRITES_OTHER : WRITES_NOTHING;
}

/* Whether a vector register may hold something else behind it than what was last written: a callee
 * may change it, or lanes may wake that missed the write. s_or_saveexec_b64 and its like are of
 * SOP1, and do not name the mask of lanes. */
static bool ends_certainty(enum generation generation, const struct instruction *i)
{
	if (i->flow == FLOW_GET_PC || i->flow == FLOW_BRANCH)
		return false;
	return i->flow || writes_scalar(generation, i, EXEC) ||
	       writes_scalar(generation, i, EXEC + 1) ||
	       (i->encoding == ENCODING_SOP1 && i->opcode >= FIRST_SAVE_EXEC);
}

/* An access to global memory always adds a vector register, which for a fixed place holds a
 * constant. One that is set before a loop, or on one of two paths, may be an index all the same. */
static unsigned use_by_access(enum generation generation, struct span code,
			      const struct instruction *all, size_t number)
{
	uint32_t offsets = word_at(code, all[number].at, generation >= GFX12 ? 2 : 1);

	/* There, s_set_vgpr_msb can make one number stand for several registers. */
	if (generation == GFX12_5)
		return ADDRESS_INDEXED;
	for (size_t i = number; i-- > number - min_size(number, VALUE_REACH);) {
		if (all[i + 1].is_target || ends_certainty(generation, &all[i]))
			break;

		enum write write = write_to_vector(generation, &all[i], bit_field(offsets, 0, 8));

		if (write != WRITES_NOTHING)
			return write == WRITES_CONSTANT ? ADDRESS_ACCESSED : ADDRESS_INDEXED;
	}
	return ADDRESS_INDEXED;
}

static bool access_has_base(enum generation generation, const struct instruction *i, unsigned reg)
{
	enum { GLOBAL = 2 };

	if (generation >= GFX12)
		return bit_field(i->word, 24, 2) == GLOBAL && bit_field(i->word, 0, 7) == reg;
	return bit_field(i->word, generation == GFX11 ? 16 : 14, 2) == GLOBAL &&
	       bit_field(i->second, 16, 7) == reg;
}

static bool buffer_has_base(enum generation generation, const struct instruction *i, unsigned reg)
{
	unsigned top = i->word >> 26;

	if (generation >= GFX12)
		return top == 0x31 && bit_field(i->second, 9, 7) == reg;
	return (top == 0x38 || top == 0x3a) && 4 * bit_field(i->second, 16, 5) == reg;
}

unsigned use_of_pair(enum generation generation, struct span code, const struct instruction *all,
		     size_t number, unsigned reg)
{
	const struct opcodes *known = &opcodes[generation];
	const struct instruction *i = &all[number];
	bool is_first = VECTOR_SOURCE(i->word) == reg;

	switch (i->encoding) {
	case ENCODING_SOP1:
		if (SCALAR_SOURCE(i->word) != reg || i->flow == FLOW_GET_PC)
			return 0;
		return i->flow || i->opcode <= known->last_scalar_move ? ADDRESS_COPIED
								       : ADDRESS_INDEXED;
	case ENCODING_SOP2:
	case ENCODING_SOPC:
		return SCALAR_SOURCE(i->word) == reg || bit_field(i->word, 8, 8) == reg
			       ? use_by_scalar(known, i, SCALAR_SOURCE(i->word) == reg)
			       : 0;
	case ENCODING_SOPK:
		return i->opcode == (generation == GFX9 ? S_ADDK_GFX9 : S_ADDK_GFX9 + 1) &&
				       SCALAR_TARGET(i->word) == reg
			       ? ADDRESS_INDEXED
			       : 0;
	case ENCODING_SMEM:
		if (2 * bit_field(i->word, 0, 6) != reg ||
		    (generation >= GFX12 && i->opcode >= FIRST_PREFETCH))
			return 0;
		return adds_register(generation, i) ? ADDRESS_INDEXED : ADDRESS_ACCESSED;
	case ENCODING_VOP1:
	case ENCODING_VOPC:
		return is_first ? ADDRESS_COPIED : 0;
	case ENCODING_VOP2:
		return is_first ? use_by_vector(known, FIRST_VOP3_OF_VOP2 + i->opcode, true) : 0;
	case ENCODING_VOP3:
		return vop3_reads(known, i, reg)
			       ? use_by_vector(known, i->opcode, VECTOR_SOURCE(i->second) == reg)
			       : 0;
	case ENCODING_VOP3P:
		return vop3_reads(known, i, reg) ? ADDRESS_COPIED : 0;
	case ENCODING_VOPD:
		return use_by_pair(i, reg);
	case ENCODING_FLAT:
		return access_has_base(generation, i, reg)
			       ? use_by_access(generation, code, all, number)
			       : 0;
	default:
		return buffer_has_base(generation, i, reg) ? ADDRESS_INDEXED : 0;
	}
}

/* At least. The first five opcodes load 1, 2, 4, 8 and 16 words, and gfx12 has no scalar stores. */
static unsigned words_loaded(enum generation generation, unsigned opcode)
{
	return opcode < 5 ? 1U << opcode : generation >= GFX12 && opcode < 32;
}

bool writes_scalar(enum generation generation, const struct instruction *i, unsigned reg)
{
	switch (i->encoding) {
	case ENCODING_SOP1:
	case ENCODING_SOP2:
		return i->flow != FLOW_JUMP_TO_REGISTER && SCALAR_TARGET(i->word) == reg;
	case ENCODING_SOPK:
		return (i->opcode == S_MOVK || i->flow == FLOW_CALL) &&
		       SCALAR_TARGET(i->word) == reg;
	case ENCODING_SMEM:
		return reg - bit_field(i->word, 6, 7) < words_loaded(generation, i->opcode);
	case ENCODING_VOP1:
		return i->opcode == V_READFIRSTLANE && bit_field(i->word, 17, 8) == reg;
	case ENCODING_VOP3:
		return (i->opcode < FIRST_VOP3_OF_VOP2 ||
			i->opcode == opcodes[generation].read_lane) &&
		       bit_field(i->word, 0, 8) == reg;
	default:
		return false;
	}
}
