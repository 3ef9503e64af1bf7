#include "code/elf/inspect.h"

#include "code/code.h"
#include "code/coverage.h"
#include "code/elf/debug.h"
#include "code/elf/notes.h"
#include "code/elf/symbols.h"

#define IN_CODE "it is among the instructions"
#define IN_TABLE "it is in a table that the loader reads"

struct reader {
	struct inspection *ins;
	struct elf elf;
	struct elf_map map;
	const struct elf_section *section; /* the one that the guard speaks of */
	struct guard guard;
	struct rehashes rehashes;
};

/* A section's name can hold a kernel's, so only these are shown without --show-values. A name
 * that goes on after a further dot is shown as its start. */
static const char *const public_names[] = {
	".comment",
	".data",
	".debug_abbrev",
	".debug_addr",
	".debug_aranges",
	".debug_frame",
	".debug_info",
	".debug_line",
	".debug_line_str",
	".debug_loc",
	".debug_loclists",
	".debug_macinfo",
	".debug_macro",
	".debug_names",
	".debug_pubnames",
	".debug_pubtypes",
	".debug_ranges",
	".debug_rnglists",
	".debug_str",
	".debug_str_offsets",
	".dynstr",
	".GCC.command.line",
	".gnu_debuglink",
	".hip_fatbin",
	".llvm.lto",
	".llvm.offloading",
	".llvmbc",
	".llvmcmd",
	".note.gnu.build-id",
	".note",
	".rela",
	".rodata",
	".shstrtab",
	".strtab",
	".text",
	"__llvm_covmap",
	"__llvm_prf_names",
};

static bool enter_section(struct reader *r, const struct elf_section *section)
{
	struct inspection *ins = r->ins;

	r->section = section;
	for (size_t i = 0; i < COUNT_OF(public_names); i++) {
		size_t len = strlen(public_names[i]);

		if (strncmp(section->name, public_names[i], len) == 0 &&
		    (!section->name[len] ||
		     (section->name[len] == '.' && !ins->rules->want_values)))
			return (ins->section = public_names[i]) != NULL;
	}
	ins->section =
		arena_printf(&ins->found->text, ins->err, "%.200s%ssection %td",
			     ins->rules->want_values ? section->name : "",
			     ins->rules->want_values ? ", " : "", section - r->elf.sections.at);
	return ins->section != NULL;
}

static bool object_at(void *context, size_t at, struct range *object)
{
	struct reader *r = context;
	struct range in_file = r->section->claimed;
	size_t base = in_file.from;

	if (!elf_map_object(&r->map, base + at, &in_file))
		return false;
	*object = (struct range){ in_file.from - base, in_file.to - base };
	return true;
}

static bool protects(void *context, struct range bytes, const char **why_ret)
{
	struct reader *r = context;
	size_t base = r->section->claimed.from;

	return elf_map_protects(&r->map, r->section,
				(struct range){ base + bytes.from, base + bytes.to }, why_ret);
}

static struct region region_of(const struct reader *r, const struct elf_section *s)
{
	struct region region = { s->bytes, s->claimed.from };

	region.loaded = s->flags & SHF_ALLOC || ranges_overlap(&r->elf.loaded, s->claimed);
	if (s->flags & SHF_EXECINSTR || ranges_overlap(&r->elf.executable, s->claimed))
		region.fixed = IN_CODE;
	else if (s->overlaps)
		region.fixed = "another section covers the same bytes";
	return region;
}

static bool inspect_section(struct reader *r, const struct elf_section *s)
{
	struct inspection *ins = r->ins;
	struct region region = region_of(r, s);
	enum kind kind;

	if (elf_is_build_info(&r->elf, s, &kind))
		return elf_debug_strip(ins, &r->elf, s, &region, kind);
	if (s->type == SHT_NOTE)
		return elf_notes_inspect(ins, s, &region);
	if (s->flags & SHF_COMPRESSED || (elf_embeds_code(s) && region.fixed)) {
		error_set(ins->err, ST_CORRUPT,
			  "a compressed or overlapping section of unknown use");
		return inspection_unreadable(ins, region.offset, region.bytes.len);
	}
	if (elf_embeds_code(s))
		return span_is_zero(s->bytes) ||
		       code_inspect_member(ins, s->bytes, "ELF section", ins->section);
	if (elf_is_data_named(s, COVERAGE_FILES_SECTION))
		return coverage_inspect_section(ins, &region, COVERAGE_FILES, &r->rehashes);
	if (elf_is_data_named(s, COVERAGE_NAMES_SECTION))
		return coverage_inspect_section(ins, &region, COVERAGE_NAMES, &r->rehashes);

	if (!region.fixed &&
	    (coverage_holds_hashes(s) || (s->type != SHT_PROGBITS && s->type != SHT_STRTAB)))
		region.fixed = IN_TABLE;
	region.no_compiler_strings = s->flags & SHF_EXECINSTR || s->type == SHT_STRTAB;
	region.guard = region.fixed ? NULL : &r->guard;
	return region_inspect(ins, &region);
}

static bool note_kernel(void *context, const struct elf_symbol *symbol)
{
	struct span name = elf_kernel_name(symbol);

	return !name.len || inspection_add_kernel(((struct reader *)context)->ins, name);
}

static bool accept_symbol(void *context, const struct elf_symbol *symbol)
{
	(void)context;
	(void)symbol;
	return true;
}

static bool inspect_file_symbol(void *context, const struct elf_symbol *symbol)
{
	struct reader *r = context;

	if (symbol->type != STT_FILE)
		return true;

	size_t at = symbol->name.data - r->elf.bytes.data;
	struct elf_section name = { .claimed = { at, at + symbol->name.len } };
	struct guard guard = { NULL, protects, r };
	struct region region = { symbol->name, at, .fixed = region_of(r, symbol->strings).fixed,
				 .guard = &guard };
	r->section = &name;
	r->ins->section = ".strtab";

	bool ok = region_folders(r->ins, &region, KIND_SOURCE_PATH, REMEDY_SAFE);
	r->section = NULL;
	return ok;
}

static int by_start(const void *a, const void *b)
{
	return order_of(((const struct elf_section *)a)->claimed.from,
			((const struct elf_section *)b)->claimed.from);
}

/* `ghosts` are the build sections that are SHT_NOBITS already, by offset. What lies behind one is
 * of its kind; *next moves through them as the gaps do. */
static bool inspect_gap(struct reader *r, struct range gap, const struct elf_section *ghosts,
			size_t count, size_t *next)
{
	while (gap.from < gap.to) {
		enum kind kind = KIND_LEFTOVER;
		size_t end = gap.to;

		while (*next < count && ghosts[*next].claimed.to <= gap.from)
			++*next;
		if (*next < count && ghosts[*next].claimed.from <= gap.from) {
			elf_name_is_build_info(ghosts[*next].name, &kind);
			end = min_size(end, ghosts[*next].claimed.to);
		} else if (*next < count) {
			end = min_size(end, ghosts[*next].claimed.from);
		}
		if (!region_unowned(r->ins, span_cut(r->elf.bytes, gap.from, end - gap.from),
				    gap.from, kind))
			return false;
		gap.from = end;
	}
	return true;
}

static bool inspect_outside_sections(struct reader *r)
{
	const struct elf *elf = &r->elf;
	VEC(struct elf_section) ghosts = { 0 };
	size_t next_ghost = 0;
	enum kind kind;
	bool ok = true;

	r->ins->section = NULL;
	vec_each(s, &elf->sections)
		if (s->type == SHT_NOBITS && elf_name_is_build_info(s->name, &kind))
			ok = ok && vec_push(&ghosts, r->ins->err, *s);
	vec_sort(&ghosts, by_start);
	for (size_t at = 0, end; ok && at < elf->bytes.len; at = end) {
		bool owned, loaded;

		end = min_size(ranges_around(&elf->owned, at, &owned).to, elf->bytes.len);
		if (owned)
			continue;
		end = min_size(end, ranges_around(&elf->loaded, at, &loaded).to);

		struct region region = { span_cut(elf->bytes, at, end - at), at, .loaded = true,
					 .fixed = "it is loaded, but in no section" };
		ok = loaded ? region_inspect(r->ins, &region)
			    : inspect_gap(r, (struct range){ at, end }, ghosts.at, ghosts.len,
					  &next_ghost);
	}
	free(ghosts.at);
	return ok;
}

static bool describe(struct reader *r)
{
	struct image *image = inspection_image(r->ins);
	uint32_t kernel_table = SHT_SYMTAB;

	image->for_gpu = elf_is_for_gpu(r->elf.bytes);
	vec_each(s, &r->elf.sections) {
		if (s->flags & SHF_EXECINSTR && s->bytes.len)
			digest_add(&image->code_hash, s->bytes);
		if (s->type == SHT_STRTAB)
			image->name_bytes += s->bytes.len;
		if (s->type == SHT_DYNSYM)
			kernel_table = SHT_DYNSYM;
		image->coverage |= strcmp(s->name, "__llvm_prf_cnts") == 0 ||
				   strcmp(s->name, COVERAGE_FILES_SECTION) == 0;
	}
	if (!r->elf.sections.len)
		vec_each(segment, &r->elf.executable)
			digest_add(&image->code_hash, span_range(r->elf.bytes, *segment));
	return elf_each_symbol(&r->elf, kernel_table, note_kernel, r, r->ins->err);
}

static bool inspect_contents(struct reader *r)
{
	if (!elf_each_symbol(&r->elf, SHT_SYMTAB, inspect_file_symbol, r, r->ins->err))
		return false;
	vec_each(s, &r->elf.sections)
		if (s->bytes.len && !(enter_section(r, s) && inspect_section(r, s)))
			return false;
	rehashes_sort(&r->rehashes);
	vec_each(s, &r->elf.sections)
		if (coverage_holds_hashes(s) && !region_of(r, s).fixed)
			rehashes_apply(&r->rehashes, s->bytes);
	return inspect_outside_sections(r);
}

bool elf_inspect(struct inspection *ins, struct span bytes)
{
	struct reader r = { ins, .map = { &r.elf, ins->err },
			    .guard = { object_at, protects, &r } };
	bool ok = elf_parse(bytes, &ins->rules->limits, &r.elf, ins->err) &&
		  elf_each_symbol(&r.elf, SHT_SYMTAB, accept_symbol, NULL, ins->err) &&
		  elf_each_symbol(&r.elf, SHT_DYNSYM, accept_symbol, NULL, ins->err) &&
		  inspection_begin_image(ins, "elf", bytes.len) && describe(&r) &&
		  inspect_contents(&r);

	free(r.rehashes.at);
	elf_map_free(&r.map);
	elf_free(&r.elf);
	return ok;
}

bool elf_inspect_embedded(struct inspection *ins, struct span bytes)
{
	struct elf elf = { 0 };
	bool ok = elf_parse(bytes, &ins->rules->limits, &elf, ins->err), any = false;

	vec_each(s, &elf.sections) {
		if (!ok || !elf_embeds_code(s) || span_is_zero(s->bytes))
			continue;
		any = true;
		ok = code_inspect_member(ins, s->bytes, "host program", NULL);
	}
	elf_free(&elf);
	return ok &&
	       (any || fail(ins->err, ST_NOT_CAPTURE,
			    "a host program with no GPU code: it has no .hip_fatbin section"));
}
