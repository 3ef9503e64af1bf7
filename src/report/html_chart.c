/* What the bytes are, before and after: two bars on one scale, and the same numbers as a table. */
#include "report/html_out.h"

#define BAR_START 60
#define BAR_WIDTH 790.0
#define BAR_HEIGHT 26
#define ROW_HEIGHT 34

/* The program's data is warm, its code is blue, and the rest is pale. */
static const char *const colors[CLASS_COUNT] = {
	[CLASS_CODE] = "#1d5fa8",      [CLASS_DEBUG] = "#8e4fb3",     [CLASS_NAMES] = "#6aaee8",
	[CLASS_ARGUMENTS] = "#17877d", [CLASS_RECORDS] = "#8ccfc0",   [CLASS_UPLOADS] = "#c9432f",
	[CLASS_SNAPSHOTS] = "#e9832c", [CLASS_DOWNLOADS] = "#f2bd4b", [CLASS_UNNAMED] = "#8a4a2b",
	[CLASS_ZEROS] = "#dfe3e8",     [CLASS_REGIONS] = "#7f9a3c",   [CLASS_MANIFESTS] = "#8b95a3",
	[CLASS_OTHER] = "#d98cb3",     [CLASS_HOST] = "#454d59",      [CLASS_CONTAINER] = "#b9a77f",
};

static uint64_t total_of(const struct contents *contents)
{
	uint64_t total = 0;

	for (enum byte_class which = 0; which < CLASS_COUNT; which++)
		total += contents->classes[which].bytes;
	return total;
}

static void put_bar(const struct report *report, const char *label, const struct contents *contents,
		    int top, uint64_t full_bytes)
{
	int baseline = top + BAR_HEIGHT * 2 / 3;
	double left = BAR_START;

	fprintf(report->out, "<text x=\"0\" y=\"%d\">%s</text>\n", baseline, label);
	for (enum byte_class which = 0; which < CLASS_COUNT; which++) {
		uint64_t bytes = contents->classes[which].bytes;
		double width = BAR_WIDTH * (double)bytes / (double)full_bytes;

		if (!bytes)
			continue;
		fprintf(report->out,
			"<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\">", left,
			top, width, BAR_HEIGHT, colors[which]);
		html_put(report, "<title>%s: %s</title></rect>\n", class_table[which].label,
			 label_size(bytes).text);
		left += width;
	}
	fprintf(report->out, "<text x=\"%.2f\" y=\"%d\" dx=\"8\">%s</text>\n", left, baseline,
		label_size(total_of(contents)).text);
}

static void put_size(const struct report *report, uint64_t bytes)
{
	html_put(report, "<td class=\"number\">%s</td>", bytes ? label_size(bytes).text : "none");
}

/* `after` may be NULL. */
static void put_table(const struct report *report, const struct contents *before,
		      const struct contents *after)
{
	html_put(report, "<table>\n<thead><tr><th>What</th><th class=\"number\">%s</th>",
		 after ? "Before" : "Size");
	if (after)
		html_put(report, "<th class=\"number\">After</th>");
	html_put(report, "</tr></thead>\n");
	for (enum byte_class which = 0; which < CLASS_COUNT; which++) {
		if (!before->classes[which].bytes && !(after && after->classes[which].bytes))
			continue;
		html_put(report,
			 "<tr><td><svg width=\"12\" height=\"12\" aria-hidden=\"true\"><rect "
			 "width=\"12\" height=\"12\" fill=\"%s\"/></svg> %s</td>",
			 colors[which], class_table[which].label);
		put_size(report, before->classes[which].bytes);
		if (after)
			put_size(report, after->classes[which].bytes);
		html_put(report, "</tr>\n");
	}
	html_put(report, "</table>\n");
}

void html_chart(struct report *report, const struct result *result)
{
	const struct contents *before = &result->tally.before;
	const struct contents *after = result_has_after(result) ? &result->tally.after : NULL;
	uint64_t full_bytes = max_size(total_of(before), after ? total_of(after) : 0);

	if (!full_bytes)
		return;
	html_put(report,
		 "<section class=\"chart\">\n<h2>What the bytes are</h2>\n"
		 "<p class=\"aside\">Counted: %s. Compressed code, once read, counts as "
		 "unpacked.</p>\n",
		 contents_words(result).text);
	fprintf(report->out,
		"<svg viewBox=\"0 0 940 %d\" role=\"img\" aria-label=\"The table below, as bars\" "
		"font-size=\"14\" fill=\"currentColor\">\n",
		(after ? 2 : 1) * ROW_HEIGHT);
	put_bar(report, after ? "Before" : "Now", before, ROW_HEIGHT - BAR_HEIGHT, full_bytes);
	if (after)
		put_bar(report, "After", after, 2 * ROW_HEIGHT - BAR_HEIGHT, full_bytes);
	html_put(report, "</svg>\n");
	put_table(report, before, after);
	html_put(report, "</section>\n");
}
