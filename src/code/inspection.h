/* One pass over one file's bytes. Readers say what they found and what they could do about it;
 * the rules, which the policy filled in, answer whether to do it; the reader then edits the
 * bytes in memory. No reader does I/O or prints. */
#ifndef CODE_INSPECTION_H
#define CODE_INSPECTION_H

#include "base/finding.h"
#include "base/pattern.h"
#include "code/code.h"
#include "policy/rules.h"

/* One thread's memory, kept from file to file; valid when zeroed. */
struct workspace {
	struct codec codec;
	struct matcher matcher;
	struct buf plain, packed;
};

struct inspection {
	const struct rules *rules;
	struct workspace *work;
	struct findings *found;
	struct error *err;
	/* The bytes will be thrown away, so large edits and recompression are skipped. */
	bool dry;
	const kind_set *accepted; /* per image, from an earlier pass; may be NULL */
	size_t accepted_len;
	/* A file that is one compressed bundle may leave its MD5 to a sealer, if it would hold no
	 * more memory there than this. */
	size_t seal_room;

	/* Results: */
	bool unsealed;         /* it did */
	size_t edits, staying; /* findings that call for an edit, and the others */
	uint64_t zeroed;

	/* Where the readers are: */
	uint32_t image;
	struct span image_bytes;
	const char *container, *entry, *section;
	unsigned depth, packed_depth;
	uint64_t unpacked; /* by the outermost compressed bundle and all inside it */
	uint64_t last_counter, counter_searches; /* for profile symbols in this image */
};

struct inspection inspection_start(const struct rules *rules, struct workspace *work,
				   struct findings *found, struct error *err);
void workspace_free(struct workspace *work);

struct sighting {
	enum kind kind;
	enum remedy remedy;
	uint64_t offset, size;
	struct span value; /* may be empty */
	const char *why;
};

/* Records a finding. If *edit_ret is true the caller must make its edit. */
bool inspection_report(struct inspection *ins, struct sighting seen, bool *edit_ret);
/* Records something that the reader cannot edit. */
bool inspection_report_fixed(struct inspection *ins, struct sighting seen);
/* Turns the ST_CORRUPT error at hand into an `unreadable` finding; any other error stays one. */
bool inspection_unreadable(struct inspection *ins, uint64_t offset, uint64_t size);

/* Readers call this once they know that the image parses. */
bool inspection_begin_image(struct inspection *ins, const char *format, size_t size);
/* Valid until the next image begins. */
struct image *inspection_image(struct inspection *ins);
bool inspection_add_kernel(struct inspection *ins, struct span name);
/* Notes the folder of a path, if the rules want folders. */
bool inspection_add_folder(struct inspection *ins, struct span folder);
/* A copy of a name from the input, or "(hidden)" if a pattern hits it. NULL on error. */
const char *inspection_label(struct inspection *ins, struct span name);

bool code_inspect_file(struct inspection *ins, struct buf *file);
bool code_inspect_host_program(struct inspection *ins, struct span file);

#endif
