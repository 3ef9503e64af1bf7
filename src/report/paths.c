#include "report/paths.h"

bool report_hides_folders(const struct report *report)
{
	return report->format == FORMAT_HTML && !report->policy->shows_values;
}

/* Up to the slash before its last name. `path` may be NULL. */
static struct span folder_of(const char *path)
{
	struct span folder = span_of(path ? path : "");

	while (span_ends(folder, "/"))
		folder.len--;
	while (folder.len && !span_ends(folder, "/"))
		folder.len--;
	return folder;
}

struct line shown_path(const struct report *report, const char *path)
{
	struct line shown = { "" };

	line_add(&shown, "%s", path + (report_hides_folders(report) ? folder_of(path).len : 0));
	return shown;
}

static size_t length_if_at(const char *text, struct span folder)
{
	return strncmp(text, (const char *)folder.data, folder.len) == 0 ? folder.len : 0;
}

/* The length of the longest known folder that `text` starts with. */
static size_t folder_at(const struct report *report, const struct result *result, const char *text)
{
	size_t len = !result ? 0
			     : max_size(length_if_at(text, folder_of(result->input)),
					length_if_at(text, folder_of(result->output)));

	vec_each(folder, &report->policy->folders)
		len = max_size(len, length_if_at(text, span_of(*folder)));
	return len;
}

struct line shown_error(const struct report *report, const struct result *result, const char *error)
{
	struct line shown = { "" };
	size_t len = 0;

	for (const char *at = error; *at && len + 1 < sizeof shown.text;) {
		bool starts_word = at == error || is_one_of((uint8_t)at[-1], " '\"(=");
		size_t folder = starts_word && report_hides_folders(report)
					? folder_at(report, result, at)
					: 0;

		if (folder)
			at += folder;
		else
			shown.text[len++] = *at++;
	}
	return shown;
}
