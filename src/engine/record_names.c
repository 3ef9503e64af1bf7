#include "engine/record_names.h"

struct span name_alias(const struct renaming *renaming, enum use use, struct span name)
{
	if (!use || !renaming_has_patterns(renaming))
		return (struct span){ 0 };
	return renaming_record_alias(renaming, name);
}

void record_put_names(const struct renaming *renaming, const struct table *idle,
		      const struct record *record, struct mut_span bytes)
{
	if (!names_may_change(renaming, idle))
		return;
	vec_each(field, &record->fields) {
		if (field->type != FIELD_NAME)
			continue;

		struct span name = field_name(record, field),
			    alias = name_alias(renaming, field->use, name);
		if (field->use == USE_VARIABLE && table_has(idle, name))
			mut_fill(mut_part(bytes, field_bytes(record, field)), 0);
		else if (alias.len)
			mut_put(mut_part(bytes, name), alias);
	}
}
