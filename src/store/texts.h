/* The text in a container other than its members' names and contents. */
#ifndef STORE_TEXTS_H
#define STORE_TEXTS_H

#include "base/table.h"

enum text_type {
	TEXT_TOP_FOLDER,    /* the only one that a scrub writes */
	TEXT_FOLDERS_ABOVE, /* "home/ann/runs", with any archives that wrap it */
	TEXT_OWNER,
	TEXT_COMMENT,
	TEXT_GZIP_HEADER,
	TEXT_ATTRIBUTE,
	TEXT_HEADER_BYTES,
	TEXT_SKIPPED_FRAME,
};

struct container_text {
	enum text_type type;
	struct span bytes; /* never empty; not always printable */
};

/* Each text once. Valid when zeroed. */
struct texts {
	struct container_text *at;
	size_t len, cap;
	struct table known;
	size_t total_bytes;
};

/* Fails if a text of this length would be too much. */
bool texts_have_room(const struct texts *texts, uint64_t len, struct error *err);
bool texts_add(struct texts *texts, enum text_type type, struct span bytes, struct error *err);
void texts_free(struct texts *texts);
/* For people: "an owner's or group's name". A string literal. */
const char *text_description(enum text_type type);

#endif
