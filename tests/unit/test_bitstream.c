/* The bitstream reader, on streams that LLVM would never write. */
#include "code/bitcode/bitstream.h"
#include "unit.h"

struct bits {
	uint8_t value, width;
};

#define DEFINE(count) \
	{ 2, 4 }, \
	{ \
		count, 5 \
	}
#define LITERAL(value) \
	{ 1, 1 }, \
	{ \
		value, 8 \
	}
#define FIXED(width) \
	{ 0, 1 }, { 1, 3 }, \
	{ \
		width, 5 \
	}
#define VBR(width) \
	{ 0, 1 }, { 2, 3 }, \
	{ \
		width, 5 \
	}
#define ARRAY \
	{ 0, 1 }, \
	{ \
		3, 3 \
	}
#define CHAR6 \
	{ 0, 1 }, \
	{ \
		4, 3 \
	}
#define BLOB \
	{ 0, 1 }, \
	{ \
		5, 3 \
	}
#define USE_FIRST \
	{ \
		4, 4 \
	}
#define MOST_BITS 24

/* One block with 4-bit abbreviation ids, which holds `content`. */
static struct span block_of(const struct bits *content, uint8_t bytes[64])
{
	size_t at = 96;

	memset(bytes, 0, 64);
	put_le(bytes, 4, 0xdec04342);
	put_le(bytes + 4, 4, 1 | 8 << 2 | 4 << 10);
	for (; content->width; content++)
		for (unsigned i = 0; i < content->width; i++, at++)
			bytes[at / 8] |= (uint8_t)((content->value >> i & 1) << at % 8);
	at = align_up(at + 4, 32);
	put_le(bytes + 8, 4, at / 32 - 3);
	return (struct span){ .data = bytes, .len = at / 8 };
}

static const struct bits damaged[][MOST_BITS] = {
	{ DEFINE(0) },
	{ DEFINE(1), { 0, 1 }, { 0, 3 } },
	{ DEFINE(1), { 0, 1 }, { 6, 3 } },
	{ DEFINE(1), FIXED(17), { 2, 5 } },
	{ DEFINE(1), VBR(1) },
	{ DEFINE(2), ARRAY, CHAR6 },
	{ DEFINE(2), LITERAL(1), ARRAY },
	{ DEFINE(3), LITERAL(1), ARRAY, LITERAL(1) },
	{ DEFINE(3), LITERAL(1), ARRAY, BLOB },
	{ DEFINE(3), LITERAL(1), ARRAY, FIXED(0) },
	{ DEFINE(1), BLOB },
	{ DEFINE(3), LITERAL(1), BLOB, CHAR6 },
	{ DEFINE(2), LITERAL(1), BLOB, USE_FIRST, { 31, 6 } },
	{ DEFINE(3), LITERAL(1), ARRAY, CHAR6, USE_FIRST, { 63, 6 }, { 31, 6 } },
	{ USE_FIRST },
};

START_TEST(damage_is_an_error)
{
	uint8_t bytes[64];
	struct bitstream b;
	struct error err;

	bitstream_start(&b, block_of(damaged[_i], bytes));
	ck_assert(bitstream_next(&b, &err) && b.event == BIT_ENTER);
	ck_assert(!bitstream_next(&b, &err) && err.status == ST_CORRUPT);
	bitstream_free(&b);
}

/* Each record spells "a". */
static const struct {
	struct bits content[MOST_BITS];
	const char *fits, *does_not;
} records[] = {
	{ { DEFINE(2), LITERAL(1), CHAR6, USE_FIRST, { 0, 6 } }, "x", "/" },
	{ { DEFINE(2), LITERAL(1), FIXED(7), USE_FIRST, { 'a', 7 } }, "/", "\x80" },
	{ { DEFINE(2), LITERAL(1), VBR(8), USE_FIRST, { 'a', 8 } }, "x", "\x80" },
	{ { DEFINE(2), LITERAL(1), LITERAL('a'), USE_FIRST }, "a", "x" },
	{ { { 3, 4 }, { 1, 6 }, { 1, 6 }, { 32 | 'a' % 32, 6 }, { 'a' / 32, 6 } }, "\1", NULL },
};

START_TEST(an_operand_is_rewritten_only_if_it_fits)
{
	uint8_t bytes[64];
	struct span stream = block_of(records[_i].content, bytes);
	struct error err;

	for (int pass = 0; pass < 2; pass++) {
		struct edits edits = { 0 };
		struct bitstream b;

		bitstream_start(&b, stream);
		ck_assert(bitstream_next(&b, &err) && bitstream_next(&b, &err) && b.ops.len == 1);
		ck_assert_uint_eq(b.ops.at[0], pass ? (uint8_t)*records[_i].fits : 'a');
		ck_assert(bitstream_encode(&b, span_of(records[_i].fits), 0, &edits, &err));
		ck_assert(!records[_i].does_not ||
			  !bitstream_encode(&b, span_of(records[_i].does_not), 0, &edits, &err));
		edits_apply(&edits, mut_part(MUT_OF_ARRAY(bytes), stream), 0);
		edits_free(&edits);
		ck_assert(bitstream_next(&b, &err) && b.event == BIT_LEAVE);
		bitstream_free(&b);
	}
}

START_TEST(an_edit_spares_its_neighbours_bits_and_keeps_to_the_bytes_at_hand)
{
	uint8_t bytes[] = { 0xff, 0xff, 0xff, 0xff }, expected[] = { 'c', 0x07, 0xc0, '-' };
	struct edits edits = { 0 };
	struct error err;

	ck_assert(edits_put(&edits, 98, span_of("abc"), &err));
	ck_assert(edits_fill(&edits, 101, 2, 0, &err));
	edits.list.at[1].spared_first = 0x07;
	edits.list.at[1].spared_last = 0xc0;
	ck_assert(edits_fill(&edits, 103, 50, '-', &err));
	ck_assert(edits_fill(&edits, 0, 100, '!', &err));
	edits_apply(&edits, MUT_OF_ARRAY(bytes), 100);
	ck_assert_mem_eq(bytes, expected, sizeof bytes);
	edits_free(&edits);
}

void add_bitstream_tests(TCase *tests)
{
	tcase_add_test(tests, an_edit_spares_its_neighbours_bits_and_keeps_to_the_bytes_at_hand);
	add_table_test(tests, damage_is_an_error, damaged);
	add_table_test(tests, an_operand_is_rewritten_only_if_it_fits, records);
}
