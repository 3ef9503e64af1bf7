#include "capture/note.h"

#include "store/reader.h"

#include <inttypes.h>

#define VERSION_WORDS "It needs the replayer of format version "
#define COMMAND "  hrr-playback --sync-after-launch --trace-kernels "
#define FAULT_WORDS "Expect "
#define EVENT_WORDS " at event "

static const char *const sentences[NOTE_CHANGE_COUNT] = {
	[NOTE_PROCESSES] = "- Other processes are left out.\n",
	[NOTE_CUT] = "- The log is cut short.\n",
	[NOTE_EVENTS] = "- Records are left out, and the rest are numbered anew.\n",
	[NOTE_BUFFERS] =
		"- Buffers are zeros, but for pointers and chosen bytes. Downloads go unchecked.\n",
	[NOTE_ARGUMENTS] = "- Arguments are zeros, but for pointers and chosen bytes.\n",
	[NOTE_TIMING] = "- Time stamps and thread ids are gone, so replay is serial.\n",
	[NOTE_NAMES] =
		"- Names are aliases. Quote them as they are; the sender can turn them back.\n",
};

void note_add_process(struct note *note, const struct process *process, unsigned version)
{
	if (note->folder) {
		note->folder = FOLDER_ANY;
		note->version = note->version == version ? version : 0;
		return;
	}
	note->version = version;
	note->pid = process->pid;
	note->folder = !*process->folder            ? FOLDER_ROOT
		       : process->pid == UINT64_MAX ? FOLDER_ANY
						    : FOLDER_OF_PID;
}

struct line note_text(const struct note *note)
{
	struct line text = { "The sender has changed this capture on purpose, with hrrscrub.\n" };

	for (enum note_change change = 0; change < NOTE_CHANGE_COUNT; change++)
		line_add(&text, "%s", note_says(note, change) ? sentences[change] : "");
	if (note->version)
		line_add(&text, VERSION_WORDS "%u. ", note->version);
	if (note->folder == FOLDER_OF_PID)
		line_add(&text, "Run here:\n" COMMAND "pid-%" PRIu64 "\n", note->pid);
	else if (note->folder == FOLDER_ROOT)
		line_add(&text, "Run here:\n" COMMAND ".\n");
	else
		line_add(&text, "Run for each process's folder:\n" COMMAND "FOLDER\n");
	if (!note->fault.kind)
		return text;
	line_add(&text, FAULT_WORDS "%s", fault_kind_words(note->fault.kind));
	if (note->fault.event != NO_FAULT_EVENT)
		line_add(&text, EVENT_WORDS "%" PRIu64, note->fault.event);
	line_add(&text, ".\n");
	return text;
}

/* It only picks out what a note would say. note_parse then holds the text against that note's. */
static struct note note_like(struct span text)
{
	struct note note = { .exists = true, .folder = FOLDER_ANY };
	uint64_t version;

	for (enum note_change change = 0; change < NOTE_CHANGE_COUNT; change++)
		note.changes |= (unsigned)span_has(text, sentences[change]) << change;
	if (number_follows(text, VERSION_WORDS, &version))
		note.version = (uint16_t)version;
	if (number_follows(text, COMMAND "pid-", &note.pid))
		note.folder = FOLDER_OF_PID;
	else if (span_has(text, COMMAND "."))
		note.folder = FOLDER_ROOT;
	for (enum fault_kind kind = FIRST_KNOWN_FAULT; kind < FAULT_KIND_COUNT; kind++)
		if (span_has(text, fault_kind_words(kind)))
			note.fault.kind = kind;
	if (!number_follows(text, EVENT_WORDS, &note.fault.event))
		note.fault.event = NO_FAULT_EVENT;
	return note;
}

/* What an editor or a transfer does to the ends of lines changes nothing. */
static struct span without_line_ends(struct mut_span text)
{
	size_t len = 0;

	for (size_t i = 0; i < text.len; i++)
		if (!span_starts(span_from(mut_view(text), i), "\r\n"))
			text.data[len++] = text.data[i];
	return span_cut(mut_view(text), 0, len - (len && text.data[len - 1] == '\n'));
}

struct note note_parse(struct mut_span bytes)
{
	struct span text = without_line_ends(bytes);
	struct note note = note_like(text);
	struct line expected = note_text(&note);
	struct span less_last_line_end =
		span_cut(span_of(expected.text), 0, strlen(expected.text) - 1);

	return span_equal(text, less_last_line_end) ? note : (struct note){ 0 };
}

const struct entry *note_entry(const struct capture *capture)
{
	const struct entry *entry = tree_find(&capture->tree, NOTE_NAME);

	return entry && capture->places[entry - capture->tree.entries.at].role == ROLE_NOTE ? entry
											    : NULL;
}

bool note_load(const struct capture *capture, struct note *note_ret, struct error *err)
{
	const struct entry *entry = note_entry(capture);
	struct buf bytes = { 0 };

	*note_ret = (struct note){ 0 };
	if (!entry || entry->size > sizeof(struct line))
		return true;

	bool ok = tree_load(&capture->tree, entry, SIZE_MAX, &bytes, err) &&
		  (text_normalize(&bytes, err) || err->status != ST_SYSTEM);
	if (ok)
		*note_ret = note_parse(buf_mut(&bytes));
	buf_free(&bytes);
	return ok;
}
