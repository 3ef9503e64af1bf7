/* What was given up, and what stays. */
#include "report/topics.h"

#include <inttypes.h>

/* "3 buffers (1.5 MiB)" */
static struct line amount_words(struct amount amount, const char *one, const char *many)
{
	struct line words = { "" };

	line_add(&words, "%s %s (%s)", label_count(amount.count).text,
		 amount.count == 1 ? one : many, label_size(amount.bytes).text);
	return words;
}

static void say_amount(struct paragraph *to, struct amount amount, const char *one,
		       const char *many, const char *rest)
{
	if (amount.count)
		say(to, "%s%s", amount_words(amount, one, many).text, rest);
}

void topic_given_up(struct paragraph *to, const struct result *result)
{
	const struct tally *t = &result->tally;

	say_amount(to, t->choices[CHOICE_INPUT], "input buffer", "input buffers",
		   ", withheld: zeros of the same length stand in");
	say_amount(to, t->withheld.downloads, "expected download", "expected downloads",
		   ", so replay does not compare its results");
	say_amount(to, t->choices[CHOICE_UNNAMED_BLOB], "blob", "blobs", " that no record names");
	say_amount(to, t->choices[CHOICE_BUFFER_HASH], "hash", "hashes",
		   " in records, which could identify a buffer");
	if (t->choices[CHOICE_ARGUMENTS].count)
		say(to,
		    "%s of arguments and other values in records: zeros stand in, and pointers "
		    "stay",
		    label_of(t->choices[CHOICE_ARGUMENTS].bytes, "byte", "bytes").text);
	if (t->choices[CHOICE_TIMING].count)
		say(to, "the time stamps and thread ids in %s, so replay is serial",
		    label_of(t->choices[CHOICE_TIMING].count, "file", "files").text);
	say_amount(to, t->choices[CHOICE_FAT_BINARY], "unused fat binary", "unused fat binaries",
		   "");
	say_amount(to, t->choices[CHOICE_TARGET], "bundle entry", "bundle entries",
		   " for other GPUs");
	say_amount(to, t->choices[CHOICE_UNNAMED_FILE], "stored file", "stored files",
		   " that replay never needs");
	say_amount(to, t->choices[CHOICE_KERNELS], "kernel", "kernels",
		   " that never ran, in code that stays");
	say_amount(to, t->choices[CHOICE_FUNCTIONS], "function", "functions",
		   " that nothing which ran can reach");
	say_amount(to, t->choices[CHOICE_DATA], "variable, string or table",
		   "variables, strings and tables", " that nothing which ran can reach");
	if (t->choices[CHOICE_VARIABLE_NAME].count)
		say(to, "in records, %s only registered",
		    label_of(t->choices[CHOICE_VARIABLE_NAME].count, "name of a variable that is",
			     "names of variables that are")
			    .text);
	if (t->cut.processes)
		say(to, "%s that --process does not name",
		    label_of(t->cut.processes, "process", "processes").text);
	else if (t->choices[CHOICE_INDEX_ROW].count)
		say(to, "the root index's rows of processes that --process does not name");
	if (t->cut.records && to->report->policy->only_events)
		say(to, "%s that --only-events neither names nor needs; the rest are numbered anew",
		    label_of(t->cut.records, "record", "records").text);
	else if (t->cut.records)
		say(to, "%s behind the cut at --until %" PRIu64,
		    label_of(t->cut.records, "record", "records").text, to->report->policy->until);
	say_amount(to, t->cut.files, "file", "files", " that only what is cut away needed");
	if (t->renamed_names)
		say(to, "%s, renamed with %s: %s of %s. The private map leads back",
		    label_of(t->renamed_names, "name", "names").text,
		    label_of(t->renamed_identifiers, "alias", "aliases").text,
		    label_count(t->renamed_kernels).text,
		    label_of(t->kernels_to_choose_from, "kernel", "kernels").text);
}

static const char *search_words(const struct result *result)
{
	return result->tally.buffer_search == BUFFERS_SEARCHED ? "searched" : "not read";
}

static void say_code(struct paragraph *to, const struct result *result)
{
	const struct amount *classes = result_contents(result)->classes;
	struct line words = { "" };

	line_add(&words, "GPU code (%s), kernel and symbol names (%s)",
		 label_size(classes[CLASS_CODE].bytes).text,
		 label_size(classes[CLASS_NAMES].bytes).text);
	if (result_contents(result)->knows_values)
		line_add(&words, ", and the pointers among kernel arguments");
	else if (result->form == INPUT_CAPTURE)
		line_add(&words, ", kernel arguments (%s)",
			 label_size(classes[CLASS_ARGUMENTS].bytes).text);
	say(to, "%s", words.text);
}

static void say_buffers(struct paragraph *to, const struct result *result)
{
	const struct contents *contents = result_contents(result);
	struct amount buffers = named_buffers(contents);
	struct label count = label_of(buffers.count, "buffer", "buffers");

	if (buffers.count && contents->knows_data)
		say(to, "%s of data in %s (%s), not counting zeros and pointers%s",
		    label_of(contents->data_bytes, "byte", "bytes").text, count.text,
		    label_size(buffers.bytes).text,
		    holds_only_chosen_data(contents) ? "" : ": any weights, inputs and prompts");
	else if (buffers.count)
		say(to, "%s (%s, %s): any weights, inputs and prompts", count.text,
		    label_size(buffers.bytes).text, search_words(result));
	if (contents->pointers)
		say(to, "%s into the program's allocations, among the zeros",
		    label_of(contents->pointers, "pointer", "pointers").text);
}

static void say_records(struct paragraph *to, const struct contents *contents)
{
	say(to, "records (%s): %ssizes, addresses%s%s",
	    label_size(contents->classes[CLASS_RECORDS].bytes).text,
	    contents->knows_values ? "grids, " : "", contents->lacks_times ? "" : ", times",
	    contents->knows_values ? "" : ", GPU models and structure padding");
	if (contents->knows_values && contents->value_bytes)
		say(to, "%s of arguments, not counting zeros and pointers",
		    label_of(contents->value_bytes, "byte", "bytes").text);
}

void topic_stays(struct paragraph *to, const struct result *result)
{
	const struct contents *contents = result_contents(result);

	if (result->form == INPUT_CAPTURE || contents->images)
		say_code(to, result);
	if (result->form == INPUT_CAPTURE) {
		say_records(to, contents);
		say_buffers(to, result);
	}
	/* Only one who holds the buffers back needs telling. */
	if (result->form == INPUT_CAPTURE && contents->knows_data &&
	    contents->classes[CLASS_CODE].count)
		say(to, "the initial values of device variables, which are part of the code");
	if (contents->debug_names)
		say(to,
		    "%s in bitcode or SPIR-V: linkage names, and ones that cannot be masked safely",
		    label_of(contents->debug_names, "debug name", "debug names").text);
}

void topic_receiver(struct paragraph *to, const struct result *result)
{
	for (struct span rest = span_of(result->note ? result->note : ""); rest.len;) {
		size_t len = span_find(rest, span_of("\n"));

		say(to, "%.*s", (int)len, (const char *)rest.data);
		rest = span_from(rest, len + 1);
	}
}

static struct line doubted_words(enum doubt doubt, struct amount amount)
{
	struct line words = { "" };

	if (doubt < FIRST_DOUBT_OF_IMAGE)
		return amount_words(amount, "file", "files");
	if (doubt < FIRST_DOUBT_OF_PART)
		return amount_words(amount, "image", "images");
	line_add(&words, "%s in %s", label_size(amount.bytes).text,
		 label_of(amount.count, "image", "images").text);
	return words;
}

void topic_stays_needlessly(struct paragraph *to, const struct result *result)
{
	const struct amount *classes = result_contents(result)->classes;
	const struct tally *t = &result->tally;
	uint64_t other_images = result_contents(result)->other_images;
	bool prunes = to->report->policy->remove & KIND_BIT(KIND_UNUSED);
	/* An input that fails gets fewer of these lines: its findings say more, and need the
	 * room. */
	bool passes = verdict_passes(result->verdict);

	if (classes[CLASS_UNNAMED].count)
		say(to, "%s (%s, %s) that no record names: data of any sort",
		    label_of(classes[CLASS_UNNAMED].count, "blob", "blobs").text,
		    label_size(classes[CLASS_UNNAMED].bytes).text, search_words(result));
	for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
		if (t->doubts[doubt].count)
			say(to, "%s kept in doubt: %s", doubted_words(doubt, t->doubts[doubt]).text,
			    doubt_words(doubt));
	if (other_images && passes)
		say(to, "%s for other GPU targets%s",
		    label_of(other_images, "image", "images").text,
		    prunes ? "" : "; --remove unused leaves out those that it can");
	say_amount(to, classes[CLASS_REGIONS], "region file", "region files",
		   ": the allocator's addresses and sizes");
	if (passes)
		say_amount(to, classes[CLASS_OTHER], "other file", "other files",
			   ": notes, signatures, and whatever the policy keeps");
	if (classes[CLASS_CONTAINER].bytes && passes)
		say(to, "the archive's own text (%s), such as the name of its top folder",
		    label_size(classes[CLASS_CONTAINER].bytes).text);
	if (classes[CLASS_HOST].bytes)
		say(to, "host code%s (%s), which is not read",
		    result->form == INPUT_PACKAGE ? " and other files" : "",
		    label_size(classes[CLASS_HOST].bytes).text);
}
