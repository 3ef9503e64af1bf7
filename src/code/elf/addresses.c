#include "code/elf/addresses.h"

#include "base/activity.h"
#include "code/amdgpu/moves.h"
#include "code/elf/symbols.h"

/* From s_getpc_b64 to the literal that is added to it, at most. */
#define LONGEST_ADDRESS_USE ((size_t)12 * INSTRUCTION_WORD)
/* A loop's first character is moved within this many bytes of its address. */
#define PEELED_REACH 512
#define MOST_PEELED 4

struct symbol_place {
	const struct elf_section *section; /* NULL if it has no bytes in the file */
	size_t at;
};

struct address_finder {
	const struct elf *elf;
	struct error *err;
	struct elf_addresses *found;
	VEC(struct symbol_place) symbols;     /* of the table that relocations use, from number 1 */
	VEC(const struct elf_section *) data; /* by address */
	bool reads_labels;
};

static bool is_data(const struct elf_section *section)
{
	return section->flags & SHF_ALLOC && !(section->flags & SHF_EXECINSTR) &&
	       section->bytes.len;
}

size_t elf_count_peeled(struct span file, const struct elf_section *section, size_t at, size_t user)
{
	struct range near = { .from = user - min_size(user, PEELED_REACH) / INSTRUCTION_WORD *
						     INSTRUCTION_WORD,
			      .to = user + PEELED_REACH };
	size_t count = 0, most = min_size(at - section->claimed.from, MOST_PEELED);

	while (count < most && file.data[at - count - 1] >= ' ' &&
	       moves_character(file, near, file.data[at - count - 1]))
		count++;
	return count;
}

static bool add_offset(struct address_finder *f, const struct elf_section *section, size_t at,
		       size_t user)
{
	if (!section || !is_data(section) || at - section->claimed.from >= section->bytes.len)
		return true;

	size_t peeled = user ? elf_count_peeled(f->elf->bytes, section, at, user) : 0;
	return activity_continue(f->err) &&
	       vec_push(f->found, f->err,
			(struct elf_address){ .at = at,
					      .user = user,
					      .is_label = f->reads_labels,
					      .peeled = peeled });
}

static int by_last_address(const void *a, const void *b)
{
	const struct elf_section *s = *(const struct elf_section *const *)a;
	const struct elf_section *t = *(const struct elf_section *const *)b;

	return order_of(s->address + s->bytes.len - 1, t->address + t->bytes.len - 1);
}

static bool add_address(struct address_finder *f, uint64_t address, size_t user)
{
	struct elf_section wanted = { .address = address, .bytes.len = 1 };
	const struct elf_section *key = &wanted;
	size_t i = vec_first_from(&f->data, &key, by_last_address);

	if (i == f->data.len)
		return true;

	const struct elf_section *s = f->data.at[i];
	return add_offset(f, s, s->claimed.from + (address - s->address), user);
}

static bool add_label(void *context, const struct elf_symbol *symbol)
{
	struct address_finder *f = context;

	return symbol->type == STT_SECTION ||
	       add_offset(f, symbol->section, symbol->extent.from, 0);
}

static bool add_to_symbols(void *context, const struct elf_symbol *symbol)
{
	struct address_finder *f = context;
	struct symbol_place place = { .section = symbol->extent.from ? symbol->section : NULL,
				      .at = symbol->extent.from };

	return vec_push(&f->symbols, f->err, place);
}

static bool add_near_symbol(struct address_finder *f, size_t number, uint64_t addend, size_t user)
{
	if (number - 1 >= f->symbols.len)
		return true;

	struct symbol_place place = f->symbols.at[number - 1];
	return add_offset(f, place.section, place.at + addend, user);
}

/* The addend also makes up for the distance from the program counter to the literal. */
static bool add_relocated_use(struct address_finder *f, const struct elf_section *code,
			      size_t literal_at, size_t symbol, uint64_t addend)
{
	struct address_use use;

	if (!span_holds(code->bytes, literal_at, INSTRUCTION_WORD))
		return true;

	struct span before = span_cut(code->bytes, 0, literal_at + INSTRUCTION_WORD);
	for (size_t at = literal_at - min_size(literal_at, LONGEST_ADDRESS_USE);
	     next_address_use(before, &at, &use);)
		if (use.literal_at == literal_at)
			return add_near_symbol(f, symbol, addend - (literal_at - use.pc),
					       code->claimed.from + literal_at);
	return true;
}

static bool add_relocation(struct address_finder *f, const struct elf_section *target,
			   const uint8_t *entry)
{
	uint32_t type = le32(entry + 8), symbol = le32(entry + 12);
	uint64_t addend = le64(entry + 16);

	if (target && target->flags & SHF_EXECINSTR)
		return add_relocated_use(f, target, le64(entry), symbol, addend);
	if (type == R_AMDGPU_RELATIVE64)
		return add_address(f, addend, 0);
	return type != R_AMDGPU_ABS64 || add_near_symbol(f, symbol, addend, 0);
}

static bool add_relocations(struct address_finder *f, const struct elf_section *table)
{
	const struct elf *elf = f->elf;
	const struct elf_section *target = NULL;

	if (elf->relocatable && table->info < elf->sections.len)
		target = &elf->sections.at[table->info];
	if (!((target ? target : table)->flags & SHF_ALLOC))
		return true;
	for (size_t at = 0; span_holds(table->bytes, at, RELA_SIZE); at += RELA_SIZE)
		if (!add_relocation(f, target, table->bytes.data + at))
			return false;
	return true;
}

static bool add_linked_uses(struct address_finder *f, const struct elf_section *code)
{
	struct address_use use;

	for (size_t at = 0; next_address_use(code->bytes, &at, &use);)
		if (!add_address(f, code->address + use.pc + use.distance,
				 code->claimed.from + use.literal_at))
			return false;
	return true;
}

static bool add_from_program(struct address_finder *f)
{
	const struct elf *elf = f->elf;

	f->reads_labels = false;
	vec_each(s, &elf->sections)
		if (!elf->relocatable && is_data(s) && !vec_push(&f->data, f->err, s))
			return false;
	vec_sort(&f->data, by_last_address);
	if (!elf_each_symbol(elf, elf->relocatable ? SHT_SYMTAB : SHT_DYNSYM, add_to_symbols, f,
			     f->err))
		return false;
	vec_each(s, &elf->sections) {
		if (!activity_continue(f->err) || (s->type == SHT_RELA && !add_relocations(f, s)))
			return false;
		if (!elf->relocatable && s->flags & SHF_EXECINSTR && !add_linked_uses(f, s))
			return false;
	}
	return true;
}

static int by_place(const void *a, const void *b)
{
	const struct elf_address *x = a, *y = b;

	if (x->at != y->at)
		return order_of(x->at, y->at);
	return x->peeled != y->peeled ? order_of(x->peeled, y->peeled) : order_of(x->user, y->user);
}

bool elf_find_addresses(const struct elf *elf, struct elf_addresses *addresses_ret,
			struct error *err)
{
	struct address_finder f = {
		.elf = elf, .err = err, .found = addresses_ret, .reads_labels = true
	};
	bool ok = elf_each_symbol(elf, SHT_SYMTAB, add_label, &f, err) &&
		  elf_each_symbol(elf, SHT_DYNSYM, add_label, &f, err) &&
		  (!elf_is_for_gpu(elf->bytes) || add_from_program(&f));

	vec_sort(addresses_ret, by_place);
	free(f.symbols.at);
	free(f.data.at);
	return ok;
}

size_t elf_address_after(const struct elf_addresses *addresses, size_t at)
{
	struct elf_address key = { .at = at + 1 };

	return vec_first_from(addresses, &key, by_place);
}
