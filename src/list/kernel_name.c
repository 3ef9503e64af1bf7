#include "list/kernel_name.h"

#include "base/demangle.h"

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

struct span kernel_of_descriptor(struct span name)
{
	static const char *const endings[] = { ".kd", " [clone .kd]", " (.kd)" };

	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (span_ends(name, endings[i]))
			return span_cut(name, 0, name.len - strlen(endings[i]));
	return name;
}

bool kernel_is_called(struct span demangled, struct span wanted)
{
	struct span name = kernel_signature(demangled);

	wanted = kernel_signature(wanted);
	if (name.len <= wanted.len)
		return span_equal(name, wanted);
	return span_equal(span_cut(name, 0, wanted.len), wanted) &&
	       (name.data[wanted.len] == '(' || name.data[wanted.len] == '<' ||
		span_starts(span_from(name, wanted.len), CLONE_START));
}
