/* The lists at the end of the page. A row is a line of text, not an element, so that a browser
 * copes with hundreds of thousands. */
#include "report/formats.h"
#include "report/html_out.h"
#include "result/listing.h"

#include <inttypes.h>

#define ROWS_SHOWN 12
/* A browser lays out only the blocks that are in view. */
#define ROWS_PER_BLOCK 500

struct inventory_view {
	const char *name, *explanation;
	size_t rows;
	void (*put_row)(const struct report *, const struct listing *, size_t row);
};

static void put_ranks(const struct report *report, const struct ranks *ranks)
{
	if (ranks->processes.len)
		html_put(report, "  [%s]", ranks->text);
}

static void put_process(const struct report *report, const struct listing *listing, size_t row)
{
	const struct listed_process *process = &listing->processes.at[row];

	html_put(report, "%s: %s, %s", process->name, process->end,
		 label_of(process->records, "record", "records").text);
	if (process->records)
		fprintf(report->out, ", last event %" PRIu64, process->last_event);
	if (process->last_kernel)
		html_put(report, ", last kernel %s", process->last_kernel);
}

static void put_kernel(const struct report *report, const struct listing *listing, size_t row)
{
	const struct listed_kernel *kernel = &listing->kernels.at[row];

	fprintf(report->out, "%9s  ",
		kernel_is_launched(kernel)
			? label_count(kernel->launches + kernel->graph_nodes).text
			: "-");
	html_put(report, "%s", kernel->name);
	put_ranks(report, kernel->ranks);
}

static void put_string(const struct report *report, const struct listing *listing, size_t row)
{
	html_put(report, "%s", listing->strings.at[row].text);
	put_ranks(report, listing->strings.at[row].ranks);
}

static void put_buffer(const struct report *report, const struct listing *listing, size_t row)
{
	const struct listed_buffer *buffer = &listing->buffers.at[row];

	fprintf(report->out, "%-9s %11s  %s", direction_name(buffer->direction),
		label_size(buffer->size).text, look_name(buffer->look));
	if (buffer->preview)
		html_put(report, ": %s", buffer->preview);
	put_ranks(report, buffer->ranks);
}

static void put_block(const struct report *report, const struct listing *listing,
		      const struct inventory_view *view, size_t from, size_t most)
{
	html_put(report, "<pre class=\"rows\">");
	for (size_t row = from; row < min_size(from + most, view->rows); row++) {
		view->put_row(report, listing, row);
		fputc('\n', report->out);
	}
	html_put(report, "</pre>\n");
}

static void put_view(struct report *report, const struct listing *listing,
		     const struct inventory_view *view)
{
	html_put(report,
		 "<section class=\"inventory\" data-name=\"%s\">\n<h3>%s %s</h3>\n"
		 "<p class=\"aside\">%s</p>\n",
		 view->name, label_count(view->rows).text, view->name, view->explanation);
	put_block(report, listing, view, 0, ROWS_SHOWN);
	if (view->rows > ROWS_SHOWN) {
		html_put(report, "<details><summary>and %s more</summary>\n",
			 label_count(view->rows - ROWS_SHOWN).text);
		for (size_t from = ROWS_SHOWN; from < view->rows && report_goes_on(report);
		     from += ROWS_PER_BLOCK)
			put_block(report, listing, view, from, ROWS_PER_BLOCK);
		html_put(report, "</details>\n");
	}
	html_put(report, "</section>\n");
}

void html_inventories(struct report *report, const struct listing *listing)
{
	const struct inventory_view views[] = {
		{ .name = "processes",
		  .explanation = "How each one ended.",
		  .rows = listing->processes.len,
		  .put_row = put_process },
		{ .name = "buffers",
		  .explanation = "Direction, size, what it looks like, and how it starts.",
		  .rows = listing->buffers.len,
		  .put_row = put_buffer },
		{ .name = "kernels",
		  .explanation = "Those that ran come first, with the count of their launches and "
				 "graph nodes.",
		  .rows = listing->kernels.len,
		  .put_row = put_kernel },
		{ .name = "strings",
		  .explanation = "All readable text in code, records and manifests.",
		  .rows = listing->strings.len,
		  .put_row = put_string },
	};

	html_put(report,
		 "<h2>All that remains</h2>\n<p class=\"aside\">Each thing is listed once, with "
		 "the processes that have it in brackets.</p>\n");
	if (listing->unreadable)
		html_put(report,
			 "<p><strong>The lists are not whole:</strong> %s could not be read.</p>\n",
			 label_of(listing->unreadable, "file", "files").text);
	for (size_t i = 0; i < COUNT_OF(views); i++)
		if (views[i].rows)
			put_view(report, listing, &views[i]);
}
