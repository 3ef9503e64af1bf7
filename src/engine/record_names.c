#include "engine/record_names.h"

struct span name_alias(const struct renaming *renaming, enum use use, struct span name)
{
	if (!use || !renaming_has_patterns(renaming))
		return (struct span){ 0 };
	return renaming_record_alias(renaming, name);
}

void record_put_aliases(const struct renaming *renaming, const struct record *record,
			struct mut_span bytes)
{
	if (!renaming_has_patterns(renaming))
		return;
	vec_each(field, &record->fields) {
		if (field->type != FIELD_NAME)
			continue;

		struct span name = field_name(record, field),
			    alias = name_alias(renaming, field->use, name);
		if (alias.len)
			mut_put(mut_part(bytes, name), alias);
	}
}
