/* A program that fills in only part of a structure leaves stack bytes in the rest, and HRR copies
 * the whole of it. */
#ifndef DETECT_DEVICE_PROPERTIES_H
#define DETECT_DEVICE_PROPERTIES_H

#include "capture/record.h"
#include "detect/detect.h"

/* Anything but zeros in the bytes `r` of a field, which nothing reads. */
bool detect_stack_bytes(const struct detector *d, const struct region *field, struct range r,
			struct detections *found);
/* How much of a name field is a GPU's name or architecture: 0 if it holds anything else. */
size_t device_name_length(struct span field);
/* Text where the properties have numbers. `properties` is the field of `record` that holds them. */
bool detect_text_among_limits(const struct detector *d, const struct record *record,
			      const struct region *properties, struct detections *found);

#endif
