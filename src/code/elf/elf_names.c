#include "code/code_names.h"

#include "code/elf/elf.h"
#include "code/elf/note_names.h"

struct string_table {
	const struct elf *elf;
	size_t number;
	struct span bytes;
	bool *named; /* for each offset, whether a name starts there */
	const char *place;
	size_t budget; /* of name bytes; names that overlap could else take quadratic time */
	struct code_names *names;
	struct error *err;
};

static bool name_at(struct string_table *t, size_t offset, struct code_name *name_ret)
{
	struct span rest = span_from(t->bytes, min_size(offset, t->bytes.len));

	*name_ret = (struct code_name){ .text = span_string(rest),
					.place = t->place,
					.table = t->bytes };
	if (name_ret->text.len == rest.len || name_ret->text.len > t->budget)
		return fail(t->err, ST_CORRUPT, "a name ends outside its string table");
	t->budget -= name_ret->text.len;
	t->named[offset] = true;
	return true;
}

static enum name_use use_of(const uint8_t *symbol, struct span name)
{
	if (ELF64_ST_TYPE(symbol[4]) == STT_FILE)
		return NAME_WORDS;
	if (ELF64_ST_TYPE(symbol[4]) == STT_SECTION)
		return NAME_SECTION;
	if (ELF64_ST_BIND(symbol[4]) == STB_LOCAL)
		return NAME_LOCAL;
	if (le16(symbol + 6) != SHN_UNDEF)
		return NAME_EXPORTED;
	/* Clang lists a function's __shared__ variables as undefined after placing them. What is
	 * local to a function is never linked to from outside. */
	return span_starts(name, "_ZZ") ? NAME_LOCAL : NAME_IMPORTED;
}

static bool add_symbols(struct string_table *t, struct span symbols)
{
	for (size_t i = 1; i < symbols.len / ELF_SYMBOL_SIZE; i++) {
		const uint8_t *symbol = symbols.data + i * ELF_SYMBOL_SIZE;
		struct code_name name;

		if (!name_at(t, le32(symbol), &name))
			return false;
		name.use = use_of(symbol, name.text);
		if (!code_names_add(t->names, name, t->err))
			return false;
	}
	return true;
}

static bool add_users(struct string_table *t)
{
	vec_each(section, &t->elf->sections) {
		bool holds_symbols = section->type == SHT_SYMTAB || section->type == SHT_DYNSYM;
		size_t offset = (uintptr_t)section->name - (uintptr_t)t->bytes.data;
		struct code_name name;

		if (holds_symbols && section->link == t->number && !add_symbols(t, section->bytes))
			return false;
		if (offset >= t->bytes.len)
			continue;
		if (!name_at(t, offset, &name))
			return false;
		name.use = NAME_SECTION;
		if (!code_names_add(t->names, name, t->err))
			return false;
	}
	return true;
}

/* Such as the library's own name, and those of symbols that a tool has dropped. */
static bool add_other_strings(struct string_table *t)
{
	for (size_t at = 0; at < t->bytes.len;) {
		struct code_name other = { .text = span_string(span_from(t->bytes, at)),
					   .use = NAME_WORDS,
					   .place = t->place };

		if (!t->named[at] && !code_names_add(t->names, other, t->err))
			return false;
		at += other.text.len + 1;
	}
	return true;
}

static bool add_string_table(const struct elf *elf, const struct elf_section *section,
			     struct code_names *names, struct error *err)
{
	struct string_table t = {
		.elf = elf,
		.number = section - elf->sections.at,
		.bytes = section->bytes,
		.place = section->flags & SHF_ALLOC ? ".dynstr" : ".strtab",
		.budget = 16 * elf->bytes.len + MIB,
		.names = names,
		.err = err,
	};

	if (section->overlaps)
		return fail(err, ST_CORRUPT, "a string table shares bytes with another section");
	t.named = alloc_array(t.bytes.len, sizeof *t.named, err);

	bool ok = t.named && add_users(&t) && add_other_strings(&t);
	free(t.named);
	return ok;
}

static bool add_section(const struct elf *elf, const struct elf_section *section,
			struct code_names *names, struct error *err)
{
	if (section->type == SHT_STRTAB)
		return add_string_table(elf, section, names, err);
	if (section->type == SHT_NOTE)
		return elf_note_names(section, names, err);
	if (elf_is_data_named(section, "__llvm_prf_names"))
		names->has_coverage = true;
	return true;
}

bool elf_names(struct span bytes, const struct limits *limits, struct code_names *names,
	       struct error *err)
{
	struct elf elf = { 0 };
	bool ok = elf_parse(bytes, limits, &elf, err);

	names->image_parses = ok;
	if (ok && !elf.sections.len)
		ok = fail(err, ST_CORRUPT, "the ELF file has no section table");
	vec_each(section, &elf.sections)
		ok = ok && add_section(&elf, section, names, err);
	elf_free(&elf);
	return ok;
}
