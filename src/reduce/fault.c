#include "reduce/fault.h"

/* A null pointer, plus an offset into a tensor. */
#define NEAR_NULL (16 * MIB)

uint64_t sighting_event(const struct sighting *sighting, const struct candidate *candidate)
{
	if (!sighting->event_is_place)
		return candidate_input_number(candidate, sighting->event);
	return sighting->event < candidate->events.count
		       ? counted_member_at(&candidate->events, sighting->event)
		       : NO_EVENT;
}

static bool follows_capture(const struct sighting *seen, const struct step *step)
{
	return step && step->is_in_graph && sighting_ends_at_launch(seen);
}

static bool blames_a_graph(const struct sighting *seen, const struct step *traced,
			   const struct outline *outline)
{
	if (seen->named_kernel && seen->named_kernel != traced->kernel)
		vec_each(step, &outline->steps)
			if (step->is_in_graph && step->kernel == seen->named_kernel)
				return true;
	return false;
}

/* Replay neither traces nor awaits the launch of a graph. So the last launch in the trace is not
 * the one at fault if it was only captured, or if the runtime blames another kernel of a graph. */
struct fault fault_of(const struct sighting *first, const struct candidate *whole,
		      const struct outline *outline)
{
	const struct step *step = outline_step(outline, sighting_event(first, whole));
	struct fault fault = { .seen = *first,
			       .event = NO_EVENT,
			       .is_untraced = !step && first->kind != FAULT_BY_TEST,
			       .follows_capture = follows_capture(first, step) };

	if (step && !fault.follows_capture && !blames_a_graph(first, step, outline))
		fault.event = step->event;
	return fault;
}

static bool blame_differs(const struct sighting *a, const struct sighting *b)
{
	return a->named_kernel && b->named_kernel && a->named_kernel != b->named_kernel;
}

bool fault_confirm(struct fault *fault, const struct fault *second)
{
	struct sighting *a = &fault->seen;
	const struct sighting *b = &second->seen;

	if (a->kind != b->kind || fault->event != second->event || blame_differs(a, b))
		return false;
	fault->has_cause = a->cause == b->cause;
	fault->has_address = a->has_address && b->has_address && a->address == b->address;
	for (size_t i = 0; i < COMPLAINT_COUNT; i++)
		a->complaints[i] = max_size(a->complaints[i], b->complaints[i]);
	return true;
}

bool fault_is_weak(const struct fault *fault)
{
	enum fault_kind kind = fault->seen.kind;

	return kind == FAULT_TRAP || kind == FAULT_HANG ||
	       (kind == FAULT_MEMORY && !fault->has_address);
}

static bool is_near_null(const struct sighting *sighting)
{
	return sighting->has_address && sighting->address < NEAR_NULL;
}

bool fault_is_in(const struct fault *fault, const struct outline *outline,
		 const struct sighting *sighting, const struct candidate *candidate,
		 bool has_aliases)
{
	const struct sighting *seen = &fault->seen;
	uint64_t event = sighting_event(sighting, candidate);

	for (size_t i = 0; i < COMPLAINT_COUNT; i++)
		if (sighting->complaints[i] > seen->complaints[i])
			return false;
	return sighting->kind == seen->kind &&
	       (fault->event == NO_EVENT || event == fault->event) &&
	       (!fault->follows_capture ||
		follows_capture(sighting, outline_step(outline, event))) &&
	       (!fault->has_cause || sighting->cause == seen->cause) &&
	       (!fault->has_address ||
		(sighting->has_address && sighting->address == seen->address)) &&
	       is_near_null(sighting) == is_near_null(seen) &&
	       (has_aliases || !blame_differs(sighting, seen));
}
