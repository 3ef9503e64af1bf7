/* The format versions of some logs. A summary names them, since a replayer reads only its own. */
#ifndef RESULT_VERSION_RANGE_H
#define RESULT_VERSION_RANGE_H

/* Zeroed, it is empty. */
struct version_range {
	unsigned lowest, highest;
};

/* An empty log has version 0, which adds nothing. */
static inline void version_range_add(struct version_range *range, unsigned version)
{
	if (version && (!range->lowest || version < range->lowest))
		range->lowest = version;
	if (version > range->highest)
		range->highest = version;
}

#endif
