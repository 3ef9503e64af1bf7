/* `list --events` and `list --address` as JSON. An event lacks the keys that do not apply to it.
 * Addresses and handles are strings, since many readers cannot hold 64 bits in a number. */
#include "report/formats.h"
#include "report/quick_out.h"
#include "result/listing.h"

#include <inttypes.h>

struct event_array {
	struct report *report;
	const char *process;
	bool has_any;
};

/* A listing's text is valid UTF-8 and has no control characters. */
static void put_string(FILE *out, const char *before, const char *text)
{
	out_text(out, before);
	putc_unlocked('"', out);
	for (size_t len; *text; text += len) {
		len = strcspn(text, "\"\\");
		if (!len)
			putc_unlocked('\\', out);
		len = max_size(len, 1);
		fwrite_unlocked(text, 1, len, out);
	}
	putc_unlocked('"', out);
}

static void put_hex(FILE *out, const char *before, uint64_t number)
{
	out_text(out, before);
	out_number(out, "\"0x", number, 16);
	putc_unlocked('"', out);
}

static void put_known(FILE *out, const char *before, uint64_t number)
{
	if (number != NO_NUMBER)
		out_number(out, before, number, 10);
}

static void put_pointers(FILE *out, const struct listed_event *e)
{
	vec_each(pointer, &e->pointers) {
		put_string(out,
			   pointer == e->pointers.at ? ",\"pointers\":[{\"role\":" : "},{\"role\":",
			   pointer->role);
		put_hex(out, ",\"address\":", pointer->address);
		if (pointer->allocation != NO_NUMBER) {
			out_number(out, ",\"allocation\":", pointer->allocation, 10);
			out_number(out, ",\"offset\":", pointer->offset, 10);
		}
		if (pointer->argument != NO_NUMBER) {
			out_number(out, ",\"argument\":", pointer->argument, 10);
			out_number(out, ",\"at\":", pointer->at, 10);
		}
		if (pointer->is_host_side)
			out_text(out, ",\"host\":true");
	}
	if (e->pointers.len)
		out_text(out, "}]");
}

static void put_handles(FILE *out, const struct listed_event *e)
{
	vec_each(handle, &e->handles) {
		put_string(out,
			   handle == e->handles.at ? ",\"handles\":[{\"type\":" : "},{\"type\":",
			   handle->type);
		put_hex(out, ",\"value\":", handle->value);
		out_text(out, handle->is_new ? ",\"new\":true" : "");
	}
	if (e->handles.len)
		out_text(out, "}]");
}

static void put_values(FILE *out, const struct listed_event *e)
{
	vec_each(value, &e->values) {
		out_number(out,
			   value == e->values.at ? ",\"values\":[{\"argument\":"
						 : "},{\"argument\":",
			   value->argument, 10);
		out_text(out, ",\"hex\":\"");
		for (size_t at = 0; at < value->bytes.len; at++)
			out_number(out, value->bytes.data[at] < 16 ? "0" : "",
				   value->bytes.data[at], 16);
		for (size_t at = 0; at < value->bytes.len; at += value_width(value->bytes))
			fprintf(out, "%s%" PRId64, at ? "," : "\",\"numbers\":[",
				value_number(value->bytes, at));
		out_text(out, "]");
		if (value->text)
			put_string(out, ",\"text\":", value->text);
	}
	if (e->values.len)
		out_text(out, "}]");
}

static bool put_event(void *context, const struct listed_event *e)
{
	static const char *const before_geometry[] = { ",\"grid\":[",   ",", ",",
						       "],\"block\":[", ",", ",",
						       "],\"shared\":" };
	struct event_array *a = context;
	FILE *out = a->report->out;

	put_string(out, a->has_any ? ",\n{\"process\":" : "\n{\"process\":", a->process);
	a->has_any = true;
	out_number(out, ",\"event\":", e->number, 10);
	put_known(out, ",\"new_event\":", e->new_number);
	out_number(out, ",\"id\":", e->id, 10);
	if (e->call)
		put_string(out, ",\"call\":", e->call);
	if (e->is_query)
		out_text(out, ",\"query\":true");
	if (e->has_stream)
		put_hex(out, ",\"stream\":", e->stream);
	if (e->kernel)
		put_string(out, ",\"kernel\":", e->kernel);
	for (size_t i = 0; e->has_geometry && i < COUNT_OF(e->geometry); i++)
		out_number(out, before_geometry[i], e->geometry[i], 10);
	put_known(out, ",\"device\":", e->device);
	if (e->allocates.to)
		put_hex(out, ",\"allocates\":", e->allocates.from);
	put_known(out,
		  ",\"bytes\":", e->allocates.to ? e->allocates.to - e->allocates.from : e->length);
	put_pointers(out, e);
	vec_each(size, &e->buffers)
		out_number(out, size == e->buffers.at ? ",\"buffers\":[" : ",", *size, 10);
	if (e->buffers.len)
		out_text(out, "]");
	put_handles(out, e);
	put_values(out, e);
	putc_unlocked('}', out);
	return !ferror_unlocked(out) && report_goes_on(a->report);
}

static void put_allocations(FILE *out, const struct listing *listing)
{
	put_hex(out, ",\n\"address\": ", listing->address);
	out_text(out, ",\n\"allocations\": [");
	vec_each(allocation, &listing->allocations) {
		struct range range = allocation->addresses;

		put_string(out,
			   allocation == listing->allocations.at ? "\n{\"process\":"
								 : ",\n{\"process\":",
			   listing->processes.at[allocation->process].name);
		put_hex(out, ",\"start\":", range.from);
		fprintf(out,
			",\"bytes\":%zu,\"offset\":%s%" PRIu64
			",\"holds\":%s,\"allocated_by\":%" PRIu64,
			range.to - range.from, listing->address < range.from ? "-" : "",
			max_size(listing->address, range.from) -
				min_size(listing->address, range.from),
			listing->address - range.from < range.to - range.from ? "true" : "false",
			allocation->made_by);
		put_known(out, ",\"freed_by\":", allocation->freed_by);
		out_text(out, "}");
	}
	out_text(out, "]");
}

void json_events(struct report *report, const struct listing *listing)
{
	struct event_array array = { .report = report };

	if (listing->views & VIEW_ADDRESS)
		put_allocations(report->out, listing);
	out_text(report->out, ",\n\"events\": [");
	for (size_t i = 0; i < listing->processes.len; i++) {
		array.process = listing->processes.at[i].name;
		listing->events->walk(listing->events, i, put_event, &array);
	}
	out_text(report->out, "]");
}
