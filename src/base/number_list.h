/* Sets of numbers, written as "3,17,100-104". A range includes both its ends. */
#ifndef BASE_NUMBER_LIST_H
#define BASE_NUMBER_LIST_H

#include "base/ranges.h"

/* "17" or "100-104". */
bool number_range_parse(struct span text, struct range *range_ret);
/* Adds to `numbers`, which then need ranges_join. Fails with ST_REFUSED. */
bool number_list_parse(struct span text, struct ranges *numbers, struct error *err);
/* Appends the text, with no NUL. */
bool number_list_format(const struct ranges *numbers, struct buf *text, struct error *err);
/* Adds a number that is no lower than those before it. */
bool number_list_append(struct ranges *numbers, uint64_t number, struct error *err);

/* A set whose members are counted from 0. Valid when zeroed. */
struct counted_numbers {
	struct ranges ranges; /* joined */
	VEC(uint64_t) before; /* how many members the earlier ranges have */
	uint64_t count;
};

/* Call it once the ranges are complete. */
bool counted_numbers_finish(struct counted_numbers *numbers, struct error *err);
/* `member` must be one. */
uint64_t counted_place_of(const struct counted_numbers *numbers, uint64_t member);
/* `place` must be below the count. */
uint64_t counted_member_at(const struct counted_numbers *numbers, uint64_t place);
void counted_numbers_free(struct counted_numbers *numbers);

#endif
