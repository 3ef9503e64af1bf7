#include "findings/definitions.h"

bool definitions_add(struct defined_names *defined, struct span name, bool is_variable,
		     struct error *err)
{
	if (is_variable && name.len > RECORD_NAME_CUT &&
	    !vec_push(&defined->names, err, digest_of(span_cut(name, 0, RECORD_NAME_CUT))))
		return false;
	return vec_push(&defined->names, err, digest_of(name));
}

static int by_bytes(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct digest));
}

void definitions_sort(struct defined_names *defined)
{
	vec_sort(&defined->names, by_bytes);
}

bool definitions_has(const struct defined_names *defined, struct span name)
{
	struct digest key = digest_of(name);
	size_t at = vec_first_from(&defined->names, &key, by_bytes);

	return at < defined->names.len && digests_equal(defined->names.at[at], key);
}
