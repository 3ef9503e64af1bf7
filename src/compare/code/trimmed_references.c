/* Goes through all instructions, descriptors and relocations that stay. */
#include "base/activity.h"
#include "base/text.h"
#include "code/elf/symbols.h"
#include "compare/code/address_map.h"
#include "compare/code/trimmed.h"

#include <inttypes.h>

struct reference_check {
	const struct trimming *t;
	struct address_map map;
	struct ranges lost; /* addresses of data: zeroed, or with no symbol or relocation left */
	struct ranges pointable; /* tables of virtual functions, which are pointed into */
	bool has_lost_data;      /* descriptors and the global offset table aside */
	struct routine routine;
	struct error *err;
};

static bool is_intact(const struct reference_check *r, struct span old)
{
	return pair_equal(pair_at(r->t->left, old));
}

static bool entry_stays(const struct reference_check *r, const uint8_t *entry)
{
	return is_intact(r, (struct span){ entry, ELF_SYMBOL_SIZE });
}

static bool is_slot(const struct elf_section *s)
{
	return s && span_starts(span_of(s->name), ".got");
}

static bool add_lost(struct reference_check *r, uint64_t address, size_t len)
{
	r->has_lost_data |=
		len && !is_slot(section_at(&r->map, address)) &&
		!ranges_overlap(&r->map.descriptors, (struct range){ address, address + 1 });
	return ranges_add(&r->lost, address, len, r->err);
}

static bool note_symbol(void *context, const struct elf_symbol *symbol)
{
	struct reference_check *r = context;

	if (symbol->type != STT_OBJECT || !symbol->section)
		return true;
	if (span_starts(symbol->name, "_ZT") &&
	    !ranges_add(&r->pointable, symbol->value, symbol->size, r->err))
		return false;
	return entry_stays(r, symbol->entry) || add_lost(r, symbol->value, symbol->size);
}

static bool find_lost(struct reference_check *r)
{
	const struct elf *old = r->t->old;

	vec_each(s, &old->sections) {
		struct pair content = pair_at(r->t->left, s->bytes);

		for (size_t at = 0; s->type == SHT_PROGBITS && !(s->flags & SHF_EXECINSTR) &&
				    (at = next_difference(content, at)) < content.old.len;) {
			size_t len = span_string(span_from(content.old, at)).len;

			if (!add_lost(r, s->address + at,
				      min_size(len,
					       span_zeros(span_from(mut_view(content.new), at)))))
				return false;
			at = r->lost.at[r->lost.len - 1].to - s->address;
		}
	}
	vec_each(relocation, &r->map.relocations)
		if (!entry_stays(r, relocation->entry) &&
		    !add_lost(r, relocation->place, ADDRESS_SIZE))
			return false;

	bool ok = elf_each_symbol(old, SHT_SYMTAB, note_symbol, r, r->err) &&
		  elf_each_symbol(old, SHT_DYNSYM, note_symbol, r, r->err);
	ranges_join(&r->lost);
	ranges_join(&r->pointable);
	return ok;
}

static bool is_text(unsigned c)
{
	return c >= ' ' || is_one_of(c, "\t\n\r\033");
}

/* With no symbol, a string ends at its NUL, and a table no sooner than the next string starts. */
static bool unmarked_data_stays(const struct reference_check *r, const struct elf_section *s,
				struct range rest)
{
	struct span bytes = bytes_at(s, rest);
	size_t next = ranges_after(&r->lost, rest.from);
	uint64_t lost_at = next < r->lost.len ? r->lost.at[next].from : UINT64_MAX;

	if (lost_at <= rest.from)
		return false;
	if (lost_at - rest.from >= bytes.len || is_slot(s))
		return true;
	if (is_text(bytes.data[0]) || (rest.from > s->address && is_text(bytes.data[-1])))
		return lost_at - rest.from > span_string(bytes).len;
	return is_text(bytes.data[lost_at - rest.from]);
}

static bool target_stays(const struct reference_check *r, uint64_t address)
{
	const struct elf_section *s = section_at(&r->map, address);
	bool is_object;
	struct range around = ranges_around(&r->map.objects, address, &is_object);

	if (!s)
		return true;
	if (is_object)
		return !ranges_overlap(&r->lost, around) && is_intact(r, bytes_at(s, around));
	if (s->flags & SHF_EXECINSTR)
		return is_intact(r, bytes_at(s, stretch_at(&r->map, s, address)));
	return unmarked_data_stays(r, s, (struct range){ address, around.to });
}

/* The compiler adds an index's constant part to a table's address, which may then lie anywhere. */
static bool may_mean_any_data(const struct reference_check *r, uint64_t address, unsigned uses)
{
	const struct elf_section *s = section_at(&r->map, address);
	bool is_object;
	struct range object = ranges_around(&r->map.objects, address, &is_object);

	if (!(uses & (ADDRESS_INDEXED | ADDRESS_LESSENED)))
		return false;
	if (!s || uses & ADDRESS_LESSENED)
		return true;
	return is_object && address != object.from && !ranges_overlap(&r->pointable, object) &&
	       span_string(bytes_at(s, object)).len + 1 != object.to - object.from;
}

static bool refuse(const struct reference_check *r, const char *what, uint64_t from, uint64_t to)
{
	return fail(r->err, ST_CORRUPT, "%s at %#" PRIx64 " stays, and refers to %#" PRIx64 ", %s",
		    what, from, to,
		    target_stays(r, to) ? "which may be meant for data that is gone"
					: "which is gone");
}

/* Where all data stays, an address that happens to lie in a descriptor is not of that. */
static bool check_address(const struct reference_check *r, uint64_t from, uint64_t to,
			  unsigned uses)
{
	bool is_stray = !r->has_lost_data && uses & ~ADDRESS_ACCESSED &&
			ranges_overlap(&r->map.descriptors, (struct range){ to, to + 1 });

	if ((is_stray || target_stays(r, to)) &&
	    !(r->has_lost_data && may_mean_any_data(r, to, uses)))
		return true;
	return refuse(r, "code", from, to);
}

static bool check_stretch(struct reference_check *r, const struct elf_section *s,
			  struct range stretch)
{
	struct span bytes = bytes_at(s, stretch);

	if (!is_intact(r, bytes))
		return span_is_zero(mut_view(pair_at(r->t->left, bytes).new)) ||
		       fail(r->err, ST_CORRUPT, "the code at %#zx is partly zeroed", stretch.from);
	if (!without_padding(bytes) || ranges_overlap(&r->map.objects, stretch))
		return true;
	if (!activity_continue(r->err) || !stretch_read(&r->map, s, stretch, &r->routine, r->err))
		return false;
	if (r->routine.is_obscure)
		return fail(r->err, ST_CORRUPT, "the code at %#zx stays, and may refer to anything",
			    stretch.from);
	vec_each(reference, &r->routine.references)
		if (!check_address(r, stretch.from + reference->distance.from,
				   stretch.from + reference->to, reference->uses))
			return false;
	return !r->routine.runs_on || check_address(r, stretch.from, stretch.to, 0);
}

static bool check_symbol(void *context, const struct elf_symbol *symbol)
{
	struct reference_check *r = context;
	bool has_extent = symbol->size || symbol->type == STT_FUNC;

	if (!symbol->section || !entry_stays(r, symbol->entry))
		return true;
	if (has_extent && symbol->section == section_at(&r->map, symbol->value) &&
	    !target_stays(r, symbol->value))
		return refuse(r, "a symbol", symbol->value, symbol->value);
	if (!elf_kernel_name(symbol).len)
		return true;

	uint64_t entry = entry_of_descriptor(&r->map, symbol->value);
	return target_stays(r, entry) || refuse(r, "a descriptor", symbol->value, entry);
}

/* A pointer may also be to the end of an object. */
static bool check_relocation(const struct reference_check *r, const struct relocation *relocation)
{
	uint64_t to = relocation->target;
	bool is_object;
	struct range before = ranges_around(&r->map.objects, to - 1, &is_object);

	if (!entry_stays(r, relocation->entry))
		return true;
	if (relocation->symbol
		    ? entry_stays(r, relocation->symbol)
		    : target_stays(r, to) ||
			      (is_object && before.to == to && target_stays(r, to - 1)) ||
			      (!r->has_lost_data &&
			       ranges_overlap(&r->map.descriptors, (struct range){ to, to + 1 })))
		return true;
	return fail(r->err, ST_CORRUPT,
		    "the pointer at %#" PRIx64 " stays, and what it points to is gone",
		    relocation->place);
}

static bool check_all(struct reference_check *r)
{
	const struct elf *old = r->t->old;

	vec_each(s, &old->sections) {
		struct range stretch = { .to = s->address };

		while (s->flags & SHF_EXECINSTR && stretch.to - s->address < s->bytes.len) {
			stretch = stretch_at(&r->map, s, stretch.to);
			if (!check_stretch(r, s, stretch))
				return false;
		}
	}
	vec_each(relocation, &r->map.relocations)
		if (!check_relocation(r, relocation))
			return false;
	return elf_each_symbol(old, SHT_SYMTAB, check_symbol, r, r->err) &&
	       elf_each_symbol(old, SHT_DYNSYM, check_symbol, r, r->err);
}

bool check_what_stays(const struct trimming *t)
{
	struct reference_check r = { .t = t, .err = t->c->err };
	bool ok = address_map_make(t->old, &r.map, r.err) && find_lost(&r) && check_all(&r);

	address_map_free(&r.map);
	free(r.lost.at);
	free(r.pointable.at);
	routine_free(&r.routine);
	return ok;
}
