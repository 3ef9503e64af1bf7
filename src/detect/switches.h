/* Tells a compiler's plain switches from its paths, macros and free text. */
#ifndef DETECT_SWITCHES_H
#define DETECT_SWITCHES_H

#include "base/span.h"

/* Whether one word of a command line says only how to compile, and nothing of who or what. */
bool is_plain_switch(struct span word);

#endif
