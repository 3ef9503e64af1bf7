/* What was found, removed and given up, on the page. */
#include "report/groups.h"
#include "report/html_out.h"

static void put_detail(struct paragraph *p, const char *sentence)
{
	html_put(p->report, "; %s", sentence);
}

static void put_examples(struct report *report, const struct examples *examples)
{
	for (size_t i = 0; i < examples->len; i++) {
		html_put(report, "<li>%s", finding_place(&examples->at[i]).text);
		topic_finding(&(struct paragraph){ .report = report, .put = put_detail },
			      &examples->at[i]);
		html_put(report, "</li>\n");
	}
	if (examples->others)
		html_put(report, "<li>and %s more, which the JSON report lists</li>\n",
			 label_count(examples->others).text);
}

static void put_details(struct report *report, const struct result *result,
			const struct finding_group *group)
{
	const struct kind_info *kind = &kind_table[group->kind];
	struct examples examples = examples_of(result, group);
	bool is_blocked = action_blocks(group->action), is_match = group->kind == KIND_MATCH;

	if (is_match && examples.are_all_covered) {
		html_put(report, "a denied word that goes with the debug info or other text around "
				 "it; a name that gets an alias is not counted");
		return;
	}
	html_put(report, "%s<ul class=\"aside\">\n", kind->meaning);
	if (is_blocked || is_match || group->action == ACTION_ACCEPTED)
		put_examples(report, &examples);
	if (is_blocked || (finding_is_open(result, group->action) &&
			   (kind->has_flag || !can_be_scrubbed(result))))
		html_put(report, "<li>at the source: %s</li>\n", kind->prevention);
	if (is_blocked)
		html_put(report, "<li>to go on: %s</li>\n",
			 options_to_pass(report->policy, result, group->kind, &examples).text);
	html_put(report, "</ul>");
}

static void put_group(struct report *report, const struct result *result,
		      const struct finding_group *group)
{
	html_put(report, "<tr><th scope=\"row\">%s</th><td>", kind_table[group->kind].name);
	put_details(report, result, group);
	html_put(report, "</td><td class=\"number\">%s in %s, %s</td></tr>\n",
		 label_count(group->sum.count).text,
		 label_of(group->sum.files, "file", "files").text,
		 group_size_words(result, group).text);
}

void html_findings(struct report *report, const struct result *result)
{
	struct groups groups = groups_of(result);

	html_put(report, "<h2>%s</h2>\n", result->written ? "What was removed" : "What was found");
	if (!groups.len)
		html_put(report, "<p>Nothing that the policy names.</p>\n");
	for (size_t i = 0; i < groups.len; i++) {
		const struct finding_group *group = &groups.at[i];

		if (group_starts_heading(&groups, i))
			html_put(report, "<h3>%s</h3>\n<table>\n", group->heading);
		put_group(report, result, group);
		if (i + 1 == groups.len || group_starts_heading(&groups, i + 1))
			html_put(report, "</table>\n");
	}
	html_topic(report, result, topic_given_up,
		   result->written ? "Given up" : "A scrub gives up");
}
