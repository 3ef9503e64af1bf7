/* What `compare` found, in text and JSON. */
#include "result/comparison.h"

#include "report/formats.h"
#include "report/json_out.h"
#include "report/words.h"

void text_comparison(struct report *report, const struct result *result)
{
	const struct comparison_result *c = result->comparison;

	text_heading(report, result,
		     c->differences ? "differs in ways that scrubbing does not explain"
				    : "differs only as the policy permits");
	fprintf(report->out, "\n  compared %s, %s, %s and %s%s\n",
		label_of(c->records, "record", "records").text,
		label_of(c->references, "reference", "references").text,
		label_of(c->code_files, "code file", "code files").text,
		label_of(c->buffers, "buffer", "buffers").text,
		versions_words(", ", c->versions).text);
	text_policy(report, "  policy: ");
	vec_each(difference, &c->first)
		fprintf(report->out, "  %s: %s\n", escaped(difference->file).text,
			escaped(difference->what).text);
	if (c->differences > c->first.len)
		fprintf(report->out, "  and %s more\n",
			label_count(c->differences - c->first.len).text);
}

void json_comparison(struct report *report, const struct result *result)
{
	const struct comparison_result *c = result->comparison;
	json_t *first = json_array();

	vec_each(d, &c->first)
		first = json_appended(first, json_pack("{so so}", "file", json_text(d->file),
						       "detail", json_text(d->what)));
	json_put(report, ",\n\"comparison\": ",
		 json_pack("{s[ii] so so so so so so}", "events_versions", c->versions.lowest,
			   c->versions.highest, "records", json_count(c->records), "references",
			   json_count(c->references), "code_files", json_count(c->code_files),
			   "buffers", json_count(c->buffers), "differences",
			   json_count(c->differences), "first_differences", first));
}
