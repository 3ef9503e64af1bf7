/* Packs edited coverage tables again, and makes the records that hold their MD5s follow. */
#include "base/crypto.h"
#include "code/elf/sections.h"
#include "code/encode.h"

static bool note_rehash(struct rehashes *rehashes, struct span old, struct span new,
			struct error *err)
{
	struct rehash rehash;

	if (span_equal(old, new))
		return true;
	return md5_prefix(old, &rehash.from, err) && md5_prefix(new, &rehash.to, err) &&
	       vec_push(rehashes, err, rehash);
}

static bool rehash_functions(struct rehashes *rehashes, struct span old, struct span new,
			     struct error *err)
{
	for (struct cursor names = { .rest = old }; names.rest.len;) {
		size_t at = old.len - names.rest.len;
		struct span name = coverage_next_name(&names, COVERAGE_NAMES);

		if (!note_rehash(rehashes, name, span_cut(new, at, name.len), err))
			return false;
	}
	return true;
}

/* zlib's readers stop at the end of the stream, so zeros can fill the rest of the old place. */
static bool pack_table(struct encoding *e, const struct name_table *table, struct span plain,
		       struct buf *whole_ret)
{
	struct buf packed = { 0 };
	bool ok = buf_append(whole_ret, table->whole, e->err);

	if (ok && table->packed) {
		ok = stream_pack(e->codec, METHOD_ZLIB, EFFORT_MOST, plain, 0, &packed, e->err);
		plain = buf_span(&packed);
	}
	if (ok && plain.len > table->content.len)
		ok = fail(e->err, ST_CORRUPT,
			  "the masked coverage table does not fit its old place");
	if (ok) {
		struct mut_span content =
			mut_from(buf_mut(whole_ret), table->whole.len - table->content.len);

		mut_fill(content, 0);
		mut_put(content, plain);
	}
	buf_free(&packed);
	return ok;
}

bool coverage_encode(struct encoding *e, const struct encoded_text *text)
{
	struct edits edits = encoding_edits_of(e, text);
	struct buf plain = { 0 }, edited = { 0 }, whole = { 0 };
	struct name_table table;
	bool ok = (text->lists_files ? coverage_parse_files(text->table, &table, e->err)
				     : coverage_next_table(&(struct cursor){ .rest = text->table },
							   COVERAGE_NAMES, &table, e->err)) &&
		  coverage_unpack(e->codec, &table, e->limits, &plain, e->err) &&
		  buf_append(&edited, buf_span(&plain), e->err);

	edits_apply(&edits, buf_mut(&edited), text->offset);
	ok = ok && pack_table(e, &table, buf_span(&edited), &whole) &&
	     edits_put(e->edits, text->place, buf_span(&whole), e->err) &&
	     (text->lists_files ? note_rehash(&e->rehashes, table.whole, buf_span(&whole), e->err)
				: rehash_functions(&e->rehashes, buf_span(&plain),
						   buf_span(&edited), e->err));
	buf_free(&plain);
	buf_free(&edited);
	buf_free(&whole);
	return ok;
}

/* The records' layouts vary by version, but eight bytes of MD5 do not match by chance. */
static bool rehash_records(struct encoding *e, const struct elf_section *section)
{
	for (size_t at = 0; span_holds(section->bytes, at, 8); at += 4) {
		const struct rehash *found =
			rehashes_find(&e->rehashes, le64(section->bytes.data + at));
		uint8_t hash[8];

		if (!found)
			continue;
		put_le(hash, sizeof hash, found->to);
		if (!edits_put(e->edits, section->claimed.from + at, SPAN_OF_OBJECT(hash), e->err))
			return false;
	}
	return true;
}

bool elf_encode(struct encoding *e)
{
	struct elf elf = { 0 };
	bool ok = !e->rehashes.len || elf_parse(e->image->bytes, e->limits, &elf, e->err);

	vec_each(section, &elf.sections)
		if (ok && coverage_holds_hashes(section) &&
		    !elf_section_region(&elf, section).fixed)
			ok = rehash_records(e, section);
	elf_free(&elf);
	return ok;
}
