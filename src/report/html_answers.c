/* The page's answers to what an approver asks first: is this or that still inside? */
#include "report/html_out.h"
#include "result/listing.h"

enum answer { ANSWER_YES, ANSWER_MAYBE, ANSWER_NO };

static void begin_row(const struct report *report, const char *question, enum answer answer)
{
	static const struct {
		const char *style, *words;
	} answers[] = {
		[ANSWER_YES] = { .style = "yes", .words = "Yes." },
		[ANSWER_MAYBE] = { .style = "maybe", .words = "Possibly." },
		[ANSWER_NO] = { .style = "no", .words = "No." },
	};

	html_put(report, "<tr><th scope=\"row\">%s</th><td><strong class=\"%s\">%s</strong>",
		 question, answers[answer].style, answers[answer].words);
}

static kind_set kinds_that_stay(const struct result *result)
{
	kind_set kinds = 0;

	for (enum action action = 0; action < ACTION_COUNT; action++)
		if (!action_edits(action) || !result_has_after(result))
			kinds |= kinds_with(result, action);
	return kinds;
}

/* Records and code that the policy gives up have no findings, and only a scrub removes them. */
static bool holds_unused_parts(const struct result *result)
{
	for (enum choice_type type = 0; type < CHOICE_COUNT; type++)
		if (result->tally.choices[type].count &&
		    choice_table[type].listed_as == KIND_UNUSED)
			return !result_has_after(result);
	return false;
}

static bool has_unread_parts(const struct result *result)
{
	return kinds_that_stay(result) &
		       (KIND_BIT(KIND_UNREADABLE) | KIND_BIT(KIND_UNKNOWN_VERSION)) ||
	       holds_unused_parts(result);
}

static bool has_stray_files(const struct result *result)
{
	return kinds_that_stay(result) & (KIND_BIT(KIND_FOREIGN_FILE) | KIND_BIT(KIND_LEFTOVER));
}

/* Whether the patterns were searched for in all that is still there. What a scrub would leave out
 * is not searched. */
static bool is_all_searched(const struct result *result)
{
	const struct contents *contents = result_contents(result);

	if (has_unread_parts(result) || contents->classes[CLASS_HOST].bytes)
		return false;
	if (result_has_choices(result) && !result_has_after(result))
		return false;
	if (has_stray_files(result) && !verdict_passes(result->verdict))
		return false;
	return !all_buffers(contents).count || result->tally.buffer_search == BUFFERS_SEARCHED;
}

static void put_looks(const struct report *report, const struct listing *listing)
{
	const char *before = " By their looks: ";
	uint64_t counts[LOOK_COUNT] = { 0 };

	vec_each(buffer, &listing->buffers)
		counts[buffer->look]++;
	for (enum look look = 0; look < LOOK_COUNT; look++) {
		if (!counts[look])
			continue;
		html_put(report, "%s%s %s", before, label_count(counts[look]).text,
			 look_name(look));
		before = ", ";
	}
	html_put(report, ".");
}

static void put_buffers(const struct report *report, const struct result *result)
{
	const struct contents *contents = result_contents(result);
	struct amount buffers = all_buffers(contents);
	struct label count = label_of(buffers.count, "buffer", "buffers");
	bool may_hide_some = has_unread_parts(result) || has_stray_files(result);
	enum answer without_buffers = may_hide_some ? ANSWER_MAYBE : ANSWER_NO;

	begin_row(report, "Data in buffers", buffers.count ? ANSWER_YES : without_buffers);
	if (buffers.count && contents->knows_data)
		html_put(report, " %s in %s, among zeros and pointers.",
			 label_of(contents->data_bytes, "byte", "bytes").text, count.text);
	else if (buffers.count)
		html_put(report, " %s in %s%s: any weights and prompts.",
			 label_size(buffers.bytes).text, count.text,
			 result->tally.buffer_search == BUFFERS_SEARCHED
				 ? ""
				 : ", which nothing has read");
	else if (may_hide_some)
		html_put(report, " No buffer is known, but the findings below name parts that "
				 "could hold any data.");
	else
		html_put(report, " %s",
			 contents->classes[CLASS_ZEROS].count ? "Zeros stand in for the buffers."
							      : "It holds no buffer.");
	if (buffers.count && !contents->knows_data && result->inventories)
		put_looks(report, result->inventories);
	html_put(report, "</td></tr>\n");
}

static void put_arguments(const struct report *report, const struct result *result)
{
	const struct contents *contents = result_contents(result);
	uint64_t bytes = contents->classes[CLASS_ARGUMENTS].bytes;
	const char *question = "Values in arguments";

	if (contents->knows_values && !contents->value_bytes) {
		begin_row(report, question, ANSWER_NO);
		html_put(report, " Only pointers, sizes and grids are left.");
	} else if (contents->knows_values) {
		begin_row(report, question, ANSWER_YES);
		html_put(report, " %s, among zeros and pointers.",
			 label_of(contents->value_bytes, "byte", "bytes").text);
	} else {
		begin_row(report, question, bytes ? ANSWER_YES : ANSWER_MAYBE);
		html_put(report,
			 " %s of kernel arguments, and the values of other calls. Token ids may be "
			 "among them.",
			 label_size(bytes).text);
	}
	html_put(report, "</td></tr>\n");
}

static bool may_hide_code(const struct result *result)
{
	return has_unread_parts(result) || result_contents(result)->unread_code_files;
}

static void put_variables(const struct report *report, const struct result *result)
{
	const struct contents *contents = result_contents(result);
	const char *question = "Values in variables";

	if (contents->variable_bytes) {
		begin_row(report, question, ANSWER_YES);
		html_put(report, " The code's variables, tables and strings have %s, less zeros.",
			 label_size(contents->variable_bytes).text);
	} else if (contents->other_formats || may_hide_code(result)) {
		begin_row(report, question, ANSWER_MAYBE);
		html_put(report,
			 " They are not counted in bitcode, SPIR-V, or code that was not read.");
	} else {
		begin_row(report, question, ANSWER_NO);
		html_put(report, " Numbers that the compiler put in instructions count as code.");
	}
	html_put(report, "</td></tr>\n");
}

static void put_code(const struct report *report, const struct result *result)
{
	const struct contents *contents = result_contents(result);
	uint64_t bytes = contents->classes[CLASS_CODE].bytes;
	enum answer without_code =
		may_hide_code(result) || has_stray_files(result) ? ANSWER_MAYBE : ANSWER_NO;

	begin_row(report, "GPU code", bytes ? ANSWER_YES : without_code);
	if (bytes)
		html_put(report, " %s in %s, which the receiver can disassemble.",
			 label_size(bytes).text,
			 label_of(contents->code_files, "file", "files").text);
	html_put(report, "</td></tr>\n");
}

static void put_names(const struct report *report, const struct result *result)
{
	const struct tally *t = &result->tally;
	const struct contents *contents = result_contents(result);

	begin_row(report, "Names",
		  contents->classes[CLASS_NAMES].bytes && !contents->has_aliases ? ANSWER_YES
										 : ANSWER_MAYBE);
	if (contents->has_aliases && t->renamed_names)
		html_put(report, " Aliases stand for %s of %s. Other names are the real ones.",
			 label_count(t->renamed_kernels).text,
			 label_of(t->kernels_to_choose_from, "kernel", "kernels").text);
	else if (contents->has_aliases)
		html_put(report, " Its note says that names are aliases, but not that all are.");
	else
		html_put(report, " Kernels, functions and variables have their real names.");
	html_put(report, "</td></tr>\n");
}

static void put_build_details(const struct report *report, const struct result *result)
{
	kind_set answered_elsewhere = KIND_BIT(KIND_MATCH) | KIND_BIT(KIND_NAME) |
				      KIND_BIT(KIND_UNREADABLE) | KIND_BIT(KIND_UNKNOWN_VERSION);
	kind_set kinds = kinds_that_stay(result) & ~answered_elsewhere & ~KINDS_KEPT_BY_DEFAULT;
	const char *question = "Paths, debug info and GPU IDs";

	if (kinds) {
		begin_row(report, question, ANSWER_YES);
		html_put(report, " These kinds are there: %s.", kind_names(kinds).text);
	} else if (has_unread_parts(result)) {
		begin_row(report, question, ANSWER_MAYBE);
		html_put(report, " Some of it was not inspected.");
	} else {
		begin_row(report, question, ANSWER_NO);
		html_put(report, " None is in the GPU code%s.",
			 result->form == INPUT_CAPTURE ? ", the records or the manifests" : "");
	}
	html_put(report, "</td></tr>\n");
}

static void put_patterns(const struct report *report, const struct result *result)
{
	const char *question = "The policy's patterns";

	if (kinds_that_stay(result) & KIND_BIT(KIND_MATCH)) {
		begin_row(report, question, ANSWER_YES);
		html_put(report, " The findings below say where.");
	} else if (!is_all_searched(result)) {
		begin_row(report, question, ANSWER_MAYBE);
		html_put(report, " No hit is known, but not all of it was searched.");
	} else {
		begin_row(report, question, ANSWER_NO);
		html_put(report, " It was searched for %s.",
			 label_of(report->policy->patterns.len, "pattern", "patterns").text);
	}
	html_put(report, "</td></tr>\n");
}

static void put_words(const struct report *report, const struct result *result)
{
	begin_row(report, report->policy->patterns.len ? "Any other code name" : "A code name",
		  ANSWER_MAYBE);
	if (!result->inventories) {
		html_put(report,
			 " Kernel names and strings stay, and this page does not list them. Ask "
			 "for one made with <code>--show-values</code>, or with the word in "
			 "<code>--deny</code>.</td></tr>\n");
		return;
	}
	html_put(report,
		 " The lists at the end have every kernel name and string, and say what they leave "
		 "out.\n"
		 "<div class=\"live\" hidden><p><input type=\"search\" "
		 "aria-label=\"Search the lists\" placeholder=\"Type a word to search for\"> "
		 "<strong><output></output></strong></p><pre class=\"hits\"></pre></div>"
		 "</td></tr>\n");
}

void html_answers(struct report *report, const struct result *result)
{
	html_put(report, "<h2>%s</h2>\n<table>\n",
		 result->mode == MODE_DRY_RUN && result_has_after(result)
			 ? "Would it still be inside?"
			 : "Is it still inside?");
	if (result->form == INPUT_CAPTURE) {
		put_buffers(report, result);
		put_arguments(report, result);
	}
	put_variables(report, result);
	put_code(report, result);
	put_names(report, result);
	put_build_details(report, result);
	if (report->policy->patterns.len)
		put_patterns(report, result);
	put_words(report, result);
	html_put(report, "</table>\n");
}
