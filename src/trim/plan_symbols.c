#include "code/elf/symbols.h"
#include "trim/planning.h"

struct symbol_plan {
	struct planning *p;
	struct table relocated_names; /* that a staying relocation refers to */
	struct table gone_kernels;
	struct ranges staying_text; /* in string tables, NULs included */
	bool is_dynamic;
};

/* NULL if it is in none, like the linker's _DYNAMIC. A label may stand at the end of a section. */
static const struct piece *piece_of(const struct planning *p, const struct elf_symbol *symbol)
{
	const struct elf_section *s = symbol->section;

	if (!s || symbol->type == STT_SECTION)
		return NULL;

	bool is_at_end = symbol->value == s->address + elf_section_size(s);
	const struct piece *piece = piece_at(&p->image->pieces, symbol->value - is_at_end);
	return piece && piece->section == s ? piece : NULL;
}

static bool note_name(void *context, const struct elf_symbol *symbol)
{
	struct symbol_plan *plan = context;
	struct planning *p = plan->p;

	if (symbol->type == STT_NOTYPE || !symbol->section)
		return true;

	const struct piece *piece = piece_of(p, symbol);
	struct span kernel = elf_kernel_name(symbol);
	if (!piece || piece_stays(p, piece))
		return table_insert(&p->staying_names, symbol->name, p->err);
	return !kernel.len || table_insert(&plan->gone_kernels, kernel, p->err);
}

static bool note_relocated_names(struct symbol_plan *plan, const struct elf_section *strings)
{
	const struct pieces *pieces = &plan->p->image->pieces;

	vec_each(pointer, &pieces->pointers) {
		const struct piece *piece = piece_at(pieces, pointer->place);

		if (pointer->symbol && (!piece || piece_stays(plan->p, piece)) &&
		    !table_insert(
			    &plan->relocated_names,
			    span_string(span_from(strings->bytes, min_size(le32(pointer->symbol),
									   strings->bytes.len))),
			    plan->p->err))
			return false;
	}
	return true;
}

/* Recent compilers describe a function in symbols such as NAME.num_vgpr. */
static bool describes_what_stays(const struct planning *p, struct span name)
{
	const uint8_t *dot = name.len ? memrchr(name.data, '.', name.len) : NULL;
	struct span subject = span_cut(name, 0, dot ? (size_t)(dot - name.data) : 0);

	return span_is(subject, "amdgpu") || (dot && table_has(&p->staying_names, subject));
}

/* Symbols that lie nowhere, such as an assembler's constants and a function's __shared__
 * variables, cannot be told from those of what goes. Replay has no use for them. */
static bool symbol_stays(const struct symbol_plan *plan, const struct elf_symbol *symbol,
			 const struct piece *piece)
{
	bool is_undefined = le16(symbol->entry + 6) == SHN_UNDEF;
	bool is_relocated = table_has(&plan->relocated_names, symbol->name);

	if (symbol->type == STT_FILE)
		return true;
	if (!symbol->section)
		return is_relocated ||
		       (!is_undefined &&
			(!symbol->is_local || describes_what_stays(plan->p, symbol->name)));
	if (!piece || !piece_stays(plan->p, piece))
		return !piece;
	return is_relocated || symbol->type != STT_FUNC ||
	       !table_has(&plan->gone_kernels, symbol->name);
}

static bool add_staying_text(struct symbol_plan *plan, struct span text)
{
	return ranges_add(&plan->staying_text, offset_in_image(plan->p, text.data), text.len + 1,
			  plan->p->err);
}

static bool check_may_go(const struct planning *p, const struct elf_symbol *symbol,
			 const struct piece *piece)
{
	bool is_looked_up =
		symbol->type == STT_OBJECT && (!symbol->is_local || elf_kernel_name(symbol).len);

	if (is_looked_up && table_has(&p->staying_names, symbol->name))
		return fail(p->err, ST_CORRUPT, "one name stands for two things");
	/* Without the symbol, the piece would fall apart, and a second scrub would take more. */
	return !(piece->is_joined && piece_stays(p, piece)) ||
	       fail(p->err, ST_CORRUPT, "a kernel that goes overlaps code that stays");
}

static bool decide_symbol(void *context, const struct elf_symbol *symbol)
{
	struct symbol_plan *plan = context;
	struct planning *p = plan->p;
	struct trim *trim = p->trim;
	const struct piece *piece = piece_of(p, symbol);
	size_t at = offset_in_image(p, symbol->entry);

	if (symbol_stays(plan, symbol, piece))
		return add_staying_text(plan, symbol->name);
	if (piece && !check_may_go(p, symbol, piece))
		return false;
	if (trim->free_symbol_count < ORIGIN_PARTS)
		trim->free_symbols[trim->free_symbol_count++] = at;
	trim->changes_dynamic_symbols |= plan->is_dynamic;
	/* A label on nothing but zeros is all that there is of it. */
	if (piece && !trim_changes(trim))
		count_trimmed(p, TRIMMED_DATA, at, symbol->name, 0);
	if (trim->zeroed.len && trim->zeroed.at[trim->zeroed.len - 1].to == at) {
		trim->zeroed.at[trim->zeroed.len - 1].to += ELF_SYMBOL_SIZE;
		return true;
	}
	return ranges_add(&trim->zeroed, at, ELF_SYMBOL_SIZE, p->err);
}

static bool add_dynamic_strings(struct symbol_plan *plan, const struct elf_section *dynamic,
				struct span strings)
{
	for (size_t at = 0; span_holds(dynamic->bytes, at, sizeof(Elf64_Dyn));
	     at += sizeof(Elf64_Dyn)) {
		uint64_t tag = le64(dynamic->bytes.data + at),
			 value = le64(dynamic->bytes.data + at + 8);
		bool is_string = tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH ||
				 tag == DT_RUNPATH;

		if (is_string && value < strings.len &&
		    !add_staying_text(plan, span_string(span_from(strings, value))))
			return false;
	}
	return true;
}

/* One name may be the end of another, so all goes that no staying name covers. */
static bool zero_other_text(struct symbol_plan *plan, struct range table)
{
	for (size_t at = table.from, end; at < table.to; at = end) {
		bool stays;

		end = min_size(ranges_around(&plan->staying_text, at, &stays).to, table.to);
		if (!stays && !ranges_add(&plan->p->trim->zeroed, at, end - at, plan->p->err))
			return false;
	}
	return true;
}

static const struct elf_section *strings_of(const struct elf *elf, const struct elf_section *s)
{
	bool has_strings =
		s->link < elf->sections.len && elf->sections.at[s->link].type == SHT_STRTAB;

	return has_strings ? &elf->sections.at[s->link] : NULL;
}

static bool plan_all(struct symbol_plan *plan, const struct elf *elf, struct error *err)
{
	if (!elf_each_symbol(elf, SHT_SYMTAB, note_name, plan, err) ||
	    !elf_each_symbol(elf, SHT_DYNSYM, note_name, plan, err))
		return false;
	vec_each(s, &elf->sections) {
		const struct elf_section *strings = strings_of(elf, s);

		if (!add_staying_text(plan, span_of(s->name)) ||
		    (strings && s->type == SHT_DYNAMIC &&
		     !add_dynamic_strings(plan, s, strings->bytes)) ||
		    (strings && s->type == SHT_DYNSYM && !note_relocated_names(plan, strings)))
			return false;
	}
	if (!elf_each_symbol(elf, SHT_SYMTAB, decide_symbol, plan, err))
		return false;
	plan->is_dynamic = true;
	if (!elf_each_symbol(elf, SHT_DYNSYM, decide_symbol, plan, err))
		return false;
	ranges_join(&plan->staying_text);
	vec_each(s, &elf->sections)
		if ((s->type == SHT_SYMTAB || s->type == SHT_DYNSYM) &&
		    !zero_other_text(plan, strings_of(elf, s)->claimed))
			return false;
	return true;
}

bool plan_symbols(struct planning *p)
{
	struct symbol_plan plan = { .p = p };
	bool ok = plan_all(&plan, &p->image->elf, p->err);

	table_free(&plan.relocated_names);
	table_free(&plan.gone_kernels);
	free(plan.staying_text.at);
	return ok;
}
