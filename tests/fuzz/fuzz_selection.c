/* The arguments of --keep-data and --only-events. `reduce` writes them into a policy, so what is
 * read must be written so that it reads the same again. */
#include "base/number_list.h"
#include "properties.h"

static void read_kept_data(struct span text)
{
	struct kept_part part, again;
	struct error err;

	if (!kept_part_parse(text, &part, &err))
		return;
	require(part.bytes.from < part.bytes.to);
	require(kept_part_parse(span_of(kept_part_text(&part).text), &again, &err));
	require(part.event == again.event && part.part == again.part &&
		part.bytes.from == again.bytes.from && part.bytes.to == again.bytes.to);
}

static void read_events(struct span text)
{
	struct ranges events = { 0 }, again = { 0 };
	struct buf written = { 0 };
	struct error err;

	if (number_list_parse(text, &events, &err) && events.len) {
		ranges_join(&events);
		require(number_list_format(&events, &written, &err) &&
			number_list_parse(buf_span(&written), &again, &err));
		require(events.len == again.len &&
			!memcmp(events.at, again.at, events.len * sizeof *events.at));
	}
	free(events.at);
	free(again.at);
	buf_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf text = exact_copy(data, size);

	read_kept_data(buf_span(&text));
	read_events(buf_span(&text));
	buf_free(&text);
	return 0;
}
