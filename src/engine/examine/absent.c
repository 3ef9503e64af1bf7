/* The choices for the files that the selection gives up. None of them is read. */
#include "engine/examine/steps.h"

static const enum choice_type choice_of[] = {
	[ABSENCE_BEHIND_CUT] = CHOICE_FILE_OF_RECORDS,
	[ABSENCE_UNUSED_FAT_BINARY] = CHOICE_FAT_BINARY,
	[ABSENCE_UNNAMED] = CHOICE_UNNAMED_FILE,
};

/* One choice stands for a whole process, at the first of its entries. */
struct gone_process {
	bool is_seen;
	size_t first;
	uint64_t bytes;
};

bool examine_absent_files(struct examination *e, struct error *err)
{
	size_t count = e->index->capture->processes.len;
	struct gone_process *gone = alloc_array(count, sizeof *gone, err);
	bool ok = gone != NULL;

	for (size_t i = 0; ok && i < index_file_count(e->index); i++) {
		enum absence absence = e->selection->files[i].absence;
		uint64_t size = index_entry(e->index, i)->size;

		if (!absence)
			continue;
		e->files[i].goes = true;
		e->files[i].coverage = COVERAGE_FINDING;
		if (absence != ABSENCE_OTHER_PROCESS) {
			ok = add_choice(e, i,
					(struct choice){ .type = choice_of[absence], .size = size },
					err);
			continue;
		}

		struct gone_process *process = &gone[index_place(e->index, i).process];
		process->first = process->is_seen ? process->first : i;
		process->is_seen = true;
		process->bytes += size;
	}
	for (size_t i = 0; ok && i < count; i++)
		if (gone[i].is_seen)
			ok = add_choice(
				e, gone[i].first,
				(struct choice){ .type = CHOICE_PROCESS, .size = gone[i].bytes },
				err);
	free(gone);
	return ok;
}
