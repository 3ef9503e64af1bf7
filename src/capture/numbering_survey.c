#include "capture/numbering_survey.h"

#define FIRST_LATE_ID (LAST_STABLE_ID + 1)
#define FAT_ID_DRIFT 16

void fat_votes_add(struct fat_votes *votes, const struct events *events, struct span record)
{
	const struct field *code = fat_binary_call->fields;
	bool has_its_size = record.len == fat_binary_call->size;
	size_t slot = record_id(record) - FIRST_LATE_ID;

	votes->has_old_id |= has_its_size && record_id(record) == fat_binary_call->old_id;
	if (slot >= FAT_ID_CANDIDATES)
		return;
	if (!has_its_size) {
		votes->refuted[slot] = true;
		return;
	}

	uint64_t size = le64(record.data + code->size_at);
	struct hash hash = hash_at(record.data + code->at);
	size_t entry = process_find(events->process, size ? STORE_BLOBS : STORE_CODE_OBJECTS, hash);

	votes->doubted[slot] |= entry == SIZE_MAX && hash.lo != hash.hi;
	votes->seen[slot] = true;
	if (entry == SIZE_MAX)
		return;
	if (!size || events->tree->entries.at[entry].size == size)
		votes->found[slot] = true;
	else
		votes->refuted[slot] = true;
}

/* The id of __hipRegisterFatBinary, or 0. The ids that the version is known to have are tried
 * first, and then others, since HRR has added calls without a new version number. */
static unsigned elect(const struct version *known, const struct fat_votes *votes)
{
	for (unsigned slot = 0; known && slot < FAT_ID_CANDIDATES; slot++)
		if (votes->seen[slot] && FIRST_LATE_ID + slot >= known->first_fat_id &&
		    FIRST_LATE_ID + slot <= known->last_fat_id)
			return FIRST_LATE_ID + slot;
	for (unsigned slot = 0; slot < FAT_ID_CANDIDATES; slot++)
		if (votes->found[slot] && !votes->refuted[slot])
			return FIRST_LATE_ID + slot;
	/* The records of kpack libraries, and of a capture without contents, name no file. */
	for (unsigned i = 1; known && i <= FAT_ID_DRIFT; i++) {
		unsigned slot = known->last_fat_id + i - FIRST_LATE_ID;

		if (votes->seen[slot] && !votes->refuted[slot] && !votes->doubted[slot])
			return FIRST_LATE_ID + slot;
	}
	return 0;
}

bool numbering_survey(struct events *events, const struct fat_votes *votes, struct error *err)
{
	struct numbering *numbering = &events->numbering;

	numbering->is_old = numbering->version < FIRST_RENUMBERED_VERSION || votes->has_old_id;
	if (numbering->is_old)
		return old_table_survey(events, err);
	numbering->fat_id = elect(numbering->known, votes);
	return true;
}
