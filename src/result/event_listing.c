#include "result/event_listing.h"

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

bool value_real(struct span bytes, size_t at, double *real_ret)
{
	int64_t number = value_number(bytes, at);
	uint32_t bits = (uint32_t)number;
	float single;

	memcpy(&single, &bits, sizeof single);
	if (value_width(bytes) == sizeof *real_ret)
		memcpy(real_ret, &number, sizeof *real_ret);
	else
		*real_ret = single;

	double size = *real_ret < 0 ? -*real_ret : *real_ret;
	return size > 1 / REAL_RANGE && size < REAL_RANGE;
}
