#include "compare/code/images.h"

#include "code/bitcode/bitcode.h"
#include "code/bundle/fat_binary.h"
#include "code/code.h"
#include "code/coverage.h"
#include "code/elf/symbols.h"
#include "code/spirv/spirv.h"
#include "compare/code/elf_roles.h"
#include "compare/code/formats.h"
#include "compare/code/kernel_digest.h"

#include <xxhash.h>

#define SPIRV_LINKAGE 41
#define SPIRV_IMPORT 1

struct walker {
	struct checker *c;
	struct definition_walk *walk;
	uint64_t image;
	const struct elf *elf;
	struct address_map map; /* of that, made on first use */
};

static uint64_t hash_on(uint64_t so_far, struct span bytes)
{
	return XXH3_64bits_withSeed(bytes.data, bytes.len, so_far);
}

static void begin_image(struct walker *w, uint64_t hash)
{
	w->image = hash;
	w->walk->identity = XXH3_64bits_withSeed(&hash, sizeof hash, w->walk->identity);
}

static bool define(struct walker *w, struct defined_name defined)
{
	defined.image = w->image;
	return !w->walk->each || w->walk->each(w->walk->context, defined, w->c->err);
}

static bool define_symbol(void *context, const struct elf_symbol *symbol)
{
	struct walker *w = context;
	struct defined_name kernel = { .name = elf_kernel_name(symbol) };

	if (!kernel.name.len)
		return symbol->type != STT_OBJECT || symbol->is_local ||
		       define(w, (struct defined_name){ .name = symbol->name });
	if (w->walk->digested && table_has(w->walk->digested, kernel.name) &&
	    !w->elf->relocatable &&
	    !((w->map.elf || address_map_make(w->elf, &w->map, w->c->err)) &&
	      kernel_digest(&w->map, symbol->value, &kernel.kernel, w->c->err)))
		return false;
	return define(w, kernel);
}

/* Trimming leaves only the origin to go by. Otherwise, names tell apart the many images that have
 * no instructions. */
static bool hash_elf(const struct walker *w, const struct elf *elf, uint64_t *hash_ret)
{
	struct origin origin;

	*hash_ret = elf->bytes.len;
	if (rules_allow(w->c->rules, on_request(KIND_UNUSED))) {
		if (w->c->map)
			return true;
		if (!origin_of_elf(elf, &origin, w->c->err))
			return false;
		*hash_ret = hash_on(*hash_ret, SPAN_OF_OBJECT(origin.identity));
		return true;
	}
	vec_each(s, &elf->sections)
		if (s->flags & SHF_EXECINSTR || s->type == SHT_DYNSYM ||
		    (s->type == SHT_STRTAB && s->flags & SHF_ALLOC && !w->c->map))
			*hash_ret = hash_on(*hash_ret, s->bytes);
	return true;
}

static bool check_section(struct walker *w, const struct elf *elf, const struct elf_section *s)
{
	bool is_files = elf_is_data_named(s, COVERAGE_FILES_SECTION);
	struct cursor parts = { .rest = s->bytes };
	struct name_table table;
	struct elf_note note;

	if (section_kind(elf, s) != KIND_UNKNOWN_SECTION)
		return true;
	w->walk->is_damaged |= (s->flags & SHF_COMPRESSED) != 0;
	if (elf_embeds_code(s))
		return images_walk(w->c, s->bytes, w->walk);
	while (s->type == SHT_NOTE && !span_is_zero(parts.rest))
		if (!elf_next_note(s, &parts, &note, w->c->err))
			return false;
	while ((is_files || elf_is_data_named(s, COVERAGE_NAMES_SECTION)) &&
	       !span_is_zero(parts.rest))
		if (!coverage_next_table(&parts, is_files ? COVERAGE_FILES : COVERAGE_NAMES, &table,
					 w->c->err))
			return false;
	return true;
}

static bool walk_elf(struct walker *w, struct span bytes)
{
	struct error *err = w->c->err;
	struct elf elf = { 0 };
	uint64_t hash = bytes.len;
	bool ok = elf_parse(bytes, &w->c->rules->limits, &elf, err) && hash_elf(w, &elf, &hash);

	w->elf = &elf;
	begin_image(w, hash);
	ok = ok && elf_each_symbol(&elf, SHT_DYNSYM, define_symbol, w, err) &&
	     elf_each_symbol(&elf, SHT_SYMTAB, define_symbol, w, err);
	vec_each(s, &elf.sections)
		ok = ok && check_section(w, &elf, s);
	address_map_free(&w->map);
	elf_free(&elf);
	return ok;
}

static bool walk_bitcode(struct walker *w, struct span bytes)
{
	struct bitcode bitcode = { 0 };
	bool ok = bitcode_parse(bytes, &bitcode, w->c->err);

	begin_image(w, bytes.len);
	vec_each(string, &bitcode.strings)
		if (ok && string->role == STRING_KERNEL)
			ok = define(w, (struct defined_name){ .name = string->text });
	bitcode_free(&bitcode);
	return ok;
}

static bool walk_spirv(struct walker *w, struct span bytes)
{
	struct spirv module = { 0 };
	bool ok = spirv_parse(bytes, &module, w->c->err);

	if (ok)
		begin_image(w, hash_on(bytes.len, span_from(module.words, module.functions_at)));
	for (size_t at = 0; ok && at < module.functions_at;) {
		struct spirv_op op = spirv_op_at(&module, at);
		bool is_exported = op.code == SPIRV_DECORATE &&
				   spirv_word(op, 2) == SPIRV_LINKAGE &&
				   spirv_word(op, op.count - 1) != SPIRV_IMPORT;

		if (op.code == OP_ENTRY_POINT || is_exported)
			ok = define(
				w, (struct defined_name){ .name = span_string(spirv_tail(op, 3)) });
		at += op.bytes.len;
	}
	free(module.ids);
	return ok;
}

static bool walk_members(struct walker *w, struct span bytes, members_parser *parse,
			 size_t *len_ret)
{
	struct members members = { 0 };
	bool ok = parse(bytes, &w->c->rules->limits, &members, w->c->err);

	vec_each(member, &members.list)
		if (ok && member->role == MEMBER_CODE && entry_fits(member->id, w->c->gpus))
			ok = images_walk(w->c, span_range(bytes, member->where), w->walk);
	*len_ret = members.len;
	free(members.list.at);
	return ok;
}

static bool walk_compressed(struct walker *w, struct span bytes, size_t *len_ret)
{
	struct checker *c = w->c;
	struct buf plain = { 0 };
	struct ccob ccob;

	if (!ccob_parse(bytes, &ccob, c->err))
		return false;

	uint64_t reserved = payloads_begin(
		c, min_size(ccob.stream.claimed, c->rules->limits.most[LIMIT_BUNDLE_SIZE]));
	bool ok = stream_unpack(&c->codec, &ccob.stream, &c->rules->limits, &plain, c->err) &&
		  images_walk(c, buf_span(&plain), w->walk);
	*len_ret = ccob_len(&ccob);
	buf_free(&plain);
	payloads_end(c, reserved);
	return ok;
}

static bool walk_bundles(struct walker *w, struct span bytes)
{
	for (size_t len; bytes.len; bytes = span_from(bytes, bundles_find(bytes))) {
		if (!(ccob_probe(bytes) ? walk_compressed(w, bytes, &len)
					: walk_members(w, bytes, bundle_parse, &len)))
			return false;
		bytes = span_from(bytes, len);
	}
	return true;
}

static bool walk_by_format(struct walker *w, struct span bytes)
{
	size_t len;

	switch (code_format_of(bytes)) {
	case CODE_ELF:
		return walk_elf(w, bytes);
	case CODE_BUNDLES:
		return walk_bundles(w, bytes);
	case CODE_BITCODE:
		return walk_bitcode(w, bytes);
	case CODE_SPIRV:
		return walk_spirv(w, bytes);
	case CODE_STATIC_ARCHIVE:
		return walk_members(w, bytes, static_archive_parse, &len);
	case CODE_OFFLOAD_BINARY:
		return walk_members(w, bytes, offload_binary_parse, &len);
	default:
		/* The host's entry of a bundle is empty, or a lone NUL. */
		return (w->c->depth > 1 && span_is_zero(bytes)) ||
		       fail(w->c->err, ST_CORRUPT, "code of an unknown format");
	}
}

bool images_walk(struct checker *c, struct span file, struct definition_walk *walk)
{
	struct walker w = { .c = c, .walk = walk };
	bool ok = limit_check(&c->rules->limits, LIMIT_NESTING, c->depth++, c->err) &&
		  walk_by_format(&w, file);

	c->depth--;
	spill_release(file);
	if (ok || c->err->status != ST_CORRUPT)
		return ok;
	walk->is_damaged = true;
	return true;
}
