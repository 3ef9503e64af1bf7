#include "code/amdgpu/moves.h"

#define LARGEST_INLINE 64

/* Operations, by the encoding that they are numbered in. */
#define SOP1_MOV_B32 0
#define SOP1_MOV_B32_GFX10 3
#define SOP1_MOV_B64 1
#define VOP1_MOV_B32 1
#define VOP1_MOV_B64_GFX9 0x38
#define VOP1_MOV_B64 0x1d
#define VOP1_MOV_B16 0x1c
#define VOPD_MOV_B32 8

/* The upper halves of first words. */
#define VOP3_MOV_B32_GFX9 0xd141
#define VOP3_MOV_B32 0xd581
#define VOP3_MOV_B16 0xd59c

#define IS_MOVK(word) ((word) >> 23 == 0x160)
#define IS_VOPD3(word) ((word) >> 24 == 0xcf) /* gfx12.5 */

static struct move move_of(unsigned target, unsigned source, uint32_t literal)
{
	struct move move = { .target = target, .is_constant = true };

	if (source == LITERAL)
		move.source = literal;
	else if (source - INLINE_CONSTANT(0) <= LARGEST_INLINE)
		move.source = source - INLINE_CONSTANT(0);
	else
		move = (struct move){ .target = target, .source = source };
	return move;
}

static struct move *add_vector_move(struct moves *moves, unsigned vgpr, uint32_t source_word,
				    uint32_t literal)
{
	moves->at[moves->len] =
		move_of(FIRST_VECTOR_REGISTER + vgpr, VECTOR_SOURCE(source_word), literal);
	return &moves->at[moves->len++];
}

/* Other families give these numbers to operations on one register. So the upper register is left
 * alone unless the source has an upper half too. */
static void add_pair(struct moves *moves, unsigned target, unsigned source, uint32_t low,
		     uint32_t high)
{
	struct move move = move_of(target, source == LITERAL_64 ? LITERAL : source, low);

	moves->at[moves->len++] = move;
	if ((move.is_constant && source != LITERAL_64) ||
	    max_size(target, source) + 1 == REGISTER_COUNT)
		return;
	move.target++;
	move.source = move.is_constant ? high : source + 1;
	moves->at[moves->len++] = move;
}

static void read_vop1(uint32_t word, uint32_t second, uint32_t third, struct moves *moves)
{
	unsigned operation = bit_field(word, 9, 8), vgpr = bit_field(word, 17, 8);

	if (operation == VOP1_MOV_B32)
		add_vector_move(moves, vgpr, word, second);
	if (operation == VOP1_MOV_B16)
		add_vector_move(moves, bit_field(vgpr, 0, 7), word, second)->part =
			bit_field(vgpr, 7, 1) ? PART_HIGH_HALF : PART_LOW_HALF;
	if (operation == VOP1_MOV_B64 || operation == VOP1_MOV_B64_GFX9)
		add_pair(moves, FIRST_VECTOR_REGISTER + vgpr, VECTOR_SOURCE(word), second, third);
}

/* Of the two targets one is even and one odd, so the second lacks its lowest bit. */
static void read_vopd(uint32_t first, uint32_t second, uint32_t literal, struct moves *moves)
{
	unsigned x = bit_field(second, 24, 8), y = bit_field(second, 17, 7) << 1 | (~x & 1);

	if (bit_field(first, 22, 4) == VOPD_MOV_B32)
		add_vector_move(moves, x, first, literal);
	if (bit_field(first, 17, 5) == VOPD_MOV_B32)
		add_vector_move(moves, y, second, literal);
}

static void read_vopd3(uint32_t first, uint32_t second, uint32_t third, struct moves *moves)
{
	if (bit_field(first, 18, 6) == VOPD_MOV_B32)
		add_vector_move(moves, bit_field(third, 0, 8), first, 0);
	if (bit_field(first, 12, 6) == VOPD_MOV_B32)
		add_vector_move(moves, bit_field(third, 24, 8), second, 0);
}

static void read_sop1(uint32_t word, uint32_t second, uint32_t third, struct moves *moves)
{
	unsigned operation = bit_field(word, 8, 8), target = bit_field(word, 16, 7);

	if (operation == SOP1_MOV_B32 || operation == SOP1_MOV_B32_GFX10)
		moves->at[moves->len++] = move_of(target, SCALAR_SOURCE(word), second);
	if (operation == SOP1_MOV_B64)
		add_pair(moves, target, SCALAR_SOURCE(word), second, third);
}

bool may_move(uint8_t top)
{
	uint32_t word = (uint32_t)top << 24;

	return IS_VOP1(word) || IS_VOPD(word) || IS_VOPD3(word) || IS_MOVK(word) ||
	       IS_SOP1(word | 1 << 23) || top == VOP3_MOV_B32 >> 8 || top == VOP3_MOV_B32_GFX9 >> 8;
}

struct moves moves_at(struct span code, size_t at)
{
	uint32_t first = word_at(code, at, 0), second = word_at(code, at, 1);
	uint32_t third = word_at(code, at, 2);
	struct moves moves = { 0 };

	if (IS_VOP1(first))
		read_vop1(first, second, third, &moves);
	else if (IS_VOPD(first))
		read_vopd(first, second, third, &moves);
	else if (IS_VOPD3(first))
		read_vopd3(first, second, third, &moves);
	else if (first >> 16 == VOP3_MOV_B32 || first >> 16 == VOP3_MOV_B32_GFX9)
		add_vector_move(&moves, bit_field(first, 0, 8), second, third);
	else if (first >> 16 == VOP3_MOV_B16)
		add_vector_move(&moves, bit_field(first, 0, 8), second, third)->part =
			bit_field(first, 14, 1) ? PART_HIGH_HALF : PART_LOW_HALF;
	else if (IS_MOVK(first))
		moves.at[moves.len++] = move_of(bit_field(first, 16, 7), LITERAL, first & 0xffff);
	else if (IS_SOP1(first))
		read_sop1(first, second, third, &moves);
	return moves;
}

/* A char past ASCII is negative, in 16 bits or in 32. */
static bool is_move_of(struct move move, uint8_t character)
{
	uint16_t value = (uint16_t)move.source;

	return move.is_constant &&
	       (move.source == value || (int32_t)move.source == (int16_t)value) &&
	       (value == character || (int16_t)value == (int8_t)character);
}

bool moves_character(struct span code, struct range where, uint8_t character)
{
	for (size_t at = where.from; at < where.to; at += INSTRUCTION_WORD) {
		struct moves moves = moves_at(code, at);

		for (size_t i = 0; i < moves.len; i++)
			if (is_move_of(moves.at[i], character))
				return true;
	}
	return false;
}
