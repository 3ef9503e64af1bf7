/* What --keep-data exempts from --remove buffer and --remove argument. */
#ifndef POLICY_KEPT_DATA_H
#define POLICY_KEPT_DATA_H

#include "base/ranges.h"
#include "base/text.h"

/* In the place of an argument's number: */
#define PART_BUFFERS (UINT32_MAX - 1)
#define PART_ALL UINT32_MAX

struct kept_part {
	uint64_t event;
	uint32_t part;
	struct range bytes; /* from 0 to SIZE_MAX if none are named */
};

/* Valid when zeroed. */
struct kept_data {
	VEC(struct kept_part) parts; /* by event, part and bytes */
	bool is_everything;          /* all of every event */
};

/* A run of the parts. */
struct kept_parts {
	const struct kept_part *at;
	size_t len;
};

/* "812", "812:64-127", "812.2" or "812.2:0-7". */
bool kept_part_parse(struct span text, struct kept_part *part_ret, struct error *err);
struct line kept_part_text(const struct kept_part *part);
void kept_data_sort(struct kept_data *data);

struct kept_parts kept_of_event(const struct kept_data *data, uint64_t event);
/* What names one part of an event, or else the whole event. */
struct kept_parts kept_of(const struct kept_data *data, uint64_t event, uint32_t part);
/* Copies the bytes that are kept. Both sides start at `offset` of the buffer or argument. */
void kept_copy(struct kept_parts kept, struct span from, struct mut_span to, uint64_t offset);

/* Stands for what is kept of an event's buffers: nothing, all, or else some bytes. */
enum { KEPT_NOTHING, KEPT_WHOLE };
uint32_t kept_buffer_number(const struct kept_data *data, uint64_t event);
struct kept_parts kept_buffer_parts(const struct kept_data *data, uint32_t number);

#endif
