#include "compare/code/kernel_digest.h"

#include "base/activity.h"
#include "base/digest.h"
#include "base/table.h"

struct digesting {
	const struct address_map *map;
	struct digest digest;
	bool is_understood;
	struct table met; /* ranges of addresses */
	struct routine routine;
	struct buf copy;
	struct error *err;
};

/* Data with no symbol is taken for a string, or for a slot that a relocation fills. */
static struct range extent_at(const struct address_map *map, const struct elf_section *s,
			      uint64_t address)
{
	bool is_object;
	struct range around = ranges_around(&map->objects, address, &is_object);

	if (is_object)
		return around;
	if (s->flags & SHF_EXECINSTR)
		return stretch_at(map, s, address);
	return (struct range){
		address,
		address + 1 + span_string(bytes_at(s, (struct range){ address, around.to })).len
	};
}

static bool add_target(struct digesting *d, uint64_t address, struct range distance)
{
	const struct elf_section *s = section_at(d->map, address);
	size_t number;

	d->is_understood &= s != NULL;
	if (!s)
		return true;

	struct range extent = extent_at(d->map, s, address);
	if (!table_add(&d->met, SPAN_OF_OBJECT(extent), &number, d->err))
		return false;
	digest_add_number(&d->digest, number);
	digest_add_number(&d->digest, address - extent.from);
	if (distance.to <= d->copy.len)
		mut_fill(mut_range(buf_mut(&d->copy), distance), 0);
	return true;
}

static bool add_from_code(struct digesting *d, const struct elf_section *s, struct range extent)
{
	d->copy.len = without_padding(buf_span(&d->copy));
	if (!stretch_read(d->map, s, extent, &d->routine, d->err))
		return false;
	d->is_understood &= !d->routine.is_obscure;
	vec_each(reference, &d->routine.references)
		if (!add_target(d, extent.from + reference->to, reference->distance))
			return false;
	return true;
}

static bool add_extent(struct digesting *d, struct range extent)
{
	const struct address_map *map = d->map;
	const struct elf_section *s = section_at(map, extent.from);

	d->copy.len = 0;
	d->is_understood &= s != NULL;
	if (!s)
		return true;
	if (!activity_continue(d->err) || !buf_append(&d->copy, bytes_at(s, extent), d->err))
		return false;
	if (s->flags & SHF_EXECINSTR && !ranges_overlap(&map->objects, extent) &&
	    !add_from_code(d, s, extent))
		return false;
	if (ranges_overlap(&map->descriptors, extent) &&
	    !add_target(d, entry_of_descriptor(map, extent.from),
			(struct range){ ENTRY_DISTANCE_AT, ENTRY_DISTANCE_AT + ADDRESS_SIZE }))
		return false;
	for (size_t i = relocation_from(map, extent.from); i < relocation_from(map, extent.to);
	     i++) {
		const struct relocation *r = &map->relocations.at[i];
		size_t at = r->place - extent.from;

		if (r->target && !add_target(d, r->target, (struct range){ at, at + ADDRESS_SIZE }))
			return false;
	}
	digest_add(&d->digest, buf_span(&d->copy));
	return true;
}

bool kernel_digest(const struct address_map *map, uint64_t descriptor, uint64_t *digest_ret,
		   struct error *err)
{
	struct digesting d = { .map = map, .is_understood = true, .err = err };
	bool ok = add_target(&d, descriptor, (struct range){ 0 });

	digest_add_number(&d.digest, le32(map->elf->bytes.data + offsetof(Elf64_Ehdr, e_flags)));
	for (size_t i = 0; ok && d.is_understood && i < d.met.keys.len; i++) {
		struct range extent;

		memcpy(&extent, d.met.keys.at[i].data, sizeof extent);
		ok = add_extent(&d, extent);
	}
	*digest_ret = d.is_understood ? le64(d.digest.bytes) | 1 : 0;
	table_free(&d.met);
	routine_free(&d.routine);
	buf_free(&d.copy);
	return ok;
}
