#include "translate/log_line.h"

bool line_start(struct log_line *line, struct span original, struct error *err)
{
	line->original = original;
	line->changed.len = line->expansions.len = line->expansion_text.len = 0;
	if (!buf_append(&line->changed, original, err) ||
	    !buf_reset(&line->settled, original.len, err))
		return false;
	mut_fill(buf_mut(&line->settled), 0);
	return true;
}

bool line_finish(const struct log_line *line, struct buf *out, struct error *err)
{
	struct span changed = buf_span(&line->changed);
	size_t done = 0;

	vec_each(expansion, &line->expansions) {
		if (!buf_append(out, span_cut(changed, done, expansion->place.from - done), err) ||
		    !buf_append(out, span_range(buf_span(&line->expansion_text), expansion->text),
				err))
			return false;
		done = expansion->place.to;
	}
	return buf_append(out, span_from(changed, done), err);
}

void line_free(struct log_line *line)
{
	buf_free(&line->changed);
	buf_free(&line->settled);
	free(line->expansions.at);
	buf_free(&line->expansion_text);
}

static void settle(struct log_line *line, size_t at, uint8_t byte)
{
	if (!line->settled.data[at])
		line->changed.data[at] = byte;
	line->settled.data[at] = 1;
}

void line_put(struct log_line *line, size_t at, struct span text)
{
	for (size_t i = 0; i < min_size(text.len, line->original.len - at); i++)
		settle(line, at + i, text.data[i]);
}

void line_fill(struct log_line *line, struct range r, uint8_t byte)
{
	for (size_t at = r.from; at < r.to; at++)
		settle(line, at, byte);
}

bool line_expand(struct log_line *line, struct range place, struct span text, struct error *err)
{
	struct expansion new = { .place = place, .text.from = line->expansion_text.len };
	size_t count = line->expansions.len;

	if ((!count || line->expansions.at[count - 1].place.from != place.from) &&
	    !vec_push(&line->expansions, err, new))
		return false;
	line_fill(line, place, ' ');
	line->expansions.at[line->expansions.len - 1].text.to = line->expansion_text.len + text.len;
	return buf_append(&line->expansion_text, text, err);
}
