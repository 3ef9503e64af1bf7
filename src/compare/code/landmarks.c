/* Where things start in an ELF file's data, going by symbols, relocations and the addresses that
 * instructions compute. */
#include "code/amdgpu/traps.h"
#include "code/elf/symbols.h"
#include "compare/code/formats.h"

/* How many words may stand between s_getpc_b64 and the addition of its literal. */
#define ADDITION_WITHIN 8
/* The last two operand codes stand for a literal of 64 or 32 bits. */
#define FIRST_LITERAL_CODE 0xfe
#define REGISTER_BITS 0x7f0000u

struct function {
	struct range extent;
	struct span name;
};

struct landmark_search {
	const struct elf *elf;
	VEC(const struct elf_section *) data; /* the loaded data sections, by address */
	VEC(struct function) functions;
	bool wants_users;
	/* Of the reference at hand: */
	size_t user;      /* as in struct address_taken */
	bool is_of_debug; /* only a debugger follows it */
	struct landmarks *found;
	struct error *err;
};

static bool add_offset(struct landmark_search *f, const struct elf_section *section,
		       uint64_t offset)
{
	struct address_taken taken = { .at = section->claimed.from + offset, .user = f->user };

	return offset >= section->bytes.len ||
	       (ranges_add(&f->found->starts, taken.at, 1, f->err) &&
		(!f->wants_users || f->is_of_debug || vec_push(&f->found->taken, f->err, taken)));
}

static int by_last_address(const void *a, const void *b)
{
	const struct elf_section *const *x = a, *const *y = b;

	return order_of((*x)->address + (*x)->bytes.len, (*y)->address + (*y)->bytes.len);
}

static bool add_address(struct landmark_search *f, uint64_t address)
{
	const struct elf_section key = { .address = address + 1 }, *key_at = &key;
	size_t i = vec_first_from(&f->data, &key_at, by_last_address);

	return i == f->data.len || add_offset(f, f->data.at[i], address - f->data.at[i]->address);
}

static bool add_symbol(void *context, const struct elf_symbol *symbol)
{
	struct landmark_search *f = context;
	struct range r = symbol->extent;

	if (symbol->type == STT_FUNC && r.to > r.from &&
	    !vec_push(&f->functions, f->err,
		      (struct function){ .extent = r, .name = symbol->name }))
		return false;
	return !r.from || (ranges_add(&f->found->starts, r.from, 1, f->err) &&
			   ranges_add(&f->found->objects, r.from, r.to - r.from, f->err));
}

/* s_getpc_b64 of gfx9, of gfx10, and of gfx11 and later. */
static bool gets_pc(uint32_t word)
{
	word &= ~REGISTER_BITS;
	return word == 0xbe801c00 || word == 0xbe801f00 || word == 0xbe804700;
}

/* s_add_u32 or s_add_nc_u64 of a literal and the register that `get_pc` wrote. */
static bool adds_literal(uint32_t word, uint32_t get_pc)
{
	uint32_t operation = word & 0xff800000, reg = (get_pc & REGISTER_BITS) >> 16;
	uint32_t first = word & 0xff, second = word >> 8 & 0xff;

	if (operation != 0x80000000 && operation != 0xa9800000)
		return false;
	return (first == reg && second >= FIRST_LITERAL_CODE) ||
	       (second == reg && first >= FIRST_LITERAL_CODE);
}

/* The distance from the address that s_getpc_b64 gives to the literal that is added to it, or 0. A
 * relocation's addend includes that distance. */
static uint64_t distance_from_pc(struct span code, uint64_t literal_at)
{
	for (uint64_t distance = 4; distance <= 4 * (ADDITION_WITHIN + 1); distance += 4)
		if (span_holds(code, literal_at - distance - 4, 4) &&
		    gets_pc(le32(code.data + literal_at - distance - 4)))
			return distance;
	return 0;
}

static bool add_relocation(struct landmark_search *f, struct span symbols, struct span relocated,
			   const uint8_t *entry)
{
	uint32_t type = le32(entry + 8);
	uint64_t symbol_at = (uint64_t)le32(entry + 12) * ELF_SYMBOL_SIZE,
		 target = le64(entry + 16);

	if (type == R_AMDGPU_RELATIVE64)
		return add_address(f, target);
	if (type != R_AMDGPU_ABS64 && type != R_AMDGPU_REL32_LO && type != R_AMDGPU_REL64)
		return true;
	if (!span_holds(symbols, symbol_at, ELF_SYMBOL_SIZE))
		return true;

	size_t section = le16(symbols.data + symbol_at + 6);
	target += le64(symbols.data + symbol_at + 8);
	if (type != R_AMDGPU_ABS64)
		target -= distance_from_pc(relocated, le64(entry));
	if (!f->elf->relocatable)
		return add_address(f, target);
	return section >= f->elf->sections.len ||
	       add_offset(f, &f->elf->sections.at[section], target);
}

static struct span section_bytes(const struct elf *elf, size_t index)
{
	return index < elf->sections.len ? elf->sections.at[index].bytes : (struct span){ 0 };
}

static bool add_relocations(struct landmark_search *f, const struct elf_section *table)
{
	struct span symbols = section_bytes(f->elf, table->link);
	struct span relocated = section_bytes(f->elf, table->info);
	bool has_target = f->elf->relocatable && relocated.len;
	const struct elf_section *target = has_target ? &f->elf->sections.at[table->info] : table;

	f->is_of_debug = !(target->flags & SHF_ALLOC);
	for (size_t at = 0; span_holds(table->bytes, at, RELA_SIZE); at += RELA_SIZE) {
		const uint8_t *entry = table->bytes.data + at;

		f->user = target->flags & SHF_EXECINSTR ? target->claimed.from + le64(entry) : 0;
		if (!add_relocation(f, symbols, relocated, entry))
			return false;
	}
	return true;
}

static bool add_computed(struct landmark_search *f, const struct elf_section *text)
{
	const uint8_t *code = text->bytes.data;

	f->is_of_debug = false;
	for (size_t at = 0; span_holds(text->bytes, at, 4); at += 4) {
		size_t end = min_size(text->bytes.len, at + 4 * (ADDITION_WITHIN + 3));

		for (size_t add = at + 4; gets_pc(le32(code + at)) && add + 8 <= end; add += 4) {
			if (!adds_literal(le32(code + add), le32(code + at)))
				continue;
			f->user = text->claimed.from + add;
			if (!add_address(f, text->address + at + 4 + (int32_t)le32(code + add + 4)))
				return false;
			break;
		}
	}
	return true;
}

static bool add_references(struct landmark_search *f)
{
	vec_each(s, &f->elf->sections)
		if (s->flags & SHF_ALLOC && !(s->flags & SHF_EXECINSTR) && s->bytes.len &&
		    !vec_push(&f->data, f->err, s))
			return false;
	vec_sort(&f->data, by_last_address);
	vec_each(s, &f->elf->sections) {
		if (s->type == SHT_RELA && !add_relocations(f, s))
			return false;
		if (s->flags & SHF_EXECINSTR && !f->elf->relocatable && !add_computed(f, s))
			return false;
	}
	return true;
}

static int by_start(const void *a, const void *b)
{
	const struct function *x = a, *y = b;
	int order = order_of(x->extent.from, y->extent.from);

	return order ? order : order_of((uintptr_t)x->name.data, (uintptr_t)y->name.data);
}

/* It has an empty extent if no function holds `at`. */
static struct function function_around(const struct landmark_search *f, size_t at)
{
	size_t next = vec_first_from(&f->functions, &(struct function){ .extent.from = at + 1 },
				     by_start);

	return next && at < f->functions.at[next - 1].extent.to ? f->functions.at[next - 1]
								: (struct function){ 0 };
}

static void describe_users(struct landmark_search *f)
{
	vec_sort(&f->functions, by_start);
	vec_each(taken, &f->found->taken) {
		struct function user = function_around(f, taken->user);

		if (!user.extent.to)
			continue;

		struct address_taker taker = { .file = f->elf->bytes,
					       .function = user.extent,
					       .at = taken->user };
		taken->function = user.name;
		taken->before_trap =
			always_traps(taker, user.extent) ||
			always_traps(taker, function_around(f, straight_call(taker)).extent);
	}
	vec_sort(&f->found->taken, addresses_order);
}

bool landmarks_find(const struct elf *elf, bool wants_users, struct landmarks *landmarks_ret,
		    struct error *err)
{
	struct landmark_search f = {
		.elf = elf, .wants_users = wants_users, .found = landmarks_ret, .err = err
	};
	bool ok = elf_each_symbol(elf, SHT_SYMTAB, add_symbol, &f, err) &&
		  elf_each_symbol(elf, SHT_DYNSYM, add_symbol, &f, err) && add_references(&f);

	vec_each(object, &landmarks_ret->objects)
		ok = ok && ranges_add(&landmarks_ret->starts, object->to, 1, err);
	ranges_join(&landmarks_ret->objects);
	ranges_join(&landmarks_ret->starts);
	if (wants_users)
		describe_users(&f);
	free(f.functions.at);
	free(f.data.at);
	return ok;
}

void landmarks_free(struct landmarks *landmarks)
{
	free(landmarks->objects.at);
	free(landmarks->starts.at);
	free(landmarks->taken.at);
}
