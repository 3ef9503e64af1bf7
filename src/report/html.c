/* What the page says of one input, for the person who approves a transfer. */
#include "report/html_out.h"
#include "report/paths.h"

#define FOLDER_RECIPE "find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum"

static struct line capitalized(const char *words)
{
	struct line line = escaped(words);

	if (is_letter((uint8_t)line.text[0]))
		line.text[0] &= ~0x20;
	return line;
}

static void put_verdict(struct report *report, const struct result *result)
{
	html_put(report, "<header class=\"%s\">\n<h1>%s%s</h1>\n", verdict_name(result->verdict),
		 capitalized(verdict_words(result)).text,
		 verdict_scope(report->policy, result).text);
	if (result->error)
		html_put(report, "<p>Nothing is known of %s. %s</p>\n",
			 escaped(shown_path(report, result->input).text).text,
			 escaped(shown_error(report, result, result->error).text).text);
	else if (result->mode == MODE_DRY_RUN && verdict_passes(result->verdict))
		html_put(report,
			 "<p>Nothing was written, so there is no file to approve yet.</p>\n");
	else if (!verdict_passes(result->verdict))
		html_put(report,
			 "<p><strong>Do not send it.</strong> It does not pass the policy.</p>\n");
	else
		html_put(report,
			 "<p><strong>Still inside:</strong> %s. Whether that may be shared is your "
			 "decision.</p>\n",
			 still_inside(result).text);
	if (!result->error && !verdict_passes(result->verdict)) {
		html_topic(report, result, topic_causes, "Why");
		html_topic(report, result, topic_next, "Next, for the sender");
	}
	html_put(report, "</header>\n");
}

static void put_file(const struct report *report, const char *label, const char *path,
		     const struct content_digest *digest)
{
	html_put(report, "<tr><th scope=\"row\">%s</th><td>%s", label,
		 escaped(shown_path(report, path).text).text);
	if (digest->known)
		html_put(report, ", %s%s<br>SHA-256 <code>%s</code>",
			 digest->of_folder ? "a folder of " : "",
			 label_of(digest->size, "byte", "bytes").text, digest->sha256);
	html_put(report, "</td></tr>\n");
}

static void put_confirmation(const struct report *report, const struct content_digest *sent,
			     const struct content_digest *original)
{
	if (!sent->known)
		return;
	if (sent->of_folder) {
		html_put(report,
			 "<tr><th scope=\"row\">Is it this folder?</th><td>Inside it, this prints "
			 "the same digest:<br><code>%s</code></td></tr>\n",
			 FOLDER_RECIPE);
		return;
	}
	html_put(report,
		 "<tr class=\"live\" hidden><th scope=\"row\">Is it this file?</th><td>"
		 "<input type=\"file\" aria-label=\"The file to compare\" data-sent=\"%s\" "
		 "data-original=\"%s\"> <progress hidden aria-label=\"Hashing\"></progress> "
		 "<strong><output></output></strong></td></tr>\n",
		 sent->sha256, original ? original->sha256 : "");
}

static void put_policy(struct report *report)
{
	struct paragraph clauses = html_list_begin(report, NULL);

	html_put(report, "<tr><th scope=\"row\">Policy</th><td class=\"policy\">");
	topic_policy(&clauses, false);
	html_list_end(&clauses);
	html_put(report, "</td></tr>\n");
}

static void put_fault(struct report *report, const struct result *result)
{
	if (!result->reduction)
		return;
	html_put(report, "<h2>The fault</h2>\n");
	html_topic(report, result, topic_fault, NULL);
}

static void put_evidence(struct report *report, const struct result *result)
{
	html_put(report, "<h2>The file and the policy</h2>\n<table>\n");
	if (result->output_digest.known) {
		put_file(report, "The result", result->output ? result->output : result->input,
			 &result->output_digest);
		put_confirmation(report, &result->output_digest, &result->input_digest);
		put_file(report, "Made from", result->input, &result->input_digest);
	} else {
		put_file(report, "Inspected", result->skipped ? result->output : result->input,
			 &result->input_digest);
		put_confirmation(report, &result->input_digest, NULL);
	}
	put_policy(report);
	html_put(report, "</table>\n");
	html_topic(report, result, topic_signature_faults, "Not what the trusted key signed");
	html_topic(report, result, topic_warnings, "Warnings");
}

static void topic_unknowns(struct paragraph *to, const struct result *result)
{
	if (all_buffers(result_contents(result)).count)
		say(to,
		    "Whether the buffers hold secrets. A search finds plain bytes; token ids and "
		    "compressed data do not match.");
	say(to, "Whether a name, a string or the code itself is a secret.");
	say(to, "Text that the compiler turned into instructions or numbers.");
	say(to, "What a hash in the code was made from; it could confirm a correct guess.");
	if (result->form == INPUT_CAPTURE)
		say(to, result->reduction ? "That the fault shows on another machine."
					  : "That the capture replays on a GPU.");
}

void html_policy(struct report *report, const char *heading)
{
	struct paragraph policy = html_list_begin(report, NULL);

	html_put(report, "<h2>%s</h2>\n", heading);
	topic_policy(&policy, true);
	html_list_end(&policy);
}

static void put_rest(struct report *report, const struct result *result)
{
	html_put(report, "<h2>What stays</h2>\n");
	html_topic(report, result, topic_stays,
		   all_of_it_stays(result) ? "Because replay needs it" : "It holds");
	html_topic(report, result, topic_stays_needlessly, "Besides");
	html_topic(report, result, topic_notes, "Notes");
	if (result->note)
		html_put(report, "<h3>What hrrscrub.txt tells the receiver</h3>\n<pre>%s</pre>\n",
			 result->note);
	html_put(report, "<h2>What the tool cannot know</h2>\n");
	html_topic(report, result, topic_unknowns, NULL);
	if (policy_is_abridged(report->policy))
		html_policy(report, "The policy in full");
	if (verdict_passes(result->verdict))
		html_topic(report, result, topic_next, "Next, for the sender");
}

void html_article(struct report *report, const struct result *result)
{
	bool has_output = result->output_digest.known || result->skipped;

	fprintf(report->out, "<article id=\"input-%zu\">\n", report->results);
	html_running_head(
		report,
		shown_path(report, has_output && result->output ? result->output : result->input)
			.text,
		result->output_digest.known ? &result->output_digest : &result->input_digest);
	put_verdict(report, result);
	if (!result->error) {
		put_evidence(report, result);
		html_answers(report, result);
		if (!report->is_batch)
			html_approval(report);
		put_fault(report, result);
		html_chart(report, result);
		html_findings(report, result);
		put_rest(report, result);
	}
	if (result->inventories)
		html_inventories(report, result);
	html_put(report, "</article>\n");
}
