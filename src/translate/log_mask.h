/* Masks what is private in a log that is to travel with a capture. JSON stays JSON. */
#ifndef TRANSLATE_LOG_MASK_H
#define TRANSLATE_LOG_MASK_H

#include "detect/detect.h"
#include "policy/rules.h"
#include "translate/log_line.h"

/* Valid for log_mask_free when zeroed. */
struct log_mask {
	const struct rules *rules;
	struct patterns identifiers; /* of GPUs */
	struct matcher matcher;
	struct pattern_hits hits;
	struct detections detections;
	uint64_t denied; /* hits of --deny patterns so far */
};

bool log_mask_open(struct log_mask *mask, const struct rules *rules, struct error *err);
void log_mask_free(struct log_mask *mask);

bool mask_paths_and_gpus(struct log_mask *mask, struct log_line *line, struct error *err);
/* Of the user's patterns. Call it last: a hit in a name that became an alias is gone. */
bool mask_hits(struct log_mask *mask, struct log_line *line, struct error *err);

#endif
