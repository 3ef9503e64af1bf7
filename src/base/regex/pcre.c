#include "base/regex/pcre.h"

pcre2_code *regex_compile(struct span source, uint32_t options, struct error *err)
{
	pcre2_compile_context *context = pcre2_compile_context_create(NULL);
	pcre2_code *code = NULL;
	int problem = PCRE2_ERROR_HEAP_FAILED;
	PCRE2_UCHAR message[256];
	PCRE2_SIZE at = 0;

	if (context) {
		pcre2_set_newline(context, PCRE2_NEWLINE_NUL);
		code = pcre2_compile(source.data, source.len,
				     options | PCRE2_MULTILINE | PCRE2_NEVER_UTF, &problem, &at,
				     context);
		pcre2_compile_context_free(context);
	}
	if (code)
		return code;
	pcre2_get_error_message(problem, message, sizeof message);
	if (problem == PCRE2_ERROR_HEAP_FAILED)
		(void)fail_memory(err);
	else
		error_set(err, ST_REFUSED, "bad pattern at character %zu: %s", at, message);
	return NULL;
}
