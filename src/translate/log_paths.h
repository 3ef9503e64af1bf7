/* Finds the folders in a line of a log. Unlike a string in code, a line goes on after its path with
 * what the reader needs: an offset, or the name of an error. */
#ifndef TRANSLATE_LOG_PATHS_H
#define TRANSLATE_LOG_PATHS_H

#include "base/ranges.h"

/* Steps *at past the next path, and gives the part of it to mask. That is all but a file's name,
 * which is known by its suffix. False after the last. */
bool log_next_folders(struct span line, size_t *at, struct range *folders_ret);

#endif
