/* What a report calls the processes and files of a capture. A name that somebody chose may be the
 * secret itself, so without --show-values a description in brackets takes its place. */
#ifndef CAPTURE_PUBLIC_NAMES_H
#define CAPTURE_PUBLIC_NAMES_H

#include "capture/layout.h"

#define FOREIGN_FILE_NAME "(a foreign file)"

/* Both give NULL on error. */
const char *shown_process_name(const struct capture *capture, size_t process, bool shows_values,
			       struct arena *text, struct error *err);
const char *public_file_name(const struct capture *capture, size_t file, struct arena *text,
			     struct error *err);

#endif
