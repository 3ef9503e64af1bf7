#include "detect/instructions/store_decoding.h"

#include "code/amdgpu/decode.h"

#define IS_DS(word) ((word) >> 26 == 0x36)
#define IS_FLAT(word) ((word) >> 26 == 0x37) /* global and scratch too */
#define IS_BUFFER(word) ((word) >> 26 == 0x38)
#define IS_FLAT_GFX12(word) ((word) >> 26 == 0x3b)
#define IS_BUFFER_GFX12(word) ((word) >> 26 == 0x31)

#define OFFSET_BITS 12

struct operation {
	uint8_t flat[OPCODE_SET_COUNT]; /* and buffer */
	uint8_t ds[OPCODE_SET_COUNT];
	uint8_t size;
	bool from_high_half;
};

static const struct operation operations[] = {
	{ .flat = { 0x18, 0x18, 0x18 }, .ds = { 0x1e, 0x1e, 0x1e }, .size = 1 },
	{ .flat = { 0x19, 0x19, 0x24 },
	  .ds = { 0x54, 0xa0, 0xa0 },
	  .size = 1,
	  .from_high_half = true },
	{ .flat = { 0x1a, 0x1a, 0x19 }, .ds = { 0x1f, 0x1f, 0x1f }, .size = 2 },
	{ .flat = { 0x1b, 0x1b, 0x25 },
	  .ds = { 0x55, 0xa1, 0xa1 },
	  .size = 2,
	  .from_high_half = true },
	{ .flat = { 0x1c, 0x1c, 0x1a }, .ds = { 0x0d, 0x0d, 0x0d }, .size = 4 },
	{ .flat = { 0x1d, 0x1d, 0x1b }, .ds = { 0x4d, 0x4d, 0x4d }, .size = 8 },
	{ .flat = { 0x1e, 0x1f, 0x1c }, .ds = { 0xde, 0xde, 0xde }, .size = 12 },
	{ .flat = { 0x1f, 0x1e, 0x1d }, .ds = { 0xdf, 0xdf, 0xdf }, .size = 16 },
};

bool gpu_may_have(struct span gpu, enum opcode_set opcodes)
{
	enum generation generation = generation_of(gpu);

	if (generation == GENERATION_UNKNOWN)
		return true;
	return opcodes == (generation == GFX9    ? OPCODES_GFX9
			   : generation == GFX10 ? OPCODES_GFX10
						 : OPCODES_GFX11);
}

bool may_store(uint8_t top)
{
	uint32_t word = (uint32_t)top << 24;

	return IS_DS(word) || IS_FLAT(word) || IS_BUFFER(word) || IS_FLAT_GFX12(word) ||
	       IS_BUFFER_GFX12(word);
}

struct store_instruction store_at(struct span code, size_t at, enum opcode_set opcodes)
{
	uint32_t first = word_at(code, at, 0), second = word_at(code, at, 1);
	struct store_instruction store = { .vgpr = bit_field(second, 8, 8),
					   .offset = bit_field(first, 0, OFFSET_BITS) };
	unsigned number;

	if (IS_DS(first)) {
		number = bit_field(first, opcodes == OPCODES_GFX9 ? 17 : 18, 8);
	} else if (IS_FLAT(first) || IS_BUFFER(first)) {
		number = bit_field(first, 18, 7);
	} else if (opcodes == OPCODES_GFX11 && (IS_FLAT_GFX12(first) || IS_BUFFER_GFX12(first))) {
		number = bit_field(first, 14, 8);
		store.vgpr = bit_field(second, IS_FLAT_GFX12(first) ? 23 : 0, 8);
		store.offset = bit_field(word_at(code, at, 2), 8, OFFSET_BITS);
	} else {
		return store;
	}
	for (size_t i = 0; i < COUNT_OF(operations); i++) {
		const struct operation *operation = &operations[i];

		if (number == (IS_DS(first) ? operation->ds : operation->flat)[opcodes]) {
			store.size = operation->size;
			store.from_high_half = operation->from_high_half;
		}
	}
	return store;
}
