/* Stores the edits of decoded texts in the image that holds them. */
#ifndef CODE_ENCODE_H
#define CODE_ENCODE_H

#include "base/edit.h"
#include "code/code.h"
#include "code/coverage.h"

/* Turns the edits that lie in `image->texts` into edits of the image's own bytes, and appends
 * those. Fails with ST_CORRUPT if an edited text does not fit its old place. */
bool code_encode(const struct code_part *image, const struct limits *limits, struct codec *codec,
		 struct edits *edits, struct error *err);

/* For the formats: */
struct encoding {
	const struct code_part *image;
	const struct limits *limits;
	struct codec *codec;
	struct edits *edits;
	size_t sorted;            /* so many of the edits are in the order of their offsets */
	struct rehashes rehashes; /* of the names in the coverage tables that changed; sorted */
	struct error *err;
};

/* Stores the texts that are no coverage tables. Those have been stored when it is called. */
typedef bool encoder(struct encoding *e);

encoder elf_encode, bitcode_encode, spirv_encode;
/* NULL if the format decodes no text. */
encoder *code_encoder(enum code_format format);

/* A view of the edits that lie in the text. */
struct edits encoding_edits_of(const struct encoding *e, const struct encoded_text *text);
bool coverage_encode(struct encoding *e, const struct encoded_text *text);

#endif
