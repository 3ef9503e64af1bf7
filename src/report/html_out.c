#include "report/html_out.h"

#include <stdarg.h>

static void put_text(FILE *out, const char *text)
{
	for (;;) {
		size_t plain = strcspn(text, "<>&\"'");

		fwrite(text, 1, plain, out);
		if (!text[plain])
			return;
		fprintf(out, "&#%d;", text[plain]);
		text += plain + 1;
	}
}

void html_put(const struct report *report, const char *markup, ...)
{
	va_list arguments;

	va_start(arguments, markup);
	for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + strlen("%s")) {
		fwrite(markup, 1, (size_t)(slot - markup), report->out);
		put_text(report->out, va_arg(arguments, const char *));
	}
	va_end(arguments);
	fputs(markup, report->out);
}

/* A command, an option or a file's name at the start keeps its lower case. */
static bool starts_with_a_word(const char *sentence)
{
	size_t len = 0;

	while (is_letter((uint8_t)sentence[len]))
		len++;
	return len && is_one_of((uint8_t)sentence[len], " ,");
}

static void put_item(struct paragraph *list, const char *sentence)
{
	if (!list->sentences && list->heading)
		html_put(list->report, "<h3>%s</h3>\n", list->heading);
	if (!list->sentences)
		html_put(list->report, "<ul>\n");
	html_put(list->report, starts_with_a_word(sentence) ? "<li class=\"prose\">%s" : "<li>%s",
		 sentence);
	if (list->command)
		html_put(list->report, " <code>%s</code>", list->command);
	html_put(list->report, "</li>\n");
}

struct paragraph html_list_begin(struct report *report, const char *heading)
{
	return (struct paragraph){ .report = report, .put = put_item, .heading = heading };
}

void html_list_end(const struct paragraph *list)
{
	if (list->sentences)
		html_put(list->report, "</ul>\n");
}

void html_topic(struct report *report, const struct result *result, topic *words,
		const char *heading)
{
	struct paragraph list = html_list_begin(report, heading);

	words(&list, result);
	html_list_end(&list);
}
