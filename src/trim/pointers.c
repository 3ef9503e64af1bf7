#include "trim/pointers.h"

#define TYPE_AT 8
#define SYMBOL_AT 12
#define ADDEND_AT 16

void relocation_clear(struct mut_span entry)
{
	mut_fill(mut_from(entry, TYPE_AT), 0);
	put_le(entry.data + TYPE_AT, 4, R_AMDGPU_RELATIVE64);
}

static bool add_relocation(struct pieces *pieces, struct span symbols, const uint8_t *entry,
			   struct error *err)
{
	size_t symbol_at = (size_t)le32(entry + SYMBOL_AT) * ELF_SYMBOL_SIZE;
	struct pointer pointer = { .place = le64(entry),
				   .target = le64(entry + ADDEND_AT),
				   .relocation = entry,
				   .is_plain_address = true };

	if (!symbol_at && !pointer.target)
		return true;
	if (symbol_at && !span_holds(symbols, symbol_at, ELF_SYMBOL_SIZE))
		return fail(err, ST_CORRUPT, "a relocation names a symbol that is not there");
	if (symbol_at) {
		const uint8_t *symbol = pointer.symbol = symbols.data + symbol_at;

		pointer.is_external = le16(symbol + 6) == SHN_UNDEF || le16(symbol + 6) == SHN_ABS;
		pointer.is_plain_address = !le64(symbol + 16);
		pointer.addend = pointer.is_plain_address ? 0 : pointer.target;
		pointer.target += le64(symbol + 8) - pointer.addend;
	}
	return vec_push(&pieces->pointers, err, pointer);
}

bool pointers_read(struct pieces *pieces, struct error *err)
{
	const struct elf *elf = pieces->elf;

	vec_each(s, &elf->sections) {
		if (s->type != SHT_RELA || !(s->flags & SHF_ALLOC))
			continue;
		if (s->link >= elf->sections.len || s->bytes.len % sizeof(Elf64_Rela) ||
		    (s->link && elf->sections.at[s->link].type != SHT_DYNSYM))
			return fail(err, ST_CORRUPT, "a table of relocations is damaged");
		for (size_t at = 0; at < s->bytes.len; at += sizeof(Elf64_Rela))
			if (!add_relocation(pieces, elf->sections.at[s->link].bytes,
					    s->bytes.data + at, err))
				return false;
	}
	return true;
}
