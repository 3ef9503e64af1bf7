/* The numbers are from AMD's instruction set manuals. */
#include "code/amdgpu/decode.h"

#define NOP 0xbf800000u
#define CODE_END 0xbf9f0000u
#define BITS(first, last) ((~0ull >> (63 - (last))) & (~0ull << (first)))

/* Source operands that bring one more word with them. */
#define SDWA 0xf9
#define DPP16 0xfa
#define DPP8 0xe9
#define DPP8_FETCHING 0xea

static const struct opcodes {
	uint64_t branches, ends; /* of SOPP, a bit for each */
	uint16_t go_to, trap;
	uint16_t get_pc; /* of SOP1; s_setpc_b64, s_swappc_b64 and s_rfe_b64 follow it */
	uint16_t call, set_register;
	uint32_t loops;      /* of SOPK: those that branch */
	uint64_t with_words; /* of VOP2: those that always have a literal */
} opcodes[GENERATION_UNKNOWN] = {
	/* clang-format off */
	[GFX9] = { BITS(4, 9) | BITS(23, 26), BITS(1, 1) | BITS(27, 27) | BITS(30, 30), 2, 18,
		   0x1c, 0x15, 0x14, BITS(16, 16), BITS(23, 24) | BITS(36, 37) },
	[GFX10] = { BITS(4, 9) | BITS(23, 26), BITS(1, 1) | BITS(27, 27) | BITS(30, 31), 2, 18,
		    0x1f, 0x16, 0x15, BITS(27, 28), BITS(32, 33) | BITS(44, 45) | BITS(55, 56) },
	[GFX11] = { BITS(33, 42), BITS(31, 31) | BITS(48, 50), 32, 16,
		    0x47, 0x14, 0x13, BITS(22, 23), BITS(44, 45) | BITS(55, 56) },
	[GFX12] = { BITS(33, 42), BITS(31, 31) | BITS(48, 50), 32, 16,
		    0x47, 0x14, 0x13, 0, BITS(44, 45) | BITS(55, 56) },
	[GFX12_5] = { BITS(33, 42), BITS(31, 31) | BITS(48, 50), 32, 16,
		      0x47, 0x14, 0x13, 0, BITS(44, 45) | BITS(55, 56) },
	/* clang-format on */
};

enum { GFX9_JOIN = 0x2e, GFX9_FORK = 0x29, ADD_PC = 0x4b, S_FMAAK = 0x45, S_FMAMK = 0x46 };
enum { V_FMAMK_F64 = 0x23, V_FMAAK_F64 = 0x24, DUAL_FMAAK = 1, DUAL_FMAMK = 2 };

/* The encodings whose first two bits are set, by their next four. No words means none. */
static const struct {
	uint8_t encoding, words;
} long_forms[][16] = {
/* clang-format off */
#define FORM(name, words) { ENCODING_##name, words }
	[GFX9] = { [0] = FORM(SMEM, 2), [1] = FORM(OTHER, 2), [4] = FORM(VOP3, 2),
		   [5] = FORM(OTHER, 1), [6] = FORM(OTHER, 2), [7] = FORM(FLAT, 2),
		   [8] = FORM(OTHER, 2), [10] = FORM(OTHER, 2), [12] = FORM(OTHER, 2) },
	[GFX10] = { [2] = FORM(OTHER, 1), [3] = FORM(VOP3P, 2), [5] = FORM(VOP3, 2),
		    [6] = FORM(OTHER, 2), [7] = FORM(FLAT, 2), [8] = FORM(OTHER, 2),
		    [10] = FORM(OTHER, 2), [12] = FORM(OTHER, 2), [13] = FORM(SMEM, 2),
		    [14] = FORM(OTHER, 2) },
	[GFX11] = { [2] = FORM(VOPD, 2), [3] = FORM(VOP3P, 2), [5] = FORM(VOP3, 2),
		    [6] = FORM(OTHER, 2), [7] = FORM(FLAT, 2), [8] = FORM(OTHER, 2),
		    [10] = FORM(OTHER, 2), [12] = FORM(OTHER, 2), [13] = FORM(SMEM, 2),
		    [14] = FORM(OTHER, 2) },
	[GFX12] = { [1] = FORM(OTHER, 3), [2] = FORM(VOPD, 2), [3] = FORM(VOP3P, 2),
		    [4] = FORM(OTHER, 3), [5] = FORM(VOP3, 2), [6] = FORM(OTHER, 2),
		    [9] = FORM(OTHER, 3), [11] = FORM(FLAT, 3), [13] = FORM(SMEM, 2),
		    [14] = FORM(OTHER, 2) },
	/* clang-format on */
};

#define IMAGE_FORM 12

enum generation generation_of(struct span target)
{
	static const struct {
		const char *start;
		enum generation generation;
	} names[] = { { "gfx8", GFX9 },   { "gfx9", GFX9 },      { "gfx10", GFX10 },
		      { "gfx11", GFX11 }, { "gfx125", GFX12_5 }, { "gfx12-5", GFX12_5 },
		      { "gfx12", GFX12 } };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (span_starts(target, names[i].start))
			return names[i].generation;
	return GENERATION_UNKNOWN;
}

/* How many words follow the instruction because of this source operand. */
static size_t literal_words(enum generation generation, unsigned source)
{
	return source == LITERAL_64 && generation == GFX12_5 ? 2 : source == LITERAL;
}

static size_t modifier_words(enum generation generation, unsigned source)
{
	return source == DPP16 || (source == SDWA && generation <= GFX10) ||
	       ((source == DPP8 || source == DPP8_FETCHING) && generation >= GFX10);
}

static bool has_bit(uint64_t bits, unsigned number)
{
	return number < 64 && bits >> number & 1;
}

static enum flow flow_of_sopp(const struct opcodes *known, unsigned opcode)
{
	if (opcode == known->go_to)
		return FLOW_GOTO;
	if (has_bit(known->branches, opcode))
		return FLOW_BRANCH;
	if (has_bit(known->ends, opcode))
		return FLOW_END;
	return opcode == known->trap ? FLOW_TRAP : FLOW_ON;
}

static enum flow flow_of_sop1(enum generation generation, const struct instruction *i)
{
	static const enum flow in_a_row[] = { FLOW_GET_PC, FLOW_JUMP_TO_REGISTER,
					      FLOW_CALL_REGISTER, FLOW_OBSCURE };
	unsigned place = (unsigned)i->opcode - opcodes[generation].get_pc;

	if (place < COUNT_OF(in_a_row))
		return in_a_row[place];
	if (generation == GFX12_5 && i->opcode == ADD_PC)
		return literal_words(generation, SCALAR_SOURCE(i->word)) ? FLOW_GOTO : FLOW_OBSCURE;
	return generation == GFX9 && i->opcode == GFX9_JOIN ? FLOW_OBSCURE : FLOW_ON;
}

/* Each of these fills in all but the length, and returns that in words. */

static size_t decode_scalar(enum generation generation, struct instruction *i)
{
	const struct opcodes *known = &opcodes[generation];
	size_t first = literal_words(generation, SCALAR_SOURCE(i->word));
	size_t either = max_size(first, literal_words(generation, bit_field(i->word, 8, 8)));

	i->distance = INSTRUCTION_WORD * (int16_t)i->word;
	i->opcode = (uint16_t)bit_field(i->word, 16, 7);
	switch (i->word >> 23) {
	case 0x17f:
		i->encoding = ENCODING_SOPP;
		i->flow = (uint8_t)flow_of_sopp(known, i->opcode);
		return 1;
	case 0x17e:
		i->encoding = ENCODING_SOPC;
		return 1 + either;
	case 0x17d:
		i->encoding = ENCODING_SOP1;
		i->opcode = (uint16_t)bit_field(i->word, 8, 8);
		i->flow = (uint8_t)flow_of_sop1(generation, i);
		i->distance = (int32_t)i->second;
		return 1 + first;
	default:
		break;
	}
	if (i->word >> 28 == 0xb) {
		i->encoding = ENCODING_SOPK;
		i->opcode = (uint16_t)bit_field(i->word, 23, 5);
		if (i->opcode == known->call || has_bit(known->loops, i->opcode))
			i->flow = i->opcode == known->call ? FLOW_CALL : FLOW_BRANCH;
		return 1 + (i->opcode == known->set_register);
	}
	i->encoding = ENCODING_SOP2;
	i->opcode = (uint16_t)bit_field(i->word, 23, 7);
	if (generation == GFX9 && i->opcode == GFX9_FORK)
		i->flow = FLOW_OBSCURE;
	return 1 +
	       (generation >= GFX11 && (i->opcode == S_FMAAK || i->opcode == S_FMAMK) ? 1 : either);
}

static size_t decode_short_vector(enum generation generation, struct instruction *i)
{
	unsigned source = VECTOR_SOURCE(i->word), top = bit_field(i->word, 25, 6);
	size_t more = literal_words(generation, source) + modifier_words(generation, source);

	if (top >= 0x3e) {
		i->encoding = top == 0x3f ? ENCODING_VOP1 : ENCODING_VOPC;
		i->opcode = (uint16_t)bit_field(i->word, top == 0x3f ? 9 : 17, 8);
		return 1 + more;
	}
	i->encoding = ENCODING_VOP2;
	i->opcode = (uint16_t)top;
	if (generation == GFX12_5 && (top == V_FMAMK_F64 || top == V_FMAAK_F64))
		return 3;
	return 1 + (has_bit(opcodes[generation].with_words, top) ? 1 : more);
}

/* The words behind the first two of a VOP3 or VOP3P. gfx9 has none. */
static size_t words_of_sources(enum generation generation, uint32_t sources)
{
	for (unsigned shift = 0; generation >= GFX10 && shift < 27; shift += 9)
		if (bit_field(sources, shift, 9) == LITERAL)
			return 1;
	return generation >= GFX11 ? modifier_words(generation, VECTOR_SOURCE(sources)) : 0;
}

static bool pair_has_literal(const struct instruction *i)
{
	unsigned x = bit_field(i->word, 22, 4), y = bit_field(i->word, 17, 5);

	return VECTOR_SOURCE(i->word) == LITERAL || VECTOR_SOURCE(i->second) == LITERAL ||
	       x == DUAL_FMAAK || x == DUAL_FMAMK || y == DUAL_FMAAK || y == DUAL_FMAMK;
}

static size_t decode_long(enum generation generation, struct instruction *i)
{
	unsigned form = bit_field(i->word, 26, 4), variant = bit_field(i->word, 24, 2);
	size_t table = min_size(generation, GFX12), words = long_forms[table][form].words;

	i->encoding = long_forms[table][form].encoding;
	if (i->encoding == ENCODING_VOP3 && generation == GFX9 && bit_field(i->word, 23, 3) == 7)
		i->encoding = ENCODING_VOP3P;
	if (i->encoding == ENCODING_VOP3P && generation >= GFX11 && variant) {
		/* Interpolation, a load of parameters, and gfx12.5's long pair. */
		static const uint8_t variant_words[] = { 0, 2, 1, 3 };

		i->encoding = ENCODING_OTHER;
		return variant < 3 || generation == GFX12_5 ? variant_words[variant] : 0;
	}
	switch (i->encoding) {
	case ENCODING_VOP3:
	case ENCODING_VOP3P:
		i->opcode = (uint16_t)bit_field(i->word, 16, 10);
		return words + words_of_sources(generation, i->second);
	case ENCODING_VOPD:
		return words + pair_has_literal(i);
	case ENCODING_SMEM:
		i->opcode = (uint16_t)(generation >= GFX12 ? bit_field(i->word, 13, 6)
							   : bit_field(i->word, 18, 8));
		return words;
	case ENCODING_FLAT:
		i->opcode = (uint16_t)bit_field(i->word, generation >= GFX12 ? 14 : 18, 7);
		return words;
	default:
		break;
	}
	/* An image's addresses may be listed one by one. */
	if (form == IMAGE_FORM && generation == GFX10)
		return words + bit_field(i->word, 1, 2);
	return words + (form == IMAGE_FORM && generation == GFX11 && i->word & 1);
}

bool instruction_at(enum generation generation, struct span code, size_t at,
		    struct instruction *instruction_ret)
{
	struct instruction *i = instruction_ret;
	size_t words;

	*i = (struct instruction){ .at = at,
				   .word = word_at(code, at, 0),
				   .second = word_at(code, at, 1) };
	if (i->word >> 31 == 0)
		words = decode_short_vector(generation, i);
	else
		words = (i->word >> 30 == 2 ? decode_scalar : decode_long)(generation, i);
	i->len = (uint8_t)(words * INSTRUCTION_WORD);
	return words && span_holds(code, at, i->len);
}

size_t without_padding(struct span code)
{
	size_t len = code.len;

	for (; len && len % INSTRUCTION_WORD == 0; len -= INSTRUCTION_WORD) {
		uint32_t word = le32(code.data + len - INSTRUCTION_WORD);

		if (word && word != NOP && word != CODE_END)
			break;
	}
	return len;
}
