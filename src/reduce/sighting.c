/* A line may start with anything, such as srun's label or the runtime's file name. */
#include "reduce/sighting.h"

#include "base/digest.h"

#include <stdio.h>

#define REPLAYER_GAVE_UP 124
/* HIP's errors for what a kernel has done. They surface at any later call. */
enum { ILLEGAL_ADDRESS = 700, ASSERTION_FAILED = 710, LAUNCH_FAILED = 719 };

/* One fault prints several lines. The first of the highest rank counts. */
enum rank {
	RANK_NONE,
	RANK_DOWNLOAD, /* replay goes on after it, and stops after all that follow */
	RANK_HANG,
	RANK_ERROR,
	RANK_QUEUE,
	RANK_ADDRESS,
	RANK_ADDRESS_AND_REASON,
};

/* What replay says when it lacks something, and goes on. */
static const char *const complaints[COMPLAINT_COUNT] = {
	"not mapped",     "no known allocation", "not found",
	"launch refused", "not in any module",   "D2H FAIL",
};

uint64_t kernel_id(struct span name)
{
	return le64(digest_of(name).bytes) | 1;
}

static struct span up_to(struct span text, const char *end)
{
	return span_cut(text, 0, span_find(text, span_of(end)));
}

static void copy_name(char text[KERNEL_TEXT_SIZE], struct span name)
{
	snprintf(text, KERNEL_TEXT_SIZE, "%.*s", (int)name.len,
		 name.len ? (const char *)name.data : "");
}

/* Returns whether the line counts. */
static bool note(struct sighting *s, enum rank rank, enum fault_kind kind, uint64_t cause)
{
	if (rank <= s->rank)
		return false;
	s->rank = rank;
	s->kind = kind;
	s->cause = cause;
	s->event = s->traced;
	s->event_is_place = false;
	return true;
}

static uint64_t cause_of(struct span text)
{
	return le64(digest_of(text).bytes);
}

static void take_launch(struct sighting *s, struct span line, double seconds)
{
	struct span name;
	uint64_t event;

	if (s->rank > RANK_DOWNLOAD || !number_follows(line, "seq=", &event))
		return;
	text_follows(line, " name=\"", &name);
	copy_name(s->traced_text, up_to(name, "\""));
	s->traced = event;
	s->traced_after = seconds;
}

static void take_address(struct sighting *s, struct span text)
{
	if (s->has_address)
		return;
	s->has_address = span_starts(text, "0x") || span_starts(text, "(nil)");
	for (size_t at = strlen("0x"); at < text.len && hex_value(text.data[at]) >= 0; at++)
		s->address = s->address << 4 | (unsigned)hex_value(text.data[at]);
}

static void take_blamed_kernel(struct sighting *s, struct span line)
{
	struct span name;

	if (s->named_kernel || !text_follows(line, " kernel: ", &name))
		return;
	name = up_to(name, "]");
	name.len -= span_ends(name, ".kd") ? strlen(".kd") : 0;
	s->named_kernel = kernel_id(name);
	copy_name(s->named_text, name);
}

/* Returns whether the runtime has printed it. */
static bool take_runtime_line(struct sighting *s, struct span line)
{
	struct span rest, cause;

	if (span_has(line, "Memory access fault") && text_follows(line, " on address ", &rest)) {
		text_follows(line, "Reason: ", &cause);
		note(s, RANK_ADDRESS_AND_REASON, FAULT_MEMORY, cause_of(cause));
		take_address(s, rest);
	} else if (span_has(line, "Memory Fault Error") && text_follows(line, " addr: ", &rest)) {
		note(s, RANK_ADDRESS, FAULT_MEMORY, 0);
		take_address(s, rest);
		take_blamed_kernel(s, line);
	} else if (text_follows(line, "aborting with error : ", &rest)) {
		note(s, RANK_QUEUE, span_has(rest, "ERROR_MEMORY") ? FAULT_MEMORY : FAULT_TRAP,
		     cause_of(up_to(rest, ":")));
	} else {
		return false;
	}
	return true;
}

static void take_error(struct sighting *s, struct span line, uint64_t error)
{
	enum fault_kind kind = error == ILLEGAL_ADDRESS ? FAULT_MEMORY
			       : error == ASSERTION_FAILED || error == LAUNCH_FAILED
				       ? FAULT_TRAP
				       : FAULT_FATAL_CALL;
	uint64_t place;

	if (note(s, RANK_ERROR, kind, error) && kind == FAULT_FATAL_CALL &&
	    number_follows(line, " Event ", &place)) {
		s->event = place;
		s->event_is_place = true;
	}
}

static bool has_error(struct span line, uint64_t *error_ret)
{
	return (span_has(line, "GPU error after '") && number_follows(line, "': ", error_ret)) ||
	       number_follows(line, "Synchronize error ", error_ret) ||
	       (span_has(line, "Fatal: ") && (number_follows(line, ") returned ", error_ret) ||
					      number_follows(line, " failed: ", error_ret) ||
					      number_follows(line, "): ", error_ret)));
}

/* `line` is what follows "[HRR]". */
static void take_replayer_line(struct sighting *s, struct span line)
{
	struct span rest;
	uint64_t number;

	if (span_starts(line, "[WATCHDOG]")) {
		s->has_watchdog = true;
		note(s, RANK_HANG, FAULT_HANG, 0);
	} else if (has_error(line, &number)) {
		take_error(s, line, number);
	} else if (span_has(line, "Fatal: aborting replay after error in ")) {
		note(s, RANK_ERROR, FAULT_FATAL_CALL, 0);
	} else if (number_follows(line, "D2H FAIL seq=", &number)) {
		text_follows(line, ": ", &rest);
		if (note(s, RANK_DOWNLOAD, FAULT_WRONG_DOWNLOAD, cause_of(rest)))
			s->event = number;
	}
}

void sighting_start(struct sighting *sighting)
{
	memset(sighting, 0, sizeof *sighting);
	sighting->event = sighting->traced = NO_FAULT_EVENT;
}

void sighting_take_line(void *sighting, struct span line, double seconds)
{
	struct sighting *s = sighting;
	struct span rest;

	line.len -= span_ends(line, "\r");
	if (text_follows(line, "[HRR launch] ", &rest)) {
		take_launch(s, rest, seconds);
		return;
	}
	if (take_runtime_line(s, line))
		return;
	if (text_follows(line, "[HRR]", &rest))
		take_replayer_line(s, rest);
	for (size_t i = 0; i < COMPLAINT_COUNT; i++)
		s->complaints[i] += span_has(line, complaints[i]);
}

void sighting_finish(struct sighting *sighting)
{
	if (sighting->end.timed_out || sighting->end.status == REPLAYER_GAVE_UP)
		note(sighting, RANK_HANG, FAULT_HANG, 0);
	else if (sighting->end.status && !sighting->kind)
		sighting->kind = FAULT_UNKNOWN;
}
