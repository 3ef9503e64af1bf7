/* Containers keep their tables and their members' places; a compressed bundle keeps its version
 * and method, and states its sizes and MD5 exactly. */
#include "base/crypto.h"
#include "code/bundle/fat_binary.h"
#include "code/bundle/ccob.h"
#include "code/code.h"
#include "code/bundle/members.h"
#include "compare/rules.h"

static bool compare_member(struct referee *r, struct pair p, const struct member *member,
			   size_t number)
{
	struct pair bytes = pair_cut(p, member->where.from, member->where.to - member->where.from);

	if (member->role == MEMBER_FILE_NAMES)
		return excuse_text(r, bytes, TEXT_FILE_NAME, KIND_SOURCE_PATH);
	return member->role == MEMBER_TABLE || compare_code(r, bytes) ||
	       fail_in(r->err, "member %zu", number);
}

static bool compare_members(struct referee *r, struct pair p, members_parser *parse,
			    size_t *len_ret)
{
	struct members members = { 0 };
	size_t at = 0, number = 0;
	bool ok = parse(p.old, &r->rules->limits, &members, r->err) &&
		  (members.len <= p.new.len || settle(r, p, "the container"));

	vec_each(member, &members.list) {
		if (!ok)
			break;
		excuse_zeros(r, pair_cut(p, at, member->where.from - at), KIND_LEFTOVER);
		ok = compare_member(r, p, member, number += member->role == MEMBER_CODE);
		at = member->where.to;
	}
	*len_ret = members.len;
	free(members.list.at);
	return ok && settle(r, pair_cut(p, 0, members.len), "the container");
}

static bool unpack(struct referee *r, struct span bytes, struct ccob *ccob_ret,
		   struct buf *plain_ret)
{
	return (ccob_probe(bytes) || fail(r->err, ST_CORRUPT, "a compressed bundle is missing")) &&
	       ccob_parse(bytes, ccob_ret, r->err) &&
	       stream_unpack(&r->work.codec, &ccob_ret->stream, &r->rules->limits, plain_ret,
			     r->err);
}

static bool header_is_exact(struct referee *r, const struct ccob *old, const struct ccob *new,
			    struct span plain)
{
	size_t len = ccob_len(new);
	uint64_t hash;

	if (!md5_prefix(plain, &hash, r->err))
		return false;
	/* In a fixed place, zeros after a zlib stream count as part of it. */
	const struct stream *stream = &new->stream;
	bool total_fits = new->version == 1 || new->total == len ||
			  (stream->method == METHOD_ZLIB &&
			   stream->bytes.len == new->total - new->header_len);
	bool same_kind = old->version == new->version && old->stream.method == stream->method;

	return (same_kind && hash == new->hash && stream->claimed == plain.len &&total_fits &&
		!stream->hides_bytes) ||
	       fail(r->err, ST_CORRUPT,
		    "a compressed bundle's version, method, sizes or MD5 are wrong");
}

/* Takes one compressed bundle off the front of each side. */
static bool compare_compressed(struct referee *r, struct pair *p)
{
	struct buf old_plain = { 0 }, new_plain = { 0 };
	struct ccob old, new;
	bool ok = unpack(r, p->old, &old, &old_plain) && unpack(r, p->new, &new, &new_plain);

	if (ok &&
	    !span_equal(span_cut(p->old, 0, ccob_len(&old)), span_cut(p->new, 0, ccob_len(&new))))
		ok = header_is_exact(r, &old, &new, buf_span(&new_plain)) &&
		     compare_code(r, (struct pair){ buf_span(&old_plain), buf_span(&new_plain) });
	if (ok)
		*p = (struct pair){ span_from(p->old, ccob_len(&old)),
				    span_from(p->new, ccob_len(&new)) };
	buf_free(&old_plain);
	buf_free(&new_plain);
	return ok;
}

static bool compare_bundles(struct referee *r, struct pair p)
{
	while (p.old.len && !pair_equal(p)) {
		size_t len = 0;

		if (ccob_probe(p.old) ? !compare_compressed(r, &p)
				      : !compare_members(r, p, bundle_parse, &len))
			return false;
		p = (struct pair){ span_from(p.old, len), span_from(p.new, len) };

		struct pair gap = { span_cut(p.old, 0, bundles_find(p.old)),
				    span_cut(p.new, 0, bundles_find(p.new)) };
		if (!(span_is_zero(gap.new) &&
		      (may_remove(r, KIND_LEFTOVER) || span_is_zero(gap.old))) &&
		    !span_equal(span_from(gap.old, span_zeros(gap.old)),
				span_from(gap.new, span_zeros(gap.new))))
			return fail(r->err, ST_CORRUPT, "the bytes after a bundle differ");
		p = (struct pair){ span_from(p.old, gap.old.len), span_from(p.new, gap.new.len) };
	}
	return settle(r, p, "the rest of the fat binary");
}

static bool compare_by_format(struct referee *r, struct pair p)
{
	enum code_format format = code_format_of(p.old);
	size_t len;

	if (format == CODE_BUNDLES)
		return compare_bundles(r, p);
	if (!format || p.old.len != p.new.len)
		return settle(r, p, "the file");
	if (format == CODE_ELF)
		return compare_elf(r, p);
	if (format == CODE_BITCODE)
		return compare_bitcode(r, p);
	if (format == CODE_SPIRV)
		return compare_spirv(r, p);
	return compare_members(
		r, p, format == CODE_STATIC_ARCHIVE ? static_archive_parse : offload_binary_parse,
		&len);
}

bool compare_code(struct referee *r, struct pair p)
{
	if (pair_equal(p))
		return true;

	bool ok = limit_check(&r->rules->limits, LIMIT_NESTING, r->depth++, r->err) &&
		  compare_by_format(r, p);
	r->depth--;
	if (ok && p.old.len == p.new.len)
		excuse(p);
	return ok;
}
