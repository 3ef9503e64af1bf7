/* The quick tests of a word's top byte must let through all that the decoders would read. */
#include "code/amdgpu/moves.h"
#include "detect/instructions/store_decoding.h"
#include "unit.h"

START_TEST(no_move_call_or_store_is_passed_over)
{
	uint8_t bytes[3 * INSTRUCTION_WORD] = { 0 };
	struct span code = SPAN_OF_OBJECT(bytes);
	size_t moves = 0, stores = 0;

	/* No decoder looks at the lowest byte to tell what an instruction is. */
	for (uint32_t upper = 0; upper < 1 << 24; upper++) {
		uint8_t top = (uint8_t)(upper >> 16);
		bool is_move, is_store = false;

		put_le(bytes, INSTRUCTION_WORD, upper << 8);
		is_move = moves_at(code, 0).len || is_call(upper << 8);
		for (enum opcode_set opcodes = 0; opcodes < OPCODE_SET_COUNT; opcodes++)
			is_store |= store_at(code, 0, opcodes).size != 0;
		if ((is_move && !may_move(top)) || (is_store && (!may_store(top) || may_move(top))))
			ck_abort_msg("%06x00 is passed over", upper);
		moves += is_move;
		stores += is_store;
	}
	ck_assert(moves && stores);
}
END_TEST

void add_instruction_tests(TCase *tests)
{
	tcase_add_test(tests, no_move_call_or_store_is_passed_over);
}
