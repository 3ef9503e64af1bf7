/* The framing of events.bin, the fields of its records, and the edits to them. */
#include "engine/records.h"
#include "properties.h"

#include <sys/mman.h>
#include <unistd.h>

static const struct needles *identifiers(void)
{
	static struct needles needles;
	struct error err;

	if (!needles.list.len)
		require(needles_add(&needles, span_of("7d41c9e0b35f8a26"), NEEDLE_TEXT,
				    KIND_HARDWARE_ID, &err));
	return &needles;
}

/* Edits the record where it lies. */
static struct findings inspect(const struct events *events, struct span bytes,
			       struct record *record, const struct rules *rules)
{
	static struct workspace work;
	struct findings found = { 0 };
	struct error err;
	struct inspection ins = inspection_start(rules, &work, &found, &err);

	require(record_parse(events, bytes, record, &err));
	vec_each(field, &record->fields)
		require(span_holds(bytes, field->at, field->len));
	require(record_inspect(&ins, identifiers(), record, 0));
	return found;
}

static void verify_record(const struct events *events, struct span original,
			  const struct rules *rules)
{
	struct buf once = exact_copy(original.data, original.len);
	struct record record = { 0 };
	struct findings first = inspect(events, buf_span(&once), &record, rules);

	if (!any_blocks(&first)) {
		require(memcmp(once.data, original.data, RECORD_HEADER_SIZE) == 0);
		vec_each(field, &record.fields)
			if (field_is_hash(field) || field->type == FIELD_NAME ||
			    field->type == FIELD_ARGUMENT)
				require(span_equal(field_bytes(&record, field),
						   span_cut(original, field->at, field->len)));

		struct buf twice = exact_copy(once.data, once.len);
		struct findings second = inspect(events, buf_span(&twice), &record, rules);
		require(!findings_unclean(&second));
		require(span_equal(buf_span(&twice), buf_span(&once)));
		findings_free(&second);
		buf_free(&twice);
	}
	free(record.fields.at);
	findings_free(&first);
	buf_free(&once);
}

static void verify_records(const struct events *events)
{
	struct record_stream stream;
	uint64_t count = 0, end = EVENTS_HEADER_SIZE;
	struct error err;

	require(records_open(events, &stream, &err));
	do {
		require(records_next(&stream, &err));
		for (struct span rest = stream.batch; rest.len;) {
			struct span record = record_take(&rest);

			count += !record_is_trailer(record);
			end += record.len;
			verify_record(events, record, test_rules(RULES_DEFAULT));
			verify_record(events, record, test_rules(RULES_THOROUGH));
		}
	} while (stream.batch.len);
	require(records_close(&stream, true, &err));
	require(count == events->records && end == events->whole_len);
	require((events->tail == TAIL_NONE) == (end == events->process->events->size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct entry entry = { EVENTS_NAME, .size = size, .holder = HELD_IN_STREAM };
	struct process process = { "", .events = &entry };
	struct tree tree = TREE_EMPTY;
	struct events events;
	struct error err;

	tree.name = "capture";
	tree.stream_fd = memfd_create(EVENTS_NAME, 0);
	require(write(tree.stream_fd, data, size) == (ssize_t)size);
	if (events_survey(&tree, &process, &events, &err))
		verify_records(&events);
	else
		require(err.status == ST_CORRUPT);
	close(tree.stream_fd);
	return 0;
}
