/* What one run of the replayer has shown, read from its output. docs/reducing.md lists the lines.
 */
#ifndef REDUCE_SIGHTING_H
#define REDUCE_SIGHTING_H

#include "reduce/child.h"
#include "result/reduction.h"

#define COMPLAINT_COUNT 6
#define KERNEL_TEXT_SIZE 128

/* It holds no pointer, so that the journal can store its bytes. Events are numbered as in the
 * capture that was replayed. */
struct sighting {
	enum fault_kind kind;
	unsigned rank;  /* how much the line that gave the kind says */
	uint64_t cause; /* a digest of its reason, its error or the bytes that differ */
	uint64_t
		event; /* the call, the download, or the last launch before it; or NO_FAULT_EVENT */
	bool event_is_place; /* counted from 0, where the others are sequence numbers */
	bool has_address;
	uint64_t address;
	uint64_t named_kernel; /* the kernel_id of the one that the runtime blames, or 0 */
	char named_text[KERNEL_TEXT_SIZE], traced_text[KERNEL_TEXT_SIZE];
	uint64_t traced;     /* the last launch before replay stopped, or NO_FAULT_EVENT */
	double traced_after; /* seconds */
	bool has_watchdog;
	uint64_t complaints[COMPLAINT_COUNT]; /* lines of each sort */
	struct child_end end;
};

void sighting_start(struct sighting *sighting);
/* A child_request's take_line. */
void sighting_take_line(void *sighting, struct span line, double seconds);
/* Call it once sighting->end is set. */
void sighting_finish(struct sighting *sighting);

static inline bool sighting_has_fault(const struct sighting *sighting)
{
	return sighting->kind != FAULT_NONE && sighting->kind != FAULT_UNKNOWN;
}

/* Whether its event is just the last launch in the trace. */
static inline bool sighting_ends_at_launch(const struct sighting *sighting)
{
	return !sighting->event_is_place && sighting->kind != FAULT_WRONG_DOWNLOAD;
}

/* Stands for a kernel's name. Never 0. */
uint64_t kernel_id(struct span name);

#endif
