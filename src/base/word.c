#include "base/word.h"

bool word_next(struct span text, struct range *word)
{
	size_t from = word->to, to;

	while (from < text.len && !is_word_byte(text.data[from]))
		from++;
	for (to = from; to < text.len && is_word_byte(text.data[to]);)
		to++;
	*word = (struct range){ .from = from, .to = to };
	return from < to;
}

struct span word_first(struct span text)
{
	struct range word = { 0 };

	word_next(text, &word);
	return span_range(text, word);
}

bool word_is_listed(struct span word, const char *list)
{
	for (const char *end; (end = strchr(list, ' ')); list = end + 1)
		if ((size_t)(end - list) == word.len && memcmp(list, word.data, word.len) == 0)
			return true;
	return false;
}
