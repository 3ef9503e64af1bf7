#include "result/event_listing.h"

#include <inttypes.h>
#include <stdio.h>

/* The floats that programs pass are nearly all this close to 1, and few integers look like one. */
#define REAL_RANGE 1e12

size_t value_width(struct span bytes)
{
	if (bytes.len == sizeof(int16_t) || bytes.len == sizeof(int64_t))
		return bytes.len;
	return bytes.len % sizeof(int32_t) ? 1 : sizeof(int32_t);
}

int64_t value_number(struct span bytes, size_t at)
{
	switch (value_width(bytes)) {
	case sizeof(int64_t):
		return (int64_t)le64(bytes.data + at);
	case sizeof(int32_t):
		return (int32_t)le32(bytes.data + at);
	case sizeof(int16_t):
		return le16(bytes.data + at);
	default:
		return bytes.data[at];
	}
}

struct label value_label(struct span bytes, size_t at)
{
	int64_t number = value_number(bytes, at);
	uint32_t bits = (uint32_t)number;
	struct label label;
	float single;

	memcpy(&single, &bits, sizeof single);

	double real = single;
	if (value_width(bytes) == sizeof real)
		memcpy(&real, &number, sizeof real);

	double size = real < 0 ? -real : real;
	if (size > 1 / REAL_RANGE && size < REAL_RANGE)
		snprintf(label.text, sizeof label.text, "%" PRId64 "(%g)", number, real);
	else
		snprintf(label.text, sizeof label.text, "%" PRId64, number);
	return label;
}
