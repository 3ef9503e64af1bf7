/* The findings for the files that the selection gives up. None of them is read. */
#include "engine/examine/steps.h"

static const char *const reasons[] = {
	[ABSENCE_OTHER_PROCESS] = "a process that --process does not name",
	[ABSENCE_BEHIND_CUT] = "only records behind --until name it",
	[ABSENCE_UNUSED_FAT_BINARY] = "a fat binary that no launch, graph node or variable needs",
	[ABSENCE_UNNAMED] = "a stored file that nothing names or finds by name",
};

/* One finding stands for a whole process, at the first of its entries. */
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
			ok = add_cut_finding(
				e, i, (struct finding){ .size = size, .why = reasons[absence] },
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
			ok = add_cut_finding(
				e, gone[i].first,
				(struct finding){ .size = gone[i].bytes,
						  .why = reasons[ABSENCE_OTHER_PROCESS] },
				err);
	free(gone);
	return ok;
}
