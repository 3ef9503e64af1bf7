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
	const char *name, *one, *many, *explanation;
	const void *rows;
	size_t count, row_size;
	void (*put_row)(const struct report *, const void *row);
	bool is_cut;
};

#define ROWS_OF(vector) .rows = (vector).at, .count = (vector).len, .row_size = sizeof *(vector).at

static void put_ranks(const struct report *report, const struct ranks *ranks)
{
	if (ranks->processes.len)
		html_put(report, "  [%s]", ranks->text);
}

static void put_process(const struct report *report, const void *row)
{
	const struct listed_process *process = row;

	html_put(report, "%s: %s, %s", process->name, process->end,
		 label_of(process->records, "record", "records").text);
	if (process->records)
		fprintf(report->out, ", last event %" PRIu64, process->last_event);
	if (process->last_kernel)
		html_put(report, ", last kernel %s", process->last_kernel);
}

static void put_kernel(const struct report *report, const void *row)
{
	const struct listed_kernel *kernel = row;

	fprintf(report->out, "%9s  ",
		kernel_is_launched(kernel)
			? label_count(kernel->launches + kernel->graph_nodes).text
			: "-");
	html_put(report, "%s", kernel->name);
	put_ranks(report, kernel->ranks);
}

static void put_string(const struct report *report, const void *row)
{
	const struct listed_string *string = row;

	html_put(report, "%s", string->text);
	put_ranks(report, string->ranks);
}

static void put_buffer(const struct report *report, const void *row)
{
	const struct listed_buffer *buffer = row;

	fprintf(report->out, "%-9s %11s  %s", direction_name(buffer->direction),
		label_size(buffer->size).text, look_name(buffer->look));
	if (buffer->preview)
		html_put(report, ": %s", buffer->preview);
	put_ranks(report, buffer->ranks);
}

static void put_block(const struct report *report, const struct inventory_view *view, size_t from,
		      size_t most)
{
	html_put(report, "<pre class=\"rows\">");
	for (size_t row = from; row < min_size(from + most, view->count); row++) {
		view->put_row(report, (const uint8_t *)view->rows + row * view->row_size);
		fputc('\n', report->out);
	}
	html_put(report, "</pre>\n");
}

static void put_view(struct report *report, const struct inventory_view *view, size_t shown)
{
	html_put(report,
		 "<section class=\"inventory\" data-name=\"%s\">\n<h3>%s</h3>\n"
		 "<p class=\"aside\">%s</p>\n",
		 view->name, label_of(view->count, view->one, view->many).text, view->explanation);
	if (view->is_cut)
		html_put(report, "<p><strong>This list is not whole:</strong> there is more than a "
				 "page can show.</p>\n");
	put_block(report, view, 0, shown);
	if (view->count > shown) {
		html_put(report, "<details><summary>and %s more</summary>\n",
			 label_count(view->count - shown).text);
		for (size_t from = shown; from < view->count && report_goes_on(report);
		     from += ROWS_PER_BLOCK)
			put_block(report, view, from, ROWS_PER_BLOCK);
		html_put(report, "</details>\n");
	}
	html_put(report, "</section>\n");
}

static struct inventory_view data_view(const struct listing *listing, enum data_place place)
{
	static const struct inventory_view words[DATA_PLACE_COUNT] = {
		[DATA_IN_BUFFERS] = { .name = "kept data",
				      .one = "line of data in buffers",
				      .many = "lines of data in buffers",
				      .explanation = "All but the zeros, as text or as 32-bit "
						     "numbers. A pointer shows as two." },
		[DATA_IN_ARGUMENTS] = { .name = "arguments",
					.one = "value of an argument",
					.many = "values of arguments",
					.explanation =
						"Each one once, less pointers and zeros. What may "
						"be a float has that in brackets." },
		[DATA_IN_VARIABLES] = { .name = "variables",
					.one = "line of values in variables",
					.many = "lines of values in variables",
					.explanation = "The variables, tables and strings in ELF "
						       "code, less zeros." },
		[DATA_IN_OTHER_FILES] = { .name = "other files",
					  .one = "line of other files",
					  .many = "lines of other files",
					  .explanation = "The files that are no part of a capture, "
							 "and the readable text in them." },
	};
	struct inventory_view view = words[place];

	view.rows = listing->data[place].lines.at;
	view.count = listing->data[place].lines.len;
	view.row_size = sizeof(struct listed_string);
	view.put_row = put_string;
	view.is_cut = listing->data[place].is_cut;
	return view;
}

void html_inventories(struct report *report, const struct result *result)
{
	const struct listing *listing = result->inventories;
	const struct inventory_view views[] = {
		{ .name = "processes",
		  .one = "process",
		  .many = "processes",
		  .explanation = "How each one ended.",
		  ROWS_OF(listing->processes),
		  .put_row = put_process },
		{ .name = "buffers",
		  .one = "buffer",
		  .many = "buffers",
		  .explanation = "Direction, size, what it looks like, and only how it starts.",
		  ROWS_OF(listing->buffers),
		  .put_row = put_buffer },
		data_view(listing, DATA_IN_BUFFERS),
		data_view(listing, DATA_IN_ARGUMENTS),
		data_view(listing, DATA_IN_VARIABLES),
		data_view(listing, DATA_IN_OTHER_FILES),
		{ .name = "kernels",
		  .one = "kernel",
		  .many = "kernels",
		  .explanation = "Those that ran come first, with the count of their launches and "
				 "graph nodes.",
		  ROWS_OF(listing->kernels),
		  .put_row = put_kernel },
		{ .name = "strings",
		  .one = "string",
		  .many = "strings",
		  .explanation = "All readable text in code, records and manifests. What the "
				 "formats define comes last.",
		  ROWS_OF(listing->strings),
		  .put_row = put_string },
	};
	/* Once the arguments are withheld, as by `reduce`, what is left shows unfolded, and prints.
	 */
	size_t shown = result_contents(result)->knows_values ? ROWS_PER_BLOCK : ROWS_SHOWN;

	html_put(report,
		 "<h2>All that remains</h2>\n<p class=\"aside\">Each thing is listed once, with "
		 "the processes that have it in brackets.</p>\n");
	if (listing->unreadable)
		html_put(report,
			 "<p><strong>The lists are not whole:</strong> %s could not be read.</p>\n",
			 label_of(listing->unreadable, "file", "files").text);
	for (size_t i = 0; i < COUNT_OF(views); i++)
		if (views[i].count || views[i].is_cut)
			put_view(report, &views[i], shown);
}
