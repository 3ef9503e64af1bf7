#include "compare/code/elf_roles.h"

#include "code/elf/symbols.h"

#define LLVM_SECTION_TYPES 0x6fff4c00
#define RELOCATED_BYTES 8

static const struct elf_section *relocated_by(const struct elf *elf, const struct elf_section *s)
{
	bool relocates = s->type == SHT_RELA || s->type == SHT_REL;

	return relocates && s->info < elf->sections.len ? &elf->sections.at[s->info] : s;
}

bool section_is_loaded(const struct elf *elf, const struct elf_section *s)
{
	return s->flags & SHF_ALLOC || ranges_overlap(&elf->loaded, s->claimed);
}

static bool has_known_note(const struct elf_section *s)
{
	struct cursor notes = { .rest = s->bytes };
	struct elf_note note;
	struct error damage;

	while (!span_is_zero(notes.rest) && elf_next_note(s, &notes, &note, &damage))
		if (span_is(note.owner, "AMD") || span_is(note.owner, "AMDGPU") ||
		    span_is(note.owner, "GNU") || span_is(note.owner, "LLVMOMPOFFLOAD"))
			return true;
	return false;
}

bool section_has_a_reader(const struct elf *elf, const struct elf_section *s)
{
	if (!section_is_loaded(elf, s))
		s = relocated_by(elf, s);
	switch (s->type) {
	case SHT_NULL:
	case SHT_SYMTAB:
	case SHT_DYNSYM:
	case SHT_SYMTAB_SHNDX:
	case SHT_GROUP:
		return true;
	case SHT_NOTE:
		return section_is_loaded(elf, s) || has_known_note(s);
	case SHT_STRTAB:
		vec_each(table, &elf->sections)
			if (table->link == (size_t)(s - elf->sections.at))
				return true;
		return (const uint8_t *)s->name >= s->bytes.data &&
		       (const uint8_t *)s->name < s->bytes.data + s->bytes.len;
	default:
		return section_is_loaded(elf, s) || elf_embeds_code(s) ||
		       span_starts(span_of(s->name), "__llvm_cov") ||
		       span_starts(span_of(s->name), "__llvm_prf") ||
		       s->type >> 8 == LLVM_SECTION_TYPES >> 8;
	}
}

enum kind section_name_kind(const char *name)
{
	static const char *const of_debuggers[] = { ".debug",         ".zdebug",    ".gnu_debug",
						    ".gnu.debuglto_", ".gdb_index", ".stab" };
	struct span text = span_of(name);

	for (size_t i = 0; i < COUNT_OF(of_debuggers); i++)
		if (span_starts(text, of_debuggers[i]))
			return KIND_DEBUG_INFO;
	if (span_starts(text, ".GCC.command.line") || span_starts(text, ".llvmcmd"))
		return KIND_COMMAND_LINE;
	return span_starts(text, ".comment") ? KIND_COMPILER_ID : KIND_UNKNOWN_SECTION;
}

enum kind section_kind(const struct elf *elf, const struct elf_section *s)
{
	const struct elf_section *subject = relocated_by(elf, s);

	if (elf_is_table(subject) || (subject != s && subject->flags & SHF_ALLOC))
		return KIND_UNKNOWN_SECTION;
	return section_name_kind(subject->name);
}

struct fixed_search {
	const struct elf *elf;
	struct ranges *bytes;
	struct ranges addresses; /* that the loader's relocations write to */
	struct error *err;
};

static bool add_range(const struct fixed_search *f, struct range r)
{
	return ranges_add(f->bytes, r.from, r.to - r.from, f->err);
}

static bool add_name(const struct fixed_search *f, struct span name)
{
	return ranges_add(f->bytes, (size_t)(name.data - f->elf->bytes.data), name.len, f->err);
}

static bool add_symbol(void *context, const struct elf_symbol *symbol)
{
	return (symbol->type == STT_FILE || add_name(context, symbol->name)) &&
	       (!elf_kernel_name(symbol).len || add_range(context, symbol->extent));
}

/* The loader's relocations give an address, and a linker's a place in one section. */
static bool add_relocations(struct fixed_search *f, const struct elf_section *table)
{
	size_t size = table->type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
	bool is_for_loader = table->flags & SHF_ALLOC && !f->elf->relocatable;
	bool ok = true;

	for (size_t at = 0; ok && span_holds(table->bytes, at, size); at += size) {
		uint64_t place = le64(table->bytes.data + at);

		ok = is_for_loader ? ranges_add(&f->addresses, place, RELOCATED_BYTES, f->err)
				   : add_range(f, elf_extent(f->elf, table->info, place,
							     RELOCATED_BYTES));
	}
	return ok;
}

static bool add_addresses_in(const struct fixed_search *f, size_t index)
{
	const struct elf_section *s = &f->elf->sections.at[index];

	for (size_t i = ranges_after(&f->addresses, s->address); i < f->addresses.len; i++) {
		uint64_t from = max_size(f->addresses.at[i].from, s->address);
		struct range r = elf_extent(f->elf, index, from, f->addresses.at[i].to - from);

		if (r.from == r.to)
			break;
		if (!add_range(f, r))
			return false;
	}
	return true;
}

bool find_fixed_bytes(const struct elf *elf, struct ranges *bytes_ret, struct error *err)
{
	struct fixed_search f = { .elf = elf, .bytes = bytes_ret, .err = err };
	bool ok = elf_each_symbol(elf, SHT_SYMTAB, add_symbol, &f, err) &&
		  elf_each_symbol(elf, SHT_DYNSYM, add_symbol, &f, err);

	vec_each(s, &elf->sections) {
		/* The start of a long name is enough: a mask that reaches further covers it too. */
		size_t len = strnlen(s->name, 256);

		ok = ok && ranges_add(bytes_ret, (uintptr_t)s->name - (uintptr_t)elf->bytes.data,
				      len, err);
		if (ok && (s->type == SHT_RELA || s->type == SHT_REL))
			ok = add_relocations(&f, s);
	}
	ranges_join(&f.addresses);
	for (size_t i = 0; ok && i < elf->sections.len; i++)
		if (elf->sections.at[i].flags & SHF_ALLOC && !elf->sections.at[i].overlaps)
			ok = add_addresses_in(&f, i);
	ranges_join(bytes_ret);
	free(f.addresses.at);
	return ok;
}
