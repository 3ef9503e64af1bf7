#include "base/regex/trigger.h"

#include "base/ranges.h"
#include "base/text.h"

/* A word of this length is rare enough alone, and far quicker to compile than classes are. */
#define WORD_ENOUGH 4

/* One byte, or one letter in either case. */
static bool is_plain(const struct byte_set *set)
{
	unsigned count = byte_set_count(set);

	for (unsigned letter = 'a'; count == 2 && letter <= 'z'; letter++)
		if (byte_set_has(set, letter) && byte_set_has(set, letter ^ 0x20))
			return true;
	return count == 1;
}

unsigned trigger_rarity(const struct trigger *trigger)
{
	unsigned rarity = 0;

	for (size_t i = 0; i < trigger->len; i++) {
		unsigned count = byte_set_count(&trigger->row[i]);

		/* Nothing is as common in a capture as zeros. */
		if (byte_set_has(&trigger->row[i], 0))
			continue;
		if (count <= 2)
			rarity += 4;
		else if (count <= 16)
			rarity += 2;
		else if (count <= 96)
			rarity += 1;
	}
	return rarity;
}

/* The longest word in it, if that is enough; else all of it. */
static struct range part_to_spell(const struct trigger *trigger)
{
	struct range longest = { 0 };

	for (size_t from = 0, at = 0; at < trigger->len; at++) {
		if (!is_plain(&trigger->row[at]) || byte_set_has(&trigger->row[at], 0))
			from = at + 1;
		else if (at + 1 - from > longest.to - longest.from)
			longest = (struct range){ .from = from, .to = at + 1 };
	}
	return longest.to - longest.from >= WORD_ENOUGH ? longest
							: (struct range){ .to = trigger->len };
}

static bool spell_class(const struct byte_set *set, struct buf *out, struct error *err)
{
	bool ok = buf_append(out, span_of("["), err);

	for (unsigned value = 0; ok && value < BYTE_VALUES; value++) {
		uint8_t byte = (uint8_t)value;
		char escape[] = "\\x00";

		if (!byte_set_has(set, value))
			continue;
		hex_encode((struct span){ .data = &byte, .len = 1 }, escape + 2);
		ok = buf_append(out, span_of(escape), err);
	}
	/* No byte is in it, so the pattern cannot match here, and any byte will do. */
	if (ok && !byte_set_count(set))
		ok = buf_append(out, span_of("~"), err);
	return ok && buf_append(out, span_of("]"), err);
}

const char *trigger_spell(const struct trigger *trigger, struct arena *text, struct error *err)
{
	struct range part = part_to_spell(trigger);
	struct buf out = { 0 };
	bool ok = true;

	for (size_t i = part.from; ok && i < part.to; i++)
		ok = spell_class(&trigger->row[i], &out, err);

	const char *spelled = ok ? arena_copy(text, buf_span(&out), err) : NULL;
	buf_free(&out);
	return spelled;
}
