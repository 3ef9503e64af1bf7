/* What follows a log's last whole record goes, or is scrubbed like a record of unknown layout. A
 * log that is damaged early has a long tail, so it is read in windows. */
#include "compare/records.h"

#define WINDOW MIB
/* An edit may reach past the window, so this much more is read on each side. */
#define CONTEXT (8 * KIB)

struct tail_pair {
	struct record_walk *w;
	const struct reader *old, *new;
	struct buf old_bytes, new_bytes;
};

static bool read_range(const struct reader *reader, struct range r, struct buf *bytes_ret,
		       struct error *err)
{
	return buf_reset(bytes_ret, r.to - r.from, err) &&
	       reader_read(reader, r.from, buf_mut(bytes_ret), err);
}

static bool compare_window(struct tail_pair *t, uint64_t at)
{
	struct checker *c = t->w->c;
	uint64_t start = t->w->events->whole_len, end = min_size(at + WINDOW, t->old->size);
	struct range read = { .from = at - min_size(at - start, CONTEXT),
			      .to = min_size(end + CONTEXT, t->old->size) };

	if (!read_range(t->old, read, &t->old_bytes, c->err) ||
	    !read_range(t->new, read, &t->new_bytes, c->err))
		return false;

	struct pair p = pair_of(&t->old_bytes, &t->new_bytes);
	if (pair_equal(p))
		return true;
	if (!explain_tail(t->w, p, at == start))
		return false;
	at = read.from + next_difference(p, at - read.from);
	return at >= end || fail(c->err, ST_CORRUPT, "it differs at byte %zu of the file", at);
}

static bool compare_windows(struct record_walk *w, const struct reader *new)
{
	struct reader old;
	struct tail_pair t = { .w = w, .old = &old, .new = new };
	bool ok = true;

	if (!reader_open(w->events->tree, w->events->process->events, &old, w->c->err))
		return false;
	for (uint64_t at = w->events->whole_len; ok && at < old.size; at += WINDOW)
		ok = compare_window(&t, at);
	buf_free(&t.old_bytes);
	buf_free(&t.new_bytes);
	return reader_close(&old, ok, w->c->err);
}

bool compare_tails(struct record_walk *w, const struct reader *new)
{
	const struct events *events = w->events;
	size_t was = events->process->events->size - events->whole_len;
	size_t is = new->size - events->whole_len;

	if (is == was)
		return !is || settle_options(w->c, compare_windows(w, new));
	if (is)
		return fail(w->c->err, ST_CORRUPT, "it is %zu bytes, and was %zu", is, was);
	note_removal(w->c, events->tail == TAIL_CORRUPT ? on_request(KIND_UNREADABLE)
							: by_default(KIND_LEFTOVER));
	return settle_options(w->c, true);
}
