/* Writing commands for the user to copy. */
#ifndef BASE_SHELL_H
#define BASE_SHELL_H

#include "base/memory.h"

/* `text` as one word of a shell, and safe for a terminal. NULL on error. */
const char *shell_word(struct arena *arena, const char *text, struct error *err);

#endif
