/* One line of a log while it is translated. Each step reads the original, and changes only bytes
 * that no earlier step has settled. */
#ifndef TRANSLATE_LOG_LINE_H
#define TRANSLATE_LOG_LINE_H

#include "base/ranges.h"

#define ELLIPSIS "\xe2\x80\xa6"

/* Text of another length, in the place of some bytes. */
struct expansion {
	struct range place;
	struct range text; /* in `expansion_text` */
};

/* Valid when zeroed. */
struct log_line {
	struct span original;             /* without its line end */
	struct buf changed;               /* equally long */
	struct buf settled;               /* likewise: not 0 for each byte that is */
	VEC(struct expansion) expansions; /* in order */
	struct buf expansion_text;
};

bool line_start(struct log_line *line, struct span original, struct error *err);
/* Appends the line as it now reads. */
bool line_finish(const struct log_line *line, struct buf *out, struct error *err);
void line_free(struct log_line *line);

/* The line's end may cut `text` short. */
void line_put(struct log_line *line, size_t at, struct span text);
void line_fill(struct log_line *line, struct range r, uint8_t byte);
/* Calls for one place append to each other. Places must come in order. */
bool line_expand(struct log_line *line, struct range place, struct span text, struct error *err);

static inline bool line_is_settled(const struct log_line *line, size_t at)
{
	return line->settled.data[at];
}

static inline struct span line_before(const struct log_line *line, size_t at)
{
	return span_cut(line->original, 0, at);
}

static inline struct span line_after(const struct log_line *line, size_t at)
{
	return span_from(line->original, at);
}

#endif
