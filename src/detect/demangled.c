#include "detect/demangled.h"

#include "base/activity.h"
#include "base/demangle.h"
#include "base/word.h"

#define RETURN_TYPE "void "
#define REMEMBERED_MOST (4 * MIB)

bool mangled_next(struct span bytes, struct range *name)
{
	name->from = name->to + span_find(span_from(bytes, name->to), span_of("_Z"));
	name->to = name->from + word_first(span_from(bytes, name->from)).len;
	return name->from < bytes.len;
}

/* `list` prints a kernel without its return type, so that form follows as a string of its own. */
static bool add_signature(struct buf *text, struct error *err)
{
	struct span whole = buf_span(text);
	struct buf both = { 0 };

	if (!span_starts(whole, RETURN_TYPE))
		return true;

	bool ok = buf_append(&both, (struct span){ whole.data, whole.len + 1 }, err) &&
		  buf_append(&both, span_from(whole, strlen(RETURN_TYPE)), err);
	buf_free(text);
	*text = both;
	return ok;
}

/* A log has the same few names again and again. */
static bool remember_harmless(struct matcher *matcher, struct span name, struct error *err)
{
	matcher->harmless_bytes += name.len;
	if (matcher->harmless_bytes > REMEMBERED_MOST) {
		table_free(&matcher->harmless_names);
		matcher->harmless_bytes = name.len;
	}
	return table_insert(&matcher->harmless_names, name, err);
}

bool demangled_search(const struct detector *d, struct span name, struct buf *text,
		      struct pattern_hits *hits)
{
	hits->len = 0;
	if (name.len > DEMANGLE_NAME_MOST || table_has(&d->matcher->harmless_names, name))
		return true;
	if (!activity_continue(d->err) || !demangle(name, text, d->err))
		return false;
	if (!span_equal(buf_span(text), name) &&
	    !(add_signature(text, d->err) &&
	      patterns_search(d->patterns, d->matcher, d->limits,
			      (struct haystack){ .bytes = buf_span(text) }, hits, d->err)))
		return false;
	return hits->len || remember_harmless(d->matcher, name, d->err);
}
