/* What the user gives up wholesale: other processes, the files of records behind the cut, code
 * that replay never needs, and buffers. This is settled before anything is searched, so that what
 * goes costs no work. */
#ifndef ENGINE_SELECT_SELECTION_H
#define ENGINE_SELECT_SELECTION_H

#include "engine/index.h"
#include "engine/job.h"
#include "result/tally.h"

/* Why a file is not wanted. */
enum absence {
	ABSENCE_NONE,
	ABSENCE_OTHER_PROCESS,
	ABSENCE_BEHIND_CUT,
	ABSENCE_UNUSED_FAT_BINARY,
	ABSENCE_UNNAMED,
};

struct selected_file {
	use_set uses;     /* the uses that still get the file's own bytes */
	use_set withheld; /* the uses that get a stand-in or nothing, under --remove buffer */
	uint8_t absence, doubt;
	/* No record needs it, but replay loads it and may find a name in it. It is absent unless
	 * selection_settle finds such a name, and until then it is read as if it stayed. */
	bool is_candidate;
	bool is_trimmed;            /* of its images, only what the roots reach stays */
	struct defined_names roots; /* what replay may look up in it */
};

struct selection {
	const struct index *index;
	const struct policy *policy;
	struct selected_file *files; /* one for each of the tree's entries */
	/* For each process: its GPUs, where the manifest does not list them and launches tell. */
	struct strings *launched_gpus;
	struct arena text;
};

/* Goes by the records alone; needs.h does the rest. `selection_ret` needs selection_free either
 * way. */
bool selection_make(const struct index *index, const struct job *job,
		    struct selection *selection_ret, struct error *err);
void selection_free(struct selection *selection);

/* The GPUs whose bundle entries the file keeps, or NULL if it keeps all. */
const struct strings *selection_gpus(const struct selection *selection, size_t file);

/* What replay may look up in the file, or NULL if all of it stays. */
static inline const struct defined_names *selection_roots(const struct selection *selection,
							  size_t file)
{
	return selection->files[file].is_trimmed ? &selection->files[file].roots : NULL;
}

/* Equal for files that keep the same entries, and the same parts of those. */
uint64_t selection_class(const struct selection *selection, size_t file);

/* Whether the file is wanted, and is to be read as code if it looks like code. */
bool selection_may_be_code(const struct selection *selection, size_t file);

/* Every file in code_objects/ is loaded, and a blob if it is registered. */
static inline bool selection_is_loaded(const struct selection *selection, size_t file)
{
	struct place place = index_place(selection->index, file);

	return place.role == ROLE_STORED && (place.store == STORE_CODE_OBJECTS ||
					     selection->files[file].uses & USE_BIT(USE_FAT_BINARY));
}

/* Whether only its content can tell that a stored file is code. */
static inline bool selection_may_be_data(const struct selection *selection, size_t file)
{
	struct place place = index_place(selection->index, file);

	return place.role == ROLE_STORED && place.store == STORE_BLOBS &&
	       !(selection->files[file].uses & USES_OF_CODE);
}

static inline bool selection_prunes(const struct selection *selection)
{
	return rules_remove(&selection->policy->rules, KIND_UNUSED);
}

static inline bool selection_withholds(const struct selection *selection)
{
	return rules_remove(&selection->policy->rules, KIND_BUFFER);
}

#endif
