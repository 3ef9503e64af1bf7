#include "engine/fates.h"

struct span name_alias(const struct examination *examination, enum use use, struct span name)
{
	if (!use || !renaming_has_patterns(examination->renaming))
		return (struct span){ 0 };
	return renaming_record_alias(examination->renaming, name);
}

void record_put_aliases(const struct examination *examination, const struct record *record)
{
	if (!renaming_has_patterns(examination->renaming))
		return;
	vec_each(field, &record->fields) {
		if (field->type != FIELD_NAME)
			continue;

		struct span name = field_name(record, field),
			    alias = name_alias(examination, field->use, name);
		if (alias.len)
			memcpy(name.data, alias.data, name.len);
	}
}

static bool log_changes(const struct examination *examination, size_t file)
{
	const struct index *index = examination->index;
	const struct log_index *log = &index->processes[index_place(index, file).process].log;
	const struct edits *edits = examination->files[file].edits;

	if ((edits && edits->list.len) || log->cut.drops_records ||
	    (log->events.tail && !log->tail_stays))
		return true;
	vec_each(reference, &log->references)
		if (reference_fate(examination, log, reference) != REFERENCE_STAYS)
			return true;
	vec_each(lookup, &log->lookups)
		if (name_alias(examination, lookup->use, lookup->name).len)
			return true;
	return false;
}

enum file_fate file_fate(const struct examination *examination, size_t file)
{
	const struct examined_file *examined = &examination->files[file];

	if (examined->goes || examined->code.goes)
		return FILE_LEFT_OUT;
	if (examined->code.changes || (examined->splices && examined->splices->len))
		return FILE_REWRITTEN;
	if (index_place(examination->index, file).role == ROLE_EVENTS &&
	    log_changes(examination, file))
		return FILE_REWRITTEN;
	return FILE_COPIED;
}

enum reference_fate reference_fate(const struct examination *examination,
				   const struct log_index *log, const struct reference *reference)
{
	bool withholds = selection_withholds(examination->selection);
	bool is_input = USE_BIT(reference->use) & USES_OF_INPUT;

	if (!reference->count || reference_lacks_content(log, reference))
		return REFERENCE_STAYS;
	if (withholds && reference->use == USE_EXPECTED)
		return REFERENCE_CLEARED;
	if (reference->file == NO_FILE)
		return withholds && is_input && hash_order(reference->hash, hash_of_zeros(0))
			       ? REFERENCE_GETS_EMPTY
			       : REFERENCE_STAYS;

	enum file_fate fate = file_fate(examination, reference->file);
	bool may_be_input = is_input || (!reference->type && fate == FILE_LEFT_OUT);
	if (may_be_input && examination->files[reference->file].needs_zeros)
		return REFERENCE_GETS_ZEROS;
	/* The hash of a file that is left out would identify it. */
	if (fate == FILE_LEFT_OUT)
		return REFERENCE_CLEARED;
	return fate == FILE_REWRITTEN ? REFERENCE_FOLLOWS_FILE : REFERENCE_STAYS;
}
