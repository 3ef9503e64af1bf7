/* Masks the paths and GPU identifiers in a log that is to travel with a capture. */
#ifndef NAMES_LOG_MASK_H
#define NAMES_LOG_MASK_H

#include "base/pattern.h"

/* Valid for log_mask_free when zeroed. */
struct log_mask {
	struct patterns identifiers;
	struct matcher matcher;
	struct pattern_hits hits;
	struct ranges paths;
};

bool log_mask_open(struct log_mask *mask, struct error *err);
/* In place. */
bool log_mask_line(struct log_mask *mask, const struct limits *limits, struct mut_span line,
		   struct error *err);
void log_mask_free(struct log_mask *mask);

#endif
