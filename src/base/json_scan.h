/* Walks JSON text token by token, with positions. Manifests need this instead of a JSON library:
 * they are edited in place, may be cut short anywhere, and may hold any bytes in strings. */
#ifndef BASE_JSON_SCAN_H
#define BASE_JSON_SCAN_H

#include "base/ranges.h"

#define JSON_DEPTH_MAX 64

enum json_token {
	JSON_END, /* of the text; `cut` says whether that came too early */
	JSON_KEY,
	JSON_TEXT,
	JSON_WORD, /* a number, true, false or null */
	JSON_OPEN,
	JSON_CLOSE,
};

struct json_scan {
	struct span source;
	size_t at;
	/* The last token: */
	enum json_token token;
	struct range where; /* quotes included */
	struct buf text;    /* a key or text, decoded */
	unsigned depth;     /* containers around it */
	bool cut;
	/* Private: */
	uint64_t in_object; /* a bit per open container */
	unsigned open;
	int expected;
};

/* Skips a byte order mark, and ignores the NULs that a crash can leave at the end. */
void json_scan_start(struct json_scan *scan, struct span source);
/* A syntax error is ST_CORRUPT and gives the position, but none of the text. */
bool json_scan_next(struct json_scan *scan, struct error *err);
void json_scan_free(struct json_scan *scan);

/* Appends `text` as a quoted string. */
bool json_quote(struct buf *out, struct span text, struct error *err);

struct position {
	size_t line, column; /* from 1 */
};
struct position position_in(struct span source, size_t offset);

#endif
