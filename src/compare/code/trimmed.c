#include "compare/code/trimmed.h"

#include "code/elf/stored_origin.h"
#include "code/elf/symbols.h"

#define MANAGED ".managed"

static bool is_symbol_table(const struct elf_section *s)
{
	return s->type == SHT_SYMTAB || s->type == SHT_DYNSYM;
}

static bool is_code_or_data(const struct elf_section *s)
{
	struct span name = span_of(s->name);

	return s->type == SHT_PROGBITS && s->flags & SHF_ALLOC &&
	       (s->flags & SHF_EXECINSTR || span_starts(name, ".rodata") ||
		span_starts(name, ".data") || span_starts(name, ".bss") ||
		span_starts(name, ".got"));
}

static bool has_lost_bytes(struct pair p)
{
	for (size_t at = 0; (at = next_difference(p, at)) < p.old.len; at++)
		if (!p.new.data[at])
			return true;
	return false;
}

/* No other rule lets a symbol change, metadata go, or a byte of code or data become zero. */
static bool looks_trimmed(const struct elf *old, struct pair file)
{
	vec_each(s, &old->sections) {
		struct pair content = pair_at(file, s->bytes);

		if (is_symbol_table(s) ? !pair_equal(content)
				       : is_code_or_data(s) && has_lost_bytes(content))
			return true;
		if (has_lost_metadata(s, file))
			return true;
	}
	return false;
}

static void follow_zeros(const struct trimming *t, struct span old)
{
	struct pair content = pair_at(t->file, old);
	struct mut_span left = pair_at(t->left, old).new;

	for (size_t at = 0, zeros; (at = next_difference(content, at)) < old.len;
	     at += zeros + !zeros) {
		zeros = span_zeros(span_from(mut_view(content.new), at));
		mut_fill(mut_cut(left, at, zeros), 0);
	}
}

static bool is_gone_symbol(struct span entry)
{
	return span_is_zero(entry) || elf_symbol_is_origin(entry.data);
}

static bool is_cleared_relocation(struct pair entry)
{
	return le64(entry.new.data) == le64(entry.old.data) &&
	       le64(entry.new.data + 8) == R_AMDGPU_RELATIVE64 && !le64(entry.new.data + 16);
}

/* Symbols and relocations have entries of the same size. */
static void follow_entries(const struct trimming *t, const struct elf_section *table)
{
	for (size_t at = 0; span_holds(table->bytes, at, ELF_SYMBOL_SIZE); at += ELF_SYMBOL_SIZE) {
		struct pair entry = pair_at(t->file, span_cut(table->bytes, at, ELF_SYMBOL_SIZE));

		if (table->type == SHT_RELA ? is_cleared_relocation(entry)
					    : is_gone_symbol(mut_view(entry.new)))
			mut_put(pair_at(t->left, entry.old).new, mut_view(entry.new));
	}
}

static bool require_name(const struct trimming *t, struct span name)
{
	return pair_equal(pair_at(t->left, name)) ||
	       fail(t->c->err, ST_CORRUPT, "a name is gone that is still in use");
}

static bool note_symbol(void *context, const struct elf_symbol *symbol)
{
	struct trimming *t = context;
	bool stays = pair_equal(pair_at(t->left, (struct span){ symbol->entry, ELF_SYMBOL_SIZE }));

	if (stays && !require_name(t, symbol->name))
		return false;
	return symbol->type != STT_OBJECT || !symbol->section ||
	       (symbol->is_local && !elf_kernel_name(symbol).len) ||
	       table_insert(stays ? &t->staying_names : &t->gone_names, symbol->name, t->c->err);
}

static bool check_other_names(const struct trimming *t, const struct elf_section *s)
{
	const struct elf *old = t->old;

	for (size_t at = 0; s->type == SHT_DYNAMIC && s->link < old->sections.len &&
			    span_holds(s->bytes, at, sizeof(Elf64_Dyn));
	     at += sizeof(Elf64_Dyn)) {
		struct span strings = old->sections.at[s->link].bytes;
		uint64_t tag = le64(s->bytes.data + at), name_at = le64(s->bytes.data + at + 8);

		if ((tag == DT_NEEDED || tag == DT_SONAME) && name_at < strings.len &&
		    !require_name(t, span_string(span_from(strings, name_at))))
			return false;
	}
	return require_name(t, span_of(s->name));
}

/* The runtime needs both halves of a managed variable, and runs two kernels by their names. */
static bool check_names(const struct trimming *t)
{
	vec_each(name, &t->staying_names.keys)
		if (span_ends(*name, MANAGED) &&
		    table_has(&t->gone_names, span_cut(*name, 0, name->len - strlen(MANAGED))))
			return fail(t->c->err, ST_CORRUPT, "half of a managed variable is gone");
	vec_each(name, &t->gone_names.keys) {
		size_t ending = span_ends(*name, MANAGED) ? strlen(MANAGED) : 0;

		if (table_has(&t->staying_names, span_cut(*name, 0, name->len - ending)))
			return fail(t->c->err, ST_CORRUPT,
				    "a kernel or variable is only half gone");
		if (span_is(*name, "amdgcn.device.init.kd") ||
		    span_is(*name, "amdgcn.device.fini.kd"))
			return fail(t->c->err, ST_CORRUPT, "an init or fini kernel is gone");
	}
	return true;
}

static bool follow_all(struct trimming *t)
{
	const struct elf *old = t->old;

	vec_each(s, &old->sections) {
		if (s->overlaps)
			return fail(t->c->err, ST_CORRUPT,
				    "an image whose sections overlap is trimmed");
		if (is_symbol_table(s) || (s->type == SHT_RELA && s->flags & SHF_ALLOC))
			follow_entries(t, s);
		if (is_code_or_data(s) || s->type == SHT_STRTAB)
			follow_zeros(t, s->bytes);
	}
	vec_each(s, &old->sections)
		if (!check_other_names(t, s))
			return false;
	return elf_each_symbol(old, SHT_SYMTAB, note_symbol, t, t->c->err) &&
	       elf_each_symbol(old, SHT_DYNSYM, note_symbol, t, t->c->err) && check_names(t) &&
	       check_what_stays(t) && follow_notes(t);
}

bool explain_trimming(struct checker *c, const struct elf *old, struct pair file,
		      struct buf *trimmed_ret)
{
	struct trimming t = { .c = c, .old = old, .file = file };

	if (!c->may_trim || old->relocatable || !elf_is_for_gpu(old->bytes) ||
	    !looks_trimmed(old, file))
		return true;
	if (!buf_append(trimmed_ret, file.old, c->err))
		return false;
	t.left = (struct pair){ .old = file.old, .new = buf_mut(trimmed_ret) };
	note_removal(c, on_request(KIND_UNUSED));

	bool ok = follow_all(&t);
	table_free(&t.staying_names);
	table_free(&t.gone_names);
	return ok;
}
