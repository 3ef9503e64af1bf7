/* The receiver's note. What passes for one must have no word of its own. */
#include "base/word.h"
#include "capture/note.h"
#include "properties.h"

static bool is_of_some_note(struct span word)
{
	struct note note = { .exists = true,
			     .changes = (1U << NOTE_CHANGE_COUNT) - 1,
			     .version = 1 };

	for (note.folder = FOLDER_ROOT; note.folder <= FOLDER_ANY; note.folder++)
		for (note.fault.kind = FIRST_KNOWN_FAULT; note.fault.kind < FAULT_KIND_COUNT;
		     note.fault.kind++) {
			struct line text = note_text(&note);

			if (span_find(span_of(text.text), word) < strlen(text.text))
				return true;
		}
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span text = { .data = data, .len = size };
	struct buf copy = exact_copy(data, size);
	struct note note = note_parse(buf_mut(&copy));
	size_t numbers = 0;

	for (struct range r = { 0 }; note.exists && word_next(text, &r);) {
		bool is_number = parse_decimal(span_range(text, r), &(uint64_t){ 0 });

		numbers += is_number;
		require(is_number || is_of_some_note(span_range(text, r)));
	}
	require(numbers <= 3);
	buf_free(&copy);
	return 0;
}
