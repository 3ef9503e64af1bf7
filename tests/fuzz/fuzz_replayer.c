/* What a replayer prints. The first byte is its exit status. */
#include "properties.h"
#include "reduce/sighting.h"

static struct sighting sighting_of(struct span output, int status, const char *line_end)
{
	struct sighting sighting;
	struct error err;

	sighting_start(&sighting);
	while (output.len) {
		size_t len = span_find_byte(output, '\n');
		struct buf line = exact_copy(output.data, len);

		require(span_ends(buf_span(&line), "\r") ||
			buf_append(&line, span_of(line_end), &err));
		sighting_take_line(&sighting, buf_span(&line), 1);
		buf_free(&line);
		output = span_from(output, min_size(len + 1, output.len));
	}
	sighting.end.status = status;
	sighting_finish(&sighting);
	return sighting;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return -1;

	struct span output = { .data = data + 1, .len = size - 1 };
	struct sighting plain = sighting_of(output, data[0], ""),
			through_terminal = sighting_of(output, data[0], "\r");

	require(plain.kind < FAULT_KIND_COUNT);
	require(memchr(plain.named_text, 0, KERNEL_TEXT_SIZE) &&
		memchr(plain.traced_text, 0, KERNEL_TEXT_SIZE));
	require(plain.kind == through_terminal.kind && plain.cause == through_terminal.cause &&
		plain.event == through_terminal.event && plain.address == through_terminal.address);
	return 0;
}
