/* A trigger is a short row of bytes, or of classes, without which a pattern cannot match. */
#ifndef BASE_REGEX_TRIGGER_H
#define BASE_REGEX_TRIGGER_H

#include "base/memory.h"
#include "base/regex/byte_set.h"

#define TRIGGER_LENGTH_MOST 32
/* Below this rarity, a trigger turns up so often that it saves nothing. */
#define TRIGGER_RARITY_LEAST 4

struct trigger {
	struct byte_set row[TRIGGER_LENGTH_MOST];
	size_t len;
};

/* A rough measure, in which a plain byte counts 4. */
unsigned trigger_rarity(const struct trigger *trigger);
/* As a regular expression that every engine reads alike. NULL on failure. */
const char *trigger_spell(const struct trigger *trigger, struct arena *text, struct error *err);

#endif
