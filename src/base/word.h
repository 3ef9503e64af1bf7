/* Words: runs of the bytes that an identifier can have. */
#ifndef BASE_WORD_H
#define BASE_WORD_H

#include "base/ranges.h"
#include "base/text.h"

static inline bool is_word_byte(unsigned c)
{
	return is_alnum(c) || c == '_' || c == '$' || c >= 0x80;
}

/* Steps *word to the first word from word->to on. False, and empty, if there is none. */
bool word_next(struct span text, struct range *word);
/* Empty if there is none. */
struct span word_first(struct span text);
/* `list` has a space after each word. */
bool word_is_listed(struct span word, const char *list);

#endif
