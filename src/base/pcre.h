/* PCRE2's functions for patterns and subjects of bytes. */
#ifndef BASE_PCRE_H
#define BASE_PCRE_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#endif
