/* A fat binary keeps its bundles in order. A compressed one keeps its version and method, and
 * states its sizes and MD5 exactly. On request, a plain one loses the entries of other GPUs. */
#include "code/bundle/fat_binary.h"

#include "base/crypto.h"
#include "compare/code/formats.h"

#include <malloc.h>

#define COUNT_AT (sizeof BUNDLE_MAGIC - 1)

uint64_t payloads_begin(struct checker *c, uint64_t claimed)
{
	/* A thread that waited while it holds a payload could wait for ever. */
	uint64_t reserved = c->packed_depth++ ? 0 : claimed;

	if (reserved)
		budget_take(c->payload_memory, reserved);
	return reserved;
}

void payloads_end(struct checker *c, uint64_t reserved)
{
	c->packed_depth--;
	if (!reserved)
		return;
	/* Without this, each thread's heap would keep its largest payload, and together they would
	 * pass the memory limit. */
	if (budget_is_wanted(c->payload_memory))
		malloc_trim(0);
	budget_give(c->payload_memory, reserved);
}

static bool header_is_exact(struct checker *c, const struct ccob *old, const struct ccob *new,
			    struct span plain)
{
	const struct stream *stream = &new->stream;
	/* Where a bundle must keep its length, zeros after a zlib stream count as part of it. */
	bool total_fits = new->version == 1 || new->total == ccob_len(new) ||
			  (stream->method == METHOD_ZLIB &&
			   stream->bytes.len == new->total - new->header_len);
	uint64_t hash;

	if (old->version != new->version || old->stream.method != stream->method)
		return fail(c->err, ST_CORRUPT, "a compressed bundle's version or method changed");
	if (stream->claimed != plain.len || !total_fits || stream->hides_bytes)
		return fail(c->err, ST_CORRUPT, "a compressed bundle's sizes are wrong");
	if (!md5_prefix(plain, &hash, c->err))
		return false;
	return hash == new->hash || fail(c->err, ST_CORRUPT, "a compressed bundle's MD5 is wrong");
}

/* A payload gains zeros where its size or MD5 would spell the bundle's magic number. */
static struct pair without_added_zeros(struct pair plain)
{
	if (plain.new.len > plain.old.len &&
	    span_is_zero(span_from(mut_view(plain.new), plain.old.len)))
		plain.new.len = plain.old.len;
	return plain;
}

static bool compare_payloads(struct checker *c, struct pair p, struct ccob *old, struct ccob *new)
{
	const struct limits *limits = &c->rules->limits;
	struct buf old_plain = { 0 }, new_plain = { 0 };
	bool ok = stream_unpack(&c->codec, &old->stream, limits, &old_plain, c->err) &&
		  stream_unpack(&c->codec, &new->stream, limits, &new_plain, c->err);

	if (ok && !spill_equal(span_cut(p.old, 0, ccob_len(old)),
			       span_cut(mut_view(p.new), 0, ccob_len(new))))
		ok = header_is_exact(c, old, new, buf_span(&new_plain)) &&
		     compare_code(c, without_added_zeros(pair_of(&old_plain, &new_plain)));
	buf_free(&old_plain);
	buf_free(&new_plain);
	return ok;
}

/* This and compare_plain compare one bundle, and take it off the front of each side. */

static bool compare_compressed(struct checker *c, struct pair *p)
{
	uint64_t most = c->rules->limits.most[LIMIT_BUNDLE_SIZE];
	struct ccob old, new;

	if (!ccob_probe(mut_view(p->new)))
		return fail(c->err, ST_CORRUPT, "a compressed bundle is missing");
	if (!ccob_parse(p->old, &old, c->err) || !ccob_parse(mut_view(p->new), &new, c->err))
		return false;

	uint64_t reserved = payloads_begin(c, min_size(old.stream.claimed, most) +
						      min_size(new.stream.claimed, most));
	bool ok = compare_payloads(c, *p, &old, &new);
	payloads_end(c, reserved);
	if (ok)
		*p = (struct pair){ .old = span_from(p->old, ccob_len(&old)),
				    .new = mut_from(p->new, ccob_len(&new)) };
	return ok;
}

struct bundle_table {
	struct span bundle;
	struct cursor entries;
	uint64_t left;
	/* The entry at hand: */
	bool has_entry;
	struct span id, content;
};

static void next_entry(struct bundle_table *t)
{
	if (!(t->has_entry = t->left > 0))
		return;
	t->left--;

	uint64_t offset = cursor_le(&t->entries, 8), size = cursor_le(&t->entries, 8);
	t->id = cursor_take(&t->entries, cursor_le(&t->entries, 8));
	t->content = span_cut(t->bundle, size ? offset : 0, size);
}

/* bundle_parse has checked the bounds. */
static struct bundle_table first_entry(struct span bundle)
{
	struct bundle_table t = { .bundle = bundle,
				  .entries = { .rest = span_from(bundle, COUNT_AT + 8) },
				  .left = le64(bundle.data + COUNT_AT) };

	next_entry(&t);
	return t;
}

static bool compare_kept_entries(struct checker *c, struct pair p)
{
	struct bundle_table old = first_entry(p.old), new = first_entry(mut_view(p.new));

	for (size_t number = 1; old.has_entry; number++, next_entry(&old)) {
		if (new.has_entry && span_equal(old.id, new.id)) {
			if (!compare_code(c, (struct pair){ .old = old.content,
							    .new = mut_part(p.new, new.content) }))
				return fail_in(c->err, "entry %zu", number);
			next_entry(&new);
		} else if (entry_fits(old.id, c->gpus)) {
			return fail(c->err, ST_CORRUPT,
				    "entry %zu of a bundle is gone, but replay may need it",
				    number);
		}
	}
	note_removal(c, on_request(KIND_UNUSED));
	return !new.has_entry || fail(c->err, ST_CORRUPT, "a bundle has an entry that it had not");
}

static bool has_only_zeros_between(struct span bundle, const struct members *members)
{
	size_t at = 0;

	vec_each(member, &members->list) {
		if (!span_is_zero(span_cut(bundle, at, member->where.from - at)))
			return false;
		at = member->where.to;
	}
	return true;
}

static bool compare_cut(struct checker *c, struct pair *p)
{
	struct members old = { 0 }, new = { 0 };
	bool ok = bundle_parse(p->old, &c->rules->limits, &old, c->err) &&
		  bundle_parse(mut_view(p->new), &c->rules->limits, &new, c->err);

	if (ok && !has_only_zeros_between(mut_view(p->new), &new))
		ok = fail(c->err, ST_CORRUPT, "a bundle has new bytes between its entries");
	ok = ok && compare_kept_entries(c, *p);
	if (ok)
		*p = (struct pair){ .old = span_from(p->old, old.len),
				    .new = mut_from(p->new, new.len) };
	free(old.list.at);
	free(new.list.at);
	return ok;
}

static bool compare_plain(struct checker *c, struct pair *p)
{
	size_t len;

	if (span_starts(mut_view(p->new), BUNDLE_MAGIC) && span_holds(p->old, COUNT_AT, 8) &&
	    span_holds(mut_view(p->new), COUNT_AT, 8) &&
	    le64(p->new.data + COUNT_AT) < le64(p->old.data + COUNT_AT))
		return compare_cut(c, p);
	if (!compare_members(c, *p, bundle_parse, &len))
		return false;
	*p = pair_from(*p, len);
	return true;
}

/* The zeros after a bundle take up what it lost or gained in length. */
static bool compare_gaps(struct checker *c, struct pair *p)
{
	struct span old = span_cut(p->old, 0, bundles_find(p->old));
	struct span new = span_cut(mut_view(p->new), 0, bundles_find(mut_view(p->new)));

	*p = (struct pair){ .old = span_from(p->old, old.len), .new = mut_from(p->new, new.len) };
	if (span_equal(span_from(old, spill_zeros(old)), span_from(new, spill_zeros(new))))
		return true;
	note_removal(c, by_default(KIND_LEFTOVER));
	return span_is_zero(new) || fail(c->err, ST_CORRUPT, "the bytes after a bundle differ");
}

bool compare_bundles(struct checker *c, struct pair p)
{
	while (p.old.len && !pair_equal(p))
		if (!(ccob_probe(p.old) ? compare_compressed(c, &p) : compare_plain(c, &p)) ||
		    !compare_gaps(c, &p))
			return false;
	return require_equal(c, p, "the rest of the fat binary");
}
