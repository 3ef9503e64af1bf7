/* A wait for an event needs the call that recorded it. To time an event is fatal unless it has also
 * finished, so that needs a wait. No other wait is kept unasked. */
#include "engine/closure/tracing.h"

#include <inttypes.h>

static bool is_after(uint64_t event, uint64_t earlier)
{
	return event != NO_EVENT && event > earlier;
}

static void note_finished(struct tracing *t, uint32_t stream, uint64_t before)
{
	struct object *finished = &t->objects.at[stream];

	if (before > finished->finished_before) {
		finished->finished_before = before;
		finished->finished_by = t->event;
	}
}

/* A copy would bring along data that nobody has asked to send. */
static bool trace_timing(struct tracing *t, const struct object *event)
{
	const struct object *stream = &t->objects.at[event->owner];

	if (stream->finished_before > event->recorded_by)
		return needs(t, stream->finished_by);
	if (is_after(t->device_finished_by, event->recorded_by))
		return needs(t, t->device_finished_by);
	return !is_after(t->unchosen_copy, event->recorded_by) ||
	       fail(t->err, ST_REFUSED,
		    "event %" PRIu64 " times what only a copy waits for, such as event %" PRIu64
		    "; add the copy to --only-events, or leave event %" PRIu64 " out",
		    t->event, t->unchosen_copy, t->event);
}

static bool trace_event_use(struct tracing *t, uint64_t handle)
{
	uint32_t number = object_of(t, FIELD_EVENT, handle);

	if (number == NO_OBJECT)
		return false;

	const struct object *event = &t->objects.at[number];
	if (event->recorded_by == NO_EVENT)
		return true;
	if (t->record->effect == EFFECT_WAIT && !record_failed(t->record->bytes))
		note_finished(t, event->owner, event->recorded_by + 1);
	return needs(t, event->recorded_by) &&
	       (t->record->effect != EFFECT_QUERY || trace_timing(t, event));
}

static bool trace_recording(struct tracing *t)
{
	uint32_t stream = object_used(t, FIELD_STREAM);
	uint32_t number = stream == NO_OBJECT ? stream : object_used(t, FIELD_EVENT);

	if (number == NO_OBJECT)
		return false;

	struct object *event = &t->objects.at[number];
	event->recorded_by = t->event;
	event->owner = stream;
	event->capture = t->capture;
	return true;
}

/* An upload waits for the whole device, and a download that is compared for its stream. */
static bool trace_wait(struct tracing *t, bool is_for_device)
{
	uint32_t stream = object_used(t, FIELD_STREAM);

	if (stream == NO_OBJECT)
		return false;
	if (is_for_device)
		t->device_finished_by = t->event;
	else
		note_finished(t, stream, t->event);
	return true;
}

bool trace_waits(struct tracing *t)
{
	const struct record *record = t->record;
	enum effect effect = record->effect;
	uint64_t ignored;

	if (effect == EFFECT_RECORD_EVENT)
		return trace_recording(t);
	if (effect == EFFECT_WAIT || effect == EFFECT_STREAM_WAIT || effect == EFFECT_QUERY)
		vec_each(handle, &t->operands.handles)
			if (handle->type == FIELD_EVENT && !trace_event_use(t, handle->value))
				return false;
	if (effect == EFFECT_WAIT && !record_number(record, FIELD_EVENT, &ignored))
		return record_failed(record->bytes) ||
		       trace_wait(t, !record_number(record, FIELD_STREAM, &ignored));

	const struct field *buffer = record_copied_buffer(record);
	return !buffer || t->capture != NO_CAPTURE || trace_wait(t, buffer->use == USE_UPLOAD);
}
