#include "code/elf/layout.h"

#include "base/text.h"
#include "code/amdgpu/traps.h"
#include "code/elf/symbols.h"

/* A finding up to this far into a string is reported with the function that uses the string. */
#define LONGEST_USED_STRING (4 * KIB)
/* Looking no further for numbers keeps many paths in one long literal cheap. */
#define LITERAL_REACH KIB

/* What clang, flang and Triton call their string literals. */
static bool is_literal_name(struct span name)
{
	static const char *const starts[] = { ".str.",         "__PRETTY_FUNCTION__.",
					      "__FUNCTION__.", "__func__.",
					      "_QQcl",         "printfFormat_" };

	if (span_starts(name, ".L"))
		name = span_from(name, strlen(".L"));
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (span_starts(name, starts[i]))
			return true;
	return span_is(name, ".str");
}

/* A literal can spell out a table too. */
static bool has_numbers_near(struct span file, struct range literal, size_t at)
{
	for (size_t i = at - min_size(at - literal.from, LITERAL_REACH);
	     i < min_size(literal.to, at + LITERAL_REACH); i++)
		if (file.data[i] && !is_string_byte(file.data[i]))
			return true;
	return false;
}

/* A linker keeps the flags when it adds other data to such a section, but not the entry size. */
static bool holds_only_literals(const struct elf_section *section)
{
	return section->flags & SHF_MERGE && section->flags & SHF_STRINGS &&
	       section->entry_size == 1;
}

static bool add_symbol(void *context, const struct elf_symbol *symbol)
{
	struct elf_layout *layout = context;
	size_t from = symbol->extent.from, len = symbol->extent.to - from;
	struct span kernel = elf_kernel_name(symbol);
	struct named_range named = { .range = symbol->extent,
				     .name = kernel.len ? kernel : symbol->name };

	if (!len)
		return true;
	if (is_literal_name(symbol->name))
		return ranges_add(&layout->literals, from, len, layout->err);
	return ranges_add(&layout->objects, from, len, layout->err) &&
	       vec_push(&layout->named, layout->err, named);
}

static int by_start(const void *a, const void *b)
{
	const struct named_range *x = a, *y = b;

	if (x->range.from != y->range.from)
		return order_of(x->range.from, y->range.from);
	return order_of((uintptr_t)x->name.data, (uintptr_t)y->name.data);
}

static bool build(struct elf_layout *layout)
{
	if (layout->built)
		return true;
	if (!elf_each_symbol(layout->elf, SHT_SYMTAB, add_symbol, layout, layout->err) ||
	    !elf_each_symbol(layout->elf, SHT_DYNSYM, add_symbol, layout, layout->err) ||
	    !elf_find_addresses(layout->elf, &layout->addresses, layout->err))
		return false;
	ranges_join(&layout->objects);
	ranges_join(&layout->literals);
	vec_sort(&layout->named, by_start);
	layout->built = true;
	return true;
}

static struct range shared(struct range a, struct range b)
{
	return (struct range){ .from = max_size(a.from, b.from), .to = min_size(a.to, b.to) };
}

/* Narrows a stretch with no sized symbol to the addresses on either side of `at`. */
static struct bounds between_addresses(const struct elf_addresses *addresses, struct range hole,
				       size_t at)
{
	struct bounds bounds = { .range = hole, .kind = BOUNDS_EDGE };
	size_t next = elf_address_after(addresses, at);

	if (next < addresses->len)
		bounds.range.to = min_size(hole.to, addresses->at[next].at);
	if (next && addresses->at[next - 1].at >= hole.from) {
		bounds.range.from = addresses->at[next - 1].at;
		bounds.kind = BOUNDS_ADDRESSED;
		bounds.peeled = addresses->at[next - 1].peeled;
	}
	return bounds;
}

bool elf_layout_bounds(struct elf_layout *layout, const struct elf_section *section, size_t at,
		       struct bounds *bounds_ret)
{
	bool in_literal, in_object;

	*bounds_ret = (struct bounds){ .range = section->claimed, .kind = BOUNDS_LITERALS };
	if (holds_only_literals(section) && layout->elf->relocatable)
		return true;
	if (!build(layout))
		return false;
	/* The flags bind only a linker. After it, symbols say more. */
	if (holds_only_literals(section) && !ranges_overlap(&layout->objects, section->claimed) &&
	    !ranges_overlap(&layout->literals, section->claimed))
		return true;

	struct range literal =
		shared(section->claimed, ranges_around(&layout->literals, at, &in_literal));
	struct range object =
		shared(section->claimed, ranges_around(&layout->objects, at, &in_object));
	if (in_object) {
		size_t next = elf_address_after(&layout->addresses, object.from);

		bounds_ret->range = object;
		bounds_ret->kind = BOUNDS_OBJECT;
		bounds_ret->addressed_inside =
			next < layout->addresses.len && layout->addresses.at[next].at < object.to;
	} else if (in_literal) {
		bounds_ret->range = literal;
		if (has_numbers_near(layout->elf->bytes, literal, at))
			bounds_ret->kind = BOUNDS_OBJECT;
	} else {
		*bounds_ret = between_addresses(&layout->addresses, shared(literal, object), at);
	}
	return true;
}

static const struct named_range *named_around(const struct elf_layout *layout, size_t at)
{
	struct named_range key = { .range.from = at + 1 };
	size_t next = vec_first_from(&layout->named, &key, by_start);

	return next && at < layout->named.at[next - 1].range.to ? &layout->named.at[next - 1]
								: NULL;
}

static const struct named_range *user_of_string(const struct elf_layout *layout, size_t at)
{
	size_t next = elf_address_after(&layout->addresses, at);

	if (!next)
		return NULL;

	struct elf_address start = layout->addresses.at[next - 1];
	size_t len = at - start.at;
	if (!start.user || len > LONGEST_USED_STRING ||
	    span_string(span_cut(layout->elf->bytes, start.at, len)).len < len)
		return NULL;
	return named_around(layout, start.user);
}

bool elf_layout_symbol(struct elf_layout *layout, size_t at, struct span *name_ret)
{
	if (!build(layout))
		return false;

	const struct named_range *named = named_around(layout, at);
	if (!named)
		named = user_of_string(layout, at);
	if (named)
		*name_ret = named->name;
	return true;
}

static bool ends_in_trap(const struct elf_layout *layout, struct range function, size_t at)
{
	struct address_taker taker = { .file = layout->elf->bytes, .function = function, .at = at };
	size_t call = straight_call(taker);
	const struct named_range *callee = named_around(layout, call);

	return always_traps(taker, function) ||
	       (callee && callee->range.from == call && always_traps(taker, callee->range));
}

bool elf_layout_addresses(struct elf_layout *layout, struct range r, struct taken_addresses *list)
{
	const struct elf_addresses *all = &layout->addresses;

	if (!build(layout))
		return false;
	for (size_t i = elf_address_after(all, r.from - 1); i < all->len && all->at[i].at < r.to;
	     i++) {
		struct elf_address address = all->at[i];
		const struct named_range *user =
			address.user ? named_around(layout, address.user) : NULL;
		struct taken_address taken = { .at = address.at };

		if (user) {
			taken.function = user->name;
			taken.before_trap = ends_in_trap(layout, user->range, address.user);
		}
		if (!address.is_label && !vec_push(list, layout->err, taken))
			return false;
	}
	return true;
}

void elf_layout_free(struct elf_layout *layout)
{
	free(layout->objects.at);
	free(layout->literals.at);
	free(layout->named.at);
	free(layout->addresses.at);
}
