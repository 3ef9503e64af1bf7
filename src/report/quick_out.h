/* Output for lists of millions of lines, where printf would take most of the time. Only one thread
 * may write to the file. */
#ifndef REPORT_QUICK_OUT_H
#define REPORT_QUICK_OUT_H

#include "base/span.h"

#include <stdio.h>

static inline void out_text(FILE *out, const char *text)
{
	fputs_unlocked(text, out);
}

static inline void out_spaces(FILE *out, size_t count)
{
	while (count--)
		putc_unlocked(' ', out);
}

/* Writes `before`, and the number in base 10 or 16. Returns how many digits that has. */
static inline size_t out_number(FILE *out, const char *before, uint64_t number, unsigned base)
{
	char digits[20];
	size_t at = sizeof digits;

	for (; *before; before++)
		putc_unlocked(*before, out);
	do
		digits[--at] = "0123456789abcdef"[number % base];
	while (number /= base);
	for (size_t i = at; i < sizeof digits; i++)
		putc_unlocked(digits[i], out);
	return sizeof digits - at;
}

#endif
