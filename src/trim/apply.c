#include "code/elf/fewer_notes.h"
#include "code/elf/hash_tables.h"
#include "trim/pointers.h"
#include "trim/trim.h"

bool trim_apply(const struct trim *trim, const struct origin *origin, const struct limits *limits,
		struct mut_span image, struct error *err)
{
	struct edits tables = { 0 };
	struct elf elf = { 0 };
	bool ok = elf_parse(mut_view(image), limits, &elf, err);
	struct origin earlier = elf_origin(&elf);
	bool needs_origin = trim->changes_identity || origin->paths || origin->matches ||
			    origin_is_known(&earlier);

	vec_each(range, &trim->zeroed)
		mut_fill(mut_range(image, *range), 0);
	vec_each(entry, &trim->relocations)
		relocation_clear(mut_range(image, *entry));
	if (trim->has_room_in_notes)
		ok = ok && notes_leave_out(&elf.sections.at[trim->notes], &trim->entries, origin,
					   image, err);
	else if (needs_origin)
		origin_put_symbols(origin, trim->free_symbols, trim->free_symbol_count, image);
	ok = ok && (!trim->changes_dynamic_symbols || elf_hash_tables_rebuild(&elf, &tables, err));
	edits_apply(&tables, image, 0);
	edits_free(&tables);
	elf_free(&elf);
	return ok;
}
