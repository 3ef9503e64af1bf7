/* The data that a kernel can read without being given it: variables, tables and strings. */
#include "code/elf/values.h"

#include "code/elf/symbols.h"
#include "code/reading.h"

struct object {
	const struct elf_section *section;
	struct range extent;
	struct span name;
	bool is_descriptor;
};

struct objects {
	VEC(struct object) list; /* by section, then by place */
	struct error *err;
};

static bool holds_data(const struct elf_section *section)
{
	return section->type == SHT_PROGBITS && section->bytes.len &&
	       (section->flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
}

static bool add_object(void *context, const struct elf_symbol *symbol)
{
	struct objects *objects = context;

	if (symbol->type != STT_OBJECT || !symbol->extent.to || !holds_data(symbol->section))
		return true;
	return vec_push(&objects->list, objects->err,
			(struct object){ .section = symbol->section,
					 .extent = symbol->extent,
					 .name = symbol->name,
					 .is_descriptor = elf_kernel_name(symbol).len &&
							  symbol->size == DESCRIPTOR_SIZE });
}

static int by_place(const void *first, const void *second)
{
	const struct object *a = first, *b = second;
	int order = order_of((uintptr_t)a->section, (uintptr_t)b->section);

	order = order ? order : order_of(a->extent.from, b->extent.from);
	return order ? order : order_of((uintptr_t)a->name.data, (uintptr_t)b->name.data);
}

/* Yields what lies between *at and `to`, if anything does. */
static bool yield_up_to(struct reading *r, struct span name, size_t *at, size_t to)
{
	struct range bytes = { .from = *at, .to = max_size(*at, to) };

	*at = bytes.to;
	return reading_value(r, name, span_range(r->part.bytes, bytes));
}

static bool yield_all(struct reading *r, const struct elf *elf, const struct objects *objects)
{
	size_t next = 0;

	vec_each(section, &elf->sections) {
		size_t at = section->claimed.from;

		for (; next < objects->list.len && objects->list.at[next].section == section;
		     next++) {
			const struct object *object = &objects->list.at[next];

			if (!yield_up_to(r, (struct span){ 0 }, &at, object->extent.from))
				return false;
			if (object->is_descriptor)
				at = max_size(at, object->extent.to);
			if (!yield_up_to(r, object->name, &at, object->extent.to))
				return false;
		}
		if (holds_data(section) &&
		    !yield_up_to(r, (struct span){ 0 }, &at, section->claimed.to))
			return false;
	}
	return true;
}

bool elf_read_values(struct reading *r, const struct elf *elf)
{
	struct objects objects = { .err = r->err };
	bool ok = elf_each_symbol(elf, SHT_SYMTAB, add_object, &objects, r->err) &&
		  elf_each_symbol(elf, SHT_DYNSYM, add_object, &objects, r->err);

	vec_sort(&objects.list, by_place);
	ok = ok && yield_all(r, elf, &objects);
	free(objects.list.at);
	return ok;
}
