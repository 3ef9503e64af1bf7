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
	size_t len = 0;

	vec_sort(&defined->names, by_bytes);
	vec_each(name, &defined->names)
		if (!len || !digests_equal(defined->names.at[len - 1], *name))
			defined->names.at[len++] = *name;
	defined->names.len = len;
}

bool definitions_has_digest(const struct defined_names *defined, struct digest name)
{
	size_t at = vec_first_from(&defined->names, &name, by_bytes);

	return at < defined->names.len && digests_equal(defined->names.at[at], name);
}

bool definitions_has(const struct defined_names *defined, struct span name)
{
	return definitions_has_digest(defined, digest_of(name));
}
