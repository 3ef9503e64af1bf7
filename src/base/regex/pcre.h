/* PCRE2, set up as every pattern is read: bytes, with NUL as the line end. */
#ifndef BASE_REGEX_PCRE_H
#define BASE_REGEX_PCRE_H

#include "base/error.h"
#include "base/span.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* NULL on failure: ST_REFUSED for a bad pattern, which the error does not quote. */
pcre2_code *regex_compile(struct span source, uint32_t options, struct error *err);

#endif
