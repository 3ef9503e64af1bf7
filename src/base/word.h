/* Words: runs of the bytes that an identifier can have. */
#ifndef BASE_WORD_H
#define BASE_WORD_H

#include "base/ranges.h"
#include "base/text.h"

static inline bool is_word_byte(unsigned c)
{
	/* Letters, digits, _, $ and all past ASCII. A table is quicker here than branches. */
	static const uint64_t bits[4] = { 0x03ff001000000000, 0x07fffffe87fffffe, UINT64_MAX,
					  UINT64_MAX };

	return bits[c / 64 % 4] >> c % 64 & 1;
}

/* Steps *word to the first word from word->to on. False, and empty, if there is none. */
bool word_next(struct span text, struct range *word);
/* Empty if there is none. */
struct span word_first(struct span text);
/* `list` has a space after each word. */
bool word_is_listed(struct span word, const char *list);

#endif
