/* An image, read as far as trimming and likeness both need. */
#ifndef TRIM_LINKED_IMAGE_H
#define TRIM_LINKED_IMAGE_H

#include "code/code.h"
#include "code/elf/kernel_metadata.h"
#include "findings/doubt.h"
#include "trim/pieces.h"

/* It does not move, since `pieces` points at `elf`. */
struct linked_image {
	enum doubt doubt; /* if it must stay whole; the rest then means nothing */
	struct elf elf;
	struct pieces pieces;
	VEC(struct metadata_entry) entries; /* of all notes, in their order */
	size_t notes;                       /* the number of the section that holds those, or 0 */
	bool has_origin_note;
};

/* `image_ret` needs linked_image_free either way. */
bool linked_image_read(const struct code_part *part, const struct limits *limits,
		       struct linked_image *image_ret, struct error *err);
void linked_image_free(struct linked_image *image);

#endif
