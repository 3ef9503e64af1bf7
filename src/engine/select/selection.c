#include "engine/select/selection.h"

#include "engine/select/launched_gpus.h"
#include "engine/select/targets.h"

static use_set withheld_uses(const struct selection *selection, size_t file)
{
	const struct file_index *indexed = &selection->index->files[file];
	use_set uses = indexed->open_uses | (indexed->uses & (use_set)~indexed->whole_uses);

	if (!selection_withholds(selection))
		return 0;
	if (index_entry(selection->index, file)->size < selection->policy->keep_buffers_below)
		return uses & USE_BIT(USE_EXPECTED);
	return uses & USES_OF_DATA;
}

/* Why the file may go, unless replay finds a name in it. */
static enum absence absence_by_records(const struct selection *selection, size_t file)
{
	const struct file_index *indexed = &selection->index->files[file];
	struct place place = index_place(selection->index, file);

	if (place.process != NO_PROCESS && selection->index->processes[place.process].goes)
		return ABSENCE_OTHER_PROCESS;
	if (place.role != ROLE_STORED)
		return ABSENCE_NONE;
	if (!indexed->uses && indexed->cut_uses)
		return ABSENCE_BEHIND_CUT;
	if (!selection_prunes(selection))
		return ABSENCE_NONE;
	if (!indexed->uses)
		return ABSENCE_UNNAMED;
	return selection->files[file].uses == USE_BIT(USE_FAT_BINARY) ? ABSENCE_UNUSED_FAT_BINARY
								      : ABSENCE_NONE;
}

/* A killed process has no manifest, so a scrub learns its GPUs from its launches. `check` does not:
 * release 0.2.0 kept the code for other GPUs in such a process, and its results must still pass. */
static bool learn_gpus(struct selection *selection, const struct job *job, struct error *err)
{
	const struct index *index = selection->index;
	size_t count = index->capture->processes.len;

	if (!(selection->launched_gpus = alloc_array(count, sizeof *selection->launched_gpus, err)))
		return false;
	if (!job_edits(job) || !selection_prunes(selection))
		return true;
	for (size_t i = 0; i < count; i++)
		if (!index->processes[i].gpus.len && index->processes[i].log.records &&
		    !launched_gpus(&index->processes[i].log.events, &selection->launched_gpus[i],
				   &selection->text, err))
			return false;
	return true;
}

bool selection_make(const struct index *index, const struct job *job,
		    struct selection *selection_ret, struct error *err)
{
	struct selection *selection = selection_ret;

	*selection = (struct selection){ .index = index, .policy = job->policy };
	selection->files = alloc_array(index_file_count(index), sizeof *selection->files, err);
	if (!selection->files || !learn_gpus(selection, job, err))
		return false;
	for (size_t i = 0; i < index_file_count(index); i++) {
		struct selected_file *file = &selection->files[i];

		file->withheld = withheld_uses(selection, i);
		file->uses = (index->files[i].uses & (use_set)~file->withheld) |
			     index->files[i].whole_uses;
		file->absence = (uint8_t)absence_by_records(selection, i);
		file->is_candidate = file->absence && file->absence != ABSENCE_OTHER_PROCESS &&
				     selection_is_loaded(selection, i);
	}
	return true;
}

const struct strings *selection_gpus(const struct selection *selection, size_t file)
{
	struct place place = index_place(selection->index, file);

	/* Only the loader is known to pick one entry and ignore the rest. */
	if (!selection_prunes(selection) || place.role != ROLE_STORED ||
	    selection->files[file].uses & ~USES_OF_LOADER || selection_may_be_data(selection, file))
		return NULL;

	const struct strings *gpus = &selection->index->processes[place.process].gpus;
	if (!gpus->len)
		gpus = &selection->launched_gpus[place.process];
	return gpus->len ? gpus : NULL;
}

uint64_t selection_class(const struct selection *selection, size_t file)
{
	const struct defined_names *roots = selection_roots(selection, file);
	struct digest digest = { { 0 } };

	digest_add_number(&digest, gpus_class(selection_gpus(selection, file)));
	if (roots)
		digest_add(&digest, (struct span){ (const uint8_t *)roots->names.at,
						   roots->names.len * sizeof *roots->names.at });
	return le64(digest.bytes);
}

bool selection_may_be_code(const struct selection *selection, size_t file)
{
	const struct selected_file *selected = &selection->files[file];
	enum role role = index_place(selection->index, file).role;

	if (role != ROLE_STORED || (selected->absence && !selected->is_candidate))
		return role == ROLE_CODE_FILE;
	if (selected->uses & USES_OF_CODE)
		return true;
	/* Buffers are not read for code, unless something hints at it or the user asks. */
	if (selected->uses & USES_OF_DATA)
		return selection->index->files[file].is_also_code_object ||
		       selected->uses & USE_BIT(USE_IN_TAIL) ||
		       selection->policy->buffers == BUFFERS_SCAN;
	return !selected->withheld;
}

void selection_free(struct selection *selection)
{
	for (size_t i = 0; selection->launched_gpus && i < selection->index->capture->processes.len;
	     i++)
		free(selection->launched_gpus[i].at);
	for (size_t i = 0; selection->files && i < index_file_count(selection->index); i++)
		free(selection->files[i].roots.names.at);
	free(selection->launched_gpus);
	free(selection->files);
	arena_free(&selection->text);
	*selection = (struct selection){ 0 };
}
