/* Accounts for every byte of an ELF file. */
#include "base/activity.h"
#include "code/coverage_read.h"
#include "code/elf/layout.h"
#include "code/elf/protection.h"
#include "code/elf/read_notes.h"
#include "code/elf/read_removable.h"
#include "code/elf/sections.h"
#include "code/elf/stored_origin.h"
#include "code/elf/target.h"
#include "code/elf/values.h"
#include "code/embedded.h"

struct elf_reader {
	struct reading *reading;
	struct elf elf;
	struct elf_layout layout;
	struct elf_map map;
	struct coverage coverage;
	struct ranges file_names; /* of STT_FILE symbols */
	bool prints;
};

/* Where a region lies, for the answers of its map. */
struct region_place {
	struct elf_reader *reader;
	const struct elf_section *section;
	size_t offset;
};

static bool bounds_at(void *context, size_t at, struct bounds *bounds_ret)
{
	const struct region_place *p = context;

	if (!elf_layout_bounds(&p->reader->layout, p->section, p->offset + at, bounds_ret))
		return false;
	bounds_ret->range.from -= p->offset;
	bounds_ret->range.to -= p->offset;
	return true;
}

static bool protects(void *context, struct range r, const char **why_ret)
{
	const struct region_place *p = context;
	struct range in_file = { .from = p->offset + r.from, .to = p->offset + r.to };

	return elf_map_protects(&p->reader->map, p->section, in_file, why_ret);
}

static bool variable_at(void *context, struct range r, bool *is_ret)
{
	const struct region_place *p = context;
	struct range in_file = { .from = p->offset + r.from, .to = p->offset + r.to };

	return elf_map_has_variable(&p->reader->map, in_file, is_ret);
}

static bool symbol_at(void *context, size_t at, struct span *name_ret)
{
	const struct region_place *p = context;

	if (p->section->type == SHT_STRTAB) {
		*name_ret = elf_name_around(p->section->bytes,
					    p->offset + at - p->section->claimed.from);
		return true;
	}
	return elf_layout_symbol(&p->reader->layout, p->offset + at, name_ret);
}

static bool addresses_in(void *context, struct range r, struct taken_addresses *list)
{
	const struct region_place *p = context;
	struct range in_file = { .from = p->offset + r.from, .to = p->offset + r.to };
	size_t first = list->len;
	bool ok = elf_layout_addresses(&p->reader->layout, in_file, list);

	for (size_t i = first; i < list->len; i++)
		list->at[i].at -= p->offset;
	return ok;
}

static bool yield_with_map(struct elf_reader *e, const struct elf_section *section,
			   struct region region)
{
	struct region_place place = { .reader = e, .section = section, .offset = region.offset };
	struct region_map map = { .bounds = region.role == REGION_DATA ? bounds_at : NULL,
				  .protects = region.fixed ? NULL : protects,
				  .variable = variable_at,
				  .symbol = symbol_at,
				  .addresses = addresses_in,
				  .context = &place };

	region.map = &map;
	return reading_region(e->reading, &region);
}

static bool read_names(struct elf_reader *e, const struct elf_section *section,
		       const struct region *whole)
{
	for (size_t at = section->claimed.from, end; at < section->claimed.to; at = end) {
		bool is_file;

		end = min_size(ranges_around(&e->file_names, at, &is_file).to, section->claimed.to);

		struct region region = region_part(whole, span_cut(e->elf.bytes, at, end - at));
		region.role = is_file ? REGION_FILE_NAME : REGION_TEXT;
		region.kind = KIND_SOURCE_PATH;
		region.names_only = true;
		if (!yield_with_map(e, section, region))
			return false;
	}
	return true;
}

static bool read_contents(struct elf_reader *e, const struct elf_section *section,
			  struct region region)
{
	struct elf_target target = elf_target_of(e->elf.bytes);

	if (section->flags & SHF_EXECINSTR) {
		region.role = REGION_INSTRUCTIONS;
		region.prints = e->prints;
		region.gpu = span_of(target.text);
	} else if (section->type == SHT_STRTAB) {
		return read_names(e, section, &region);
	} else if (section->type == SHT_PROGBITS && !coverage_holds_hashes(section)) {
		region.role = REGION_DATA;
		region.variable = section->flags & SHF_WRITE;
	} else if (!region.fixed) {
		region.fixed = "it is in a table that the loader reads";
	}
	return yield_with_map(e, section, region);
}

static bool read_member(struct elf_reader *e, const struct elf_section *section,
			const char *container)
{
	struct code_part member = { .bytes = section->bytes, .container = container };

	if (e->reading->begun)
		member.section = elf_section_label(&e->elf, section);
	return span_is_zero(section->bytes) || reading_member(e->reading, member);
}

static bool is_removable(const struct elf *elf, const struct elf_section *section,
			 enum kind *kind_ret)
{
	*kind_ret = KIND_UNKNOWN_SECTION;
	return elf_is_build_info(elf, section, kind_ret) || elf_is_unknown_section(elf, section);
}

static bool read_section(struct elf_reader *e, const struct elf_section *s)
{
	struct reading *r = e->reading;
	struct region region = elf_section_region(&e->elf, s);
	bool wants_regions = reading_wants_regions(r);
	enum kind kind;

	if (is_removable(&e->elf, s, &kind))
		return !wants_regions || elf_read_removable(r, &e->elf, s, kind);
	if (s->type == SHT_NOTE)
		return elf_read_notes(r, &e->elf, s, &e->prints);
	if (s->flags & SHF_COMPRESSED || (elf_embeds_code(s) && region.fixed)) {
		error_set(r->err, ST_CORRUPT, "a compressed or overlapping section of unknown use");
		return reading_unreadable(r, &region);
	}
	if (elf_embeds_code(s))
		return read_member(e, s, "ELF section");
	if (!wants_regions)
		return true;
	if (elf_is_data_named(s, COVERAGE_FILES_SECTION))
		return coverage_read_section(r, &e->coverage, &region, COVERAGE_FILES);
	if (elf_is_data_named(s, COVERAGE_NAMES_SECTION))
		return coverage_read_section(r, &e->coverage, &region, COVERAGE_NAMES);
	return read_contents(e, s, region);
}

static bool read_sections(struct elf_reader *e, bool notes)
{
	vec_each(s, &e->elf.sections) {
		if (!s->bytes.len || (s->type == SHT_NOTE) != notes)
			continue;
		if (!activity_continue(e->reading->err) || !read_section(e, s))
			return false;
	}
	return true;
}

static bool note_file_name(void *context, const struct elf_symbol *symbol)
{
	struct elf_reader *e = context;

	return symbol->type != STT_FILE ||
	       ranges_add(&e->file_names, symbol->name.data - e->elf.bytes.data, symbol->name.len,
			  e->reading->err);
}

/* This also proves that both symbol tables parse. */
static bool find_file_names(struct elf_reader *e)
{
	bool ok = elf_each_symbol(&e->elf, SHT_SYMTAB, note_file_name, e, e->reading->err) &&
		  elf_each_symbol(&e->elf, SHT_DYNSYM, note_file_name, e, e->reading->err);

	ranges_join(&e->file_names);
	return ok;
}

static bool yield_definition(void *context, const struct elf_symbol *symbol)
{
	struct span kernel = elf_kernel_name(symbol);

	if (kernel.len)
		return reading_symbol(context, SYMBOL_KERNEL, kernel);
	if (symbol->type != STT_OBJECT || !symbol->section || symbol->is_local)
		return true;
	return reading_symbol(context, SYMBOL_VARIABLE, symbol->name);
}

/* Padding, and what a scrub has removed or trimmed. It is neither code nor names. */
static size_t long_zeros(struct span bytes)
{
	enum { SHORTEST_RUN = 64 };
	size_t total = 0;

	while (bytes.len) {
		bytes = span_from(bytes, span_until_hole(bytes, SHORTEST_RUN));

		size_t zeros = span_zeros(bytes);
		total += zeros;
		bytes = span_from(bytes, zeros);
	}
	return total;
}

static bool describe(struct elf_reader *e)
{
	struct reading *r = e->reading;
	struct image_facts *facts = &r->part.facts;
	bool wants_hash = reading_wants_regions(r);
	uint32_t definitions = SHT_SYMTAB;
	enum kind kind;

	facts->for_gpu = elf_is_for_gpu(e->elf.bytes);
	/* Until the metadata, if there is any, says it. */
	facts->target = reading_keep_target(r, span_of(elf_target_of(e->elf.bytes).text));
	if (wants_hash) {
		facts->origin = elf_origin(&e->elf);
		facts->zero_bytes = long_zeros(e->elf.bytes);
	}
	vec_each(s, &e->elf.sections) {
		if (wants_hash && s->flags & SHF_EXECINSTR && s->bytes.len)
			digest_add(&facts->code_hash, s->bytes);
		if (s->type == SHT_STRTAB)
			facts->name_bytes += s->bytes.len - long_zeros(s->bytes);
		/* Debug info counts whole for as long as it is there. */
		if (wants_hash && elf_is_build_info(&e->elf, s, &kind) && kind == KIND_DEBUG_INFO &&
		    !span_is_zero(s->bytes))
			facts->zero_bytes -= min_size(long_zeros(s->bytes), facts->zero_bytes);
		if (s->type == SHT_DYNSYM)
			definitions = SHT_DYNSYM;
		facts->coverage |= strcmp(s->name, "__llvm_prf_cnts") == 0 ||
				   strcmp(s->name, COVERAGE_FILES_SECTION) == 0;
	}
	if (wants_hash && !e->elf.sections.len)
		vec_each(segment, &e->elf.executable)
			digest_add(&facts->code_hash, span_range(e->elf.bytes, *segment));
	if ((wants_hash || r->visitor->value) && facts->for_gpu && !elf_read_values(r, &e->elf))
		return false;
	return !r->visitor->symbol ||
	       elf_each_symbol(&e->elf, definitions, yield_definition, r, r->err);
}

/* Notes come first, since they tell whether the instructions print. */
static bool read_image(struct elf_reader *e)
{
	struct reading *r = e->reading;

	return find_file_names(e) && reading_begin(r) && describe(e) && read_sections(e, true) &&
	       read_sections(e, false) && elf_read_gaps(r, &e->elf);
}

static bool read_host_program(struct elf_reader *e)
{
	struct span bytes = e->elf.bytes;
	struct ranges declared = { 0 };
	bool ok = true;

	vec_each(s, &e->elf.sections)
		if (ok && elf_embeds_code(s))
			ok = ranges_add(&declared, s->claimed.from, s->bytes.len,
					e->reading->err) &&
			     read_member(e, s, "host program");
	ranges_join(&declared);
	for (size_t at = 0, end; ok && at < bytes.len; at = end) {
		bool is_read;

		end = min_size(ranges_around(&declared, at, &is_read).to, bytes.len);
		ok = is_read || embedded_read(e->reading, span_cut(bytes, at, end - at), false);
	}
	free(declared.at);
	return ok;
}

bool elf_read(struct reading *r)
{
	struct elf_reader e = { .reading = r,
				.layout = { .elf = &e.elf, .err = r->err },
				.map = { .elf = &e.elf, .err = r->err } };
	bool is_host_program = !elf_is_for_gpu(r->part.bytes) && reading_skips_host_code(r);
	bool ok = elf_parse(r->part.bytes, r->limits, &e.elf, r->err) &&
		  (is_host_program ? read_host_program(&e) : read_image(&e));

	free(e.file_names.at);
	elf_map_free(&e.map);
	elf_layout_free(&e.layout);
	elf_free(&e.elf);
	return ok;
}
