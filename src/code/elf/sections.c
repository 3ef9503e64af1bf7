#include "code/elf/sections.h"

#define LONGEST_NAME (16 * KIB)
#define MSGPACK_STR8 0xd9
#define MSGPACK_STR16 0xda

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
	".sp3.notes",
	".strtab",
	".text",
	"__llvm_covmap",
	"__llvm_prf_names",
};

static const struct {
	const char *prefix;
	enum kind kind;
} build_info[] = {
	{ ".debug", KIND_DEBUG_INFO },     { ".zdebug", KIND_DEBUG_INFO },
	{ ".gnu_debug", KIND_DEBUG_INFO }, { ".gnu.debuglto_", KIND_DEBUG_INFO },
	{ ".gdb_index", KIND_DEBUG_INFO }, { ".stab", KIND_DEBUG_INFO },
	{ ".comment", KIND_COMPILER_ID },  { ".GCC.command.line", KIND_COMMAND_LINE },
	{ ".llvmcmd", KIND_COMMAND_LINE },
};

/* Coverage tools read the first two; linkers and drivers the others. */
static const char *const known_prefixes[] = {
	"__llvm_cov",           "__llvm_prf",      ".AMDGPU.config",
	".AMDGPU.gpr_maximums", ".note.GNU-stack", ".llvm_addrsig",
};

static const char *const known_note_owners[] = { "AMD", "AMDGPU", "GNU", "LLVMOMPOFFLOAD" };

struct section_label elf_section_label(const struct elf *elf, const struct elf_section *section)
{
	struct section_label label = { .name = section->name,
				       .number = section - elf->sections.at };

	for (size_t i = 0; !label.public_name && i < COUNT_OF(public_names); i++) {
		size_t len = strlen(public_names[i]);

		if (strncmp(section->name, public_names[i], len) == 0 &&
		    (!section->name[len] || section->name[len] == '.'))
			label.public_name = public_names[i];
	}
	return label;
}

static bool is_loaded(const struct elf *elf, const struct elf_section *section)
{
	return section->flags & SHF_ALLOC || ranges_overlap(&elf->loaded, section->claimed);
}

struct region elf_section_region(const struct elf *elf, const struct elf_section *section)
{
	struct region region = { .bytes = section->bytes,
				 .offset = section->claimed.from,
				 .role = REGION_NUMBERS,
				 .section = elf_section_label(elf, section),
				 .loaded = is_loaded(elf, section) };

	if (section->flags & SHF_EXECINSTR || ranges_overlap(&elf->executable, section->claimed))
		region.fixed = "it is among the instructions";
	else if (section->overlaps)
		region.fixed = "another section covers the same bytes";
	return region;
}

/* Notes that do not parse may be of any owner. */
static bool may_hold_known_note(const struct elf_section *section)
{
	struct elf_note note;
	struct error ignored;

	for (struct cursor rest = { .rest = section->bytes }; !span_is_zero(rest.rest);) {
		if (!elf_next_note(section, &rest, &note, &ignored))
			return true;
		for (size_t i = 0; i < COUNT_OF(known_note_owners); i++)
			if (span_is(note.owner, known_note_owners[i]))
				return true;
	}
	return false;
}

static bool is_relocations(const struct elf_section *section)
{
	return section->type == SHT_RELA || section->type == SHT_REL;
}

bool elf_name_is_build_info(const char *name, enum kind *kind_ret)
{
	for (size_t i = 0; i < COUNT_OF(build_info); i++) {
		if (span_starts(span_of(name), build_info[i].prefix)) {
			*kind_ret = build_info[i].kind;
			return true;
		}
	}
	return false;
}

bool elf_is_build_info(const struct elf *elf, const struct elf_section *section,
		       enum kind *kind_ret)
{
	if (is_relocations(section) && section->info < elf->sections.len) {
		section = &elf->sections.at[section->info];
		if (section->flags & SHF_ALLOC)
			return false;
	}
	/* A table of symbols or strings stays whatever its name, since the loader may need it. */
	return !elf_is_table(section) && elf_name_is_build_info(section->name, kind_ret);
}

bool elf_is_unknown_section(const struct elf *elf, const struct elf_section *section)
{
	if (is_loaded(elf, section))
		return false;
	if (is_relocations(section) && section->info < elf->sections.len)
		section = &elf->sections.at[section->info];
	if (is_loaded(elf, section) || section->flags & SHF_EXECINSTR || elf_embeds_code(section))
		return false;
	for (size_t i = 0; i < COUNT_OF(known_prefixes); i++)
		if (strncmp(section->name, known_prefixes[i], strlen(known_prefixes[i])) == 0)
			return false;
	if (section->type == SHT_NOTE)
		return !may_hold_known_note(section);
	return section->type == SHT_PROGBITS || section->type >= SHT_LOUSER;
}

static bool is_printable(unsigned c)
{
	return c >= ' ' && c <= '~';
}

struct span elf_name_around(struct span names, size_t at)
{
	size_t from = at, to = at;

	while (from && at - from < LONGEST_NAME && is_printable(names.data[from - 1]))
		from--;
	while (to < names.len && to - at < LONGEST_NAME && is_printable(names.data[to]))
		to++;

	/* The last byte of a length can be printable too. */
	bool starts_with_length = (from >= 1 && names.data[from - 1] == MSGPACK_STR8) ||
				  (from >= 2 && names.data[from - 2] == MSGPACK_STR16);
	if (starts_with_length && from < to)
		from++;
	return span_cut(names, from, to - from);
}
