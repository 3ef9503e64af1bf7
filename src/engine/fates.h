/* The one place that says what becomes of each file, and of each reference to one. */
#ifndef ENGINE_FATES_H
#define ENGINE_FATES_H

#include "engine/examine/examination.h"

enum file_fate {
	FILE_COPIED,
	FILE_REWRITTEN, /* a stored file then gets a new name */
	FILE_LEFT_OUT,
};

enum reference_fate {
	REFERENCE_STAYS,
	REFERENCE_FOLLOWS_FILE,
	REFERENCE_GETS_ZEROS, /* it names the file's stand-in */
	REFERENCE_GETS_EMPTY, /* it named a missing input, and names the missing empty one */
	REFERENCE_CLEARED,
};

/* A manifest that is FILE_COPIED may still have its counts corrected. */
enum file_fate file_fate(const struct examination *examination, size_t file);
enum reference_fate reference_fate(const struct examination *examination,
				   const struct log_index *log, const struct reference *reference);
/* Empty if the name stays. */
struct span name_alias(const struct examination *examination, enum use use, struct span name);
/* Overwrites each name in the record that has one. */
void record_put_aliases(const struct examination *examination, const struct record *record);

#endif
