#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Writes "context: cause". If both do not fit, the context is cut. */
static void join(struct error *err, const char *context, const char *cause)
{
	char joined[sizeof err->text];
	int room = (int)(sizeof joined - strnlen(cause, sizeof joined - 64) - 3);

	if (snprintf(joined, sizeof joined, "%.*s: %s", room, context, cause) > 0)
		memcpy(err->text, joined, sizeof joined);
}

void error_set(struct error *err, enum status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof err->text, format, args);
	va_end(args);
	err->status = status;
}

void error_set_errno(struct error *err, const char *format, ...)
{
	char context[sizeof err->text], scratch[128];
	const char *cause = strerror_r(errno, scratch, sizeof scratch);
	va_list args;

	va_start(args, format);
	vsnprintf(context, sizeof context, format, args);
	va_end(args);
	join(err, context, cause);
	err->status = ST_SYSTEM;
}

void error_prefix(struct error *err, const char *format, ...)
{
	char context[sizeof err->text];
	va_list args;

	va_start(args, format);
	vsnprintf(context, sizeof context, format, args);
	va_end(args);
	join(err, context, err->text);
}
