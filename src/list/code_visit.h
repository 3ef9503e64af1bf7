/* Goes through the distinct code files of a capture or of the user's own folders, on all threads,
 * and through the images in one of them. */
#ifndef LIST_CODE_VISIT_H
#define LIST_CODE_VISIT_H

#include "engine/code_queue.h"
#include "list/census.h"
#include "list/list.h"

struct code_file;

struct code_visit {
	const struct list_request *request;
	bool (*each)(const struct code_file *file, struct error *err);
	/* Whether to read a file of the capture. May be NULL. */
	bool (*wants)(const void *context, const struct entry *entry);
	void *context;
};

struct code_file {
	const struct code_visit *visit;
	const struct tree *tree;
	struct code_turn *turn;
	bool host_program;
	bool may_be_data; /* no record calls it code, so it is no fault if it does not parse */
};

bool visit_stored_code(const struct index *index, const struct code_visit *visit,
		       struct error *err);
bool visit_private_code(const struct strings *paths, const struct code_visit *visit,
			struct error *err);

/* Whether a stored file lies in code_objects/, or a record names it as code. */
bool is_named_as_code(const struct index *index, size_t file);
/* Makes the processes that store this file the census's current set. */
void census_take_owners(struct census *census, const struct index *index,
			const struct code_file *file);

/* walk_file passes this as the visitor's context, so make it the first member of a larger one. */
struct file_walk {
	const struct code_file *file;
	struct error *err;
};

/* code_walk, within the file's share of the memory. If that is too little, the file's turn is
 * repeated, so the visitor may meet a part twice. */
bool walk_file(struct file_walk *walk, struct code_visitor visitor);

struct walked_image {
	/* Has the fields that identify the image, but not its container and target. */
	struct image image;
	enum code_format format;
	const struct code_part *part;
	struct span kernels; /* their names, each ended by a NUL */
};

typedef bool image_fn(const struct code_file *file, const struct walked_image *walked,
		      struct error *err);
/* Calls `each` for every image. Without `hashed` this is quicker, and images have no code hash. */
bool walk_images(const struct code_file *file, bool hashed, image_fn *each, struct error *err);

/* Takes the first name off a list of NUL-terminated names. */
static inline struct span next_name(struct span *names)
{
	struct span name = span_string(*names);

	*names = span_from(*names, name.len + 1);
	return name;
}

#endif
