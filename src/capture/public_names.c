#include "capture/public_names.h"

const char *shown_process_name(const struct capture *capture, size_t process, bool shows_values,
			       struct arena *text, struct error *err)
{
	const char *folder = capture->processes.at[process].folder;

	if (!*folder)
		return ".";
	if (shows_values || is_process_name(span_of(folder)))
		return folder;
	return arena_printf(text, err, "(process %zu)", process + 1);
}

const char *public_file_name(const struct capture *capture, size_t file, struct arena *text,
			     struct error *err)
{
	const char *path = capture->tree.entries.at[file].path;
	struct place place = capture->places[file];
	const char *folder =
		place.process == NO_PROCESS ? "" : capture->processes.at[place.process].folder;

	if (place.role == ROLE_REGIONS)
		return "(a file in regions/)";
	if (place.role == ROLE_FOREIGN)
		return FOREIGN_FILE_NAME;
	if (!*folder || is_process_name(span_of(folder)))
		return place.chosen_name ? "(a folder)" : path;

	const char *process = shown_process_name(capture, place.process, false, text, err);
	return process ? arena_printf(text, err, "%s%s", process, path + strlen(folder)) : NULL;
}
