/* Turns the event numbers of a result, as the replayer prints them, back into those of the input.
 */
#ifndef TRANSLATE_EVENT_NUMBERS_H
#define TRANSLATE_EVENT_NUMBERS_H

#include "base/number_list.h"
#include "names/map.h"

/* Valid when zeroed, and then it changes nothing. */
struct event_numbers {
	struct counted_numbers old;
	struct span result; /* its name */
	bool has_rivals;    /* the map has another result that the text may be about */
	bool was_asked;     /* a line has had an event number */
	struct buf line;
};

/* For the map's last result of that name, or with NULL its last of all. `numbers_ret` starts
 * zeroed. */
bool event_numbers_open(const struct map *map, const char *result,
			struct event_numbers *numbers_ret, struct error *err);
/* *line is valid until the next call. */
bool event_numbers_translate(struct event_numbers *numbers, struct span *line, struct error *err);
void event_numbers_free(struct event_numbers *numbers);

#endif
