/* Functions that can fail return false and describe why in a struct error. The text may hold
 * names from the input, so it is escaped where it is printed. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum status {
	ST_OK,
	ST_CORRUPT,     /* the input does not parse */
	ST_NOT_CAPTURE, /* the input is something else altogether */
	ST_ONLY_CODE,   /* the input is an archive of code, where a capture is needed */
	ST_UNOPENED,    /* the input may be sound, but cannot be read; the text says how it could */
	ST_LIMIT,       /* the input is past a limit; the text names the option */
	ST_SYSTEM,      /* a system call or an allocation failed */
	ST_REFUSED,     /* the request is wrong or unsafe */
};

struct error {
	enum status status;
	char text[1024];
};

PRINTF_LIKE(3) void error_set(struct error *err, enum status status, const char *format, ...);
/* Appends the description of errno. */
PRINTF_LIKE(2) void error_set_errno(struct error *err, const char *format, ...);
/* Puts "context: " before the text. */
PRINTF_LIKE(2) void error_prefix(struct error *err, const char *format, ...);

/* Macros, so that compilers and analyzers see the false. */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)
#define fail_in(...) (error_prefix(__VA_ARGS__), false)
#define fail_memory(err) fail(err, ST_SYSTEM, "out of memory")

#endif
