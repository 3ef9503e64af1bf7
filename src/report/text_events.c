/* `list --events` and `list --address` as text. */
#include "report/formats.h"
#include "report/quick_out.h"
#include "result/listing.h"

#include <inttypes.h>

#define NUMBER_WIDTH 10
#define CALL_WIDTH 28
#define STREAM_WIDTH 16

struct event_table {
	struct report *report;
	bool renumbers;
	uint64_t records;
	uint64_t queries, first_query, last_query; /* of the run that is being folded */
};

static void pad(FILE *out, size_t used, size_t width)
{
	out_spaces(out, used < width ? width - used : 1);
}

static void put_queries(struct event_table *t)
{
	FILE *out = t->report->out;

	if (!t->queries)
		return;
	out_spaces(out, t->renumbers ? 2 * NUMBER_WIDTH : NUMBER_WIDTH);
	out_number(out, "(", t->queries, 10);
	out_number(out, t->queries == 1 ? " query: " : " queries: ", t->first_query, 10);
	if (t->queries > 1)
		out_number(out, "-", t->last_query, 10);
	out_text(out, ")\n");
	t->queries = 0;
}

static void put_pointer(FILE *out, const struct listed_pointer *pointer)
{
	if (pointer->argument == NO_NUMBER) {
		out_text(out, " ");
		out_text(out, pointer->role);
	} else {
		out_number(out, " arg", pointer->argument, 10);
	}
	if (pointer->at)
		out_number(out, ":", pointer->at, 10);
	if (pointer->allocation != NO_NUMBER) {
		out_number(out, "=@", pointer->allocation, 10);
		out_number(out, "+", pointer->offset, 10);
	} else if (pointer->is_host_side) {
		out_text(out, "=host");
	} else {
		out_number(out, "=0x", pointer->address, 16);
		out_text(out, "(unallocated)");
	}
}

static void put_value(FILE *out, const struct listed_value *value)
{
	out_number(out, " arg", value->argument, 10);
	for (size_t at = 0; at < value->bytes.len; at += value_width(value->bytes)) {
		out_text(out, at ? "," : "=");
		out_text(out, value_label(value->bytes, at).text);
	}
	if (value->text)
		fprintf(out, " \"%s\"", value->text);
}

static void put_details(FILE *out, const struct listed_event *e)
{
	static const char *const before_geometry[] = { " grid=", ",", ",",       " block=",
						       ",",      ",", " shared=" };

	if (e->kernel) {
		out_text(out, " ");
		out_text(out, e->kernel);
	}
	for (size_t i = 0; e->has_geometry && i < COUNT_OF(e->geometry); i++)
		if (e->geometry[i] || i + 1 < COUNT_OF(e->geometry))
			out_number(out, before_geometry[i], e->geometry[i], 10);
	if (e->device != NO_NUMBER)
		out_number(out, " device=", e->device, 10);
	if (e->allocates.to) {
		out_number(out, " allocates=@", e->number, 10);
		out_number(out, " at=0x", e->allocates.from, 16);
		out_number(out, " bytes=", e->allocates.to - e->allocates.from, 10);
	}
	vec_each(pointer, &e->pointers)
		put_pointer(out, pointer);
	if (e->length != NO_NUMBER && !e->allocates.to)
		out_number(out, " bytes=", e->length, 10);
	vec_each(size, &e->buffers)
		out_number(out, " buffer=", *size, 10);
	vec_each(handle, &e->handles) {
		out_text(out, handle->is_new ? " new-" : " ");
		out_text(out, handle->type);
		out_number(out, "=0x", handle->value, 16);
	}
	vec_each(value, &e->values)
		put_value(out, value);
}

static bool put_event(void *context, const struct listed_event *e)
{
	struct event_table *t = context;
	FILE *out = t->report->out;

	t->records++;
	if (e->is_query && !t->report->verbose) {
		t->first_query = t->queries++ ? t->first_query : e->number;
		t->last_query = e->number;
		return true;
	}
	put_queries(t);
	pad(out, out_number(out, "", e->number, 10), NUMBER_WIDTH);
	if (t->renumbers)
		pad(out, out_number(out, "", e->new_number, 10), NUMBER_WIDTH);
	out_text(out, e->call ? e->call : "");
	pad(out, e->call ? strlen(e->call) : strlen("call ") + out_number(out, "call ", e->id, 10),
	    CALL_WIDTH);

	size_t width = 1;
	if (e->stream)
		width = strlen("0x") + out_number(out, "0x", e->stream, 16);
	else
		out_text(out, e->has_stream ? "0" : "-");
	if (e->kernel || e->has_geometry || e->device != NO_NUMBER || e->length != NO_NUMBER ||
	    e->allocates.to || e->pointers.len || e->buffers.len || e->handles.len || e->values.len)
		out_spaces(out, width < STREAM_WIDTH ? STREAM_WIDTH - width - 1 : 0);
	put_details(out, e);
	putc_unlocked('\n', out);
	return !ferror_unlocked(out) && report_goes_on(t->report);
}

static void put_allocation(FILE *out, uint64_t address, const struct listed_allocation *allocation)
{
	struct range range = allocation->addresses;

	fprintf(out, "0x%" PRIx64, address);
	if (address < range.from)
		fprintf(out, " was in no allocation. It lies %s before the nearest,",
			label_of(range.from - address, "byte", "bytes").text);
	else if (address >= range.to)
		fprintf(out, " was in no allocation. It lies %s behind the end of the nearest,",
			label_of(address - range.to, "byte", "bytes").text);
	else
		fprintf(out, " is at offset %" PRIu64 " of", address - range.from);
	fprintf(out, " @%" PRIu64 ": %s at 0x%zx, allocated by event %" PRIu64, allocation->made_by,
		label_size(range.to - range.from).text, range.from, allocation->made_by);
	if (allocation->freed_by == NO_NUMBER)
		fputs(" and never freed.\n", out);
	else
		fprintf(out, " and freed by event %" PRIu64 ".\n", allocation->freed_by);
}

/* Returns whether the process has any. */
static bool put_allocations(FILE *out, const struct listing *listing, size_t process)
{
	bool has_any = false;

	vec_each(allocation, &listing->allocations) {
		if (allocation->process == process) {
			put_allocation(out, listing->address, allocation);
			has_any = true;
		}
	}
	fputs(has_any ? "\n" : "It allocated no memory.\n\n", out);
	return has_any;
}

static const char legend[] =
	"EVENT    its sequence number, which --only-events, --until and --keep-data take\n"
	"STREAM   the handle of the stream that it is on; 0 is the null stream\n"
	"DETAILS  @3+64 points 64 bytes into what event 3 allocated; arg2:8 is byte 8 of argument "
	"2;\n"
	"         buffer is the size of one that the capture stores; --show-values adds the "
	"values\n";

void text_events(struct report *report, const struct listing *listing)
{
	struct event_table t = { .report = report, .renumbers = listing->renumbers };
	bool is_of_address = listing->views & VIEW_ADDRESS;
	FILE *out = report->out;

	for (size_t i = 0; i < listing->processes.len; i++) {
		if (!listing->processes.at[i].has_log)
			continue;
		if (listing->processes.len > 1)
			fprintf(out, "%s:\n", listing->processes.at[i].name);
		if (is_of_address && !put_allocations(out, listing, i))
			continue;
		fprintf(out, "%-*s%-*s%-*s%-*sDETAILS\n", NUMBER_WIDTH, "EVENT",
			t.renumbers ? NUMBER_WIDTH : 0, t.renumbers ? "NEW" : "", CALL_WIDTH,
			"CALL", STREAM_WIDTH, "STREAM");
		listing->events->walk(listing->events, i, put_event, &t);
		put_queries(&t);
		fputc('\n', out);
	}
	fputs(legend, out);
	if (t.renumbers)
		fputs("NEW      its number in the result of a scrub with this --only-events\n",
		      out);
	fprintf(out, "\n%s%s\n", label_of(t.records, "record", "records").text,
		is_of_address || report->verbose ? ""
						 : "; -v shows the queries, which change nothing");
}
