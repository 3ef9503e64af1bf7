#include "list/kernel_name.h"

#define RETURN_TYPE "void "
#define ANONYMOUS "(anonymous namespace)"

/* Without the "void " that a template's name starts with. */
static struct span kernel_signature(struct span demangled)
{
	return span_from(demangled, span_starts(demangled, RETURN_TYPE) ? strlen(RETURN_TYPE) : 0);
}

struct span kernel_scope(struct span demangled)
{
	struct span name = kernel_signature(demangled);
	size_t scope_len = 0;

	for (size_t at = 0; at < name.len; at++) {
		uint8_t c = name.data[at];

		if (c == '(' && span_starts(span_from(name, at), ANONYMOUS))
			at += strlen(ANONYMOUS) - 1;
		else if (c == '(' || c == '<')
			break;
		else if (c == ':' && span_starts(span_from(name, at), "::"))
			scope_len = at++;
	}
	return span_cut(name, 0, scope_len);
}

bool kernel_is_called(struct span demangled, struct span wanted)
{
	struct span name = kernel_signature(demangled);

	wanted = kernel_signature(wanted);
	if (name.len <= wanted.len)
		return span_equal(name, wanted);
	return span_equal(span_cut(name, 0, wanted.len), wanted) &&
	       (name.data[wanted.len] == '(' || name.data[wanted.len] == '<');
}
