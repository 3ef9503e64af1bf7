/* Renaming in an ELF file: one name gets one alias in every table, no undefined name gets any, and
 * the hash tables lead to each symbol. */
#include "base/text.h"
#include "code/elf/symbols.h"
#include "compare/code/formats.h"

#define DESCRIPTOR_ENDING ".kd"
#define COVERAGE_RECORD_PREFIX "__covrec_"
#define GNU_HASH_HEADER_SIZE 16

struct renamed_elf {
	struct checker *c;
	const struct elf *elf;
	struct pair file;
	bool is_trimmed; /* its hash tables are built anew then too */
	/* Symbols' names, with no ".kd". An old name and its new one must get the same number. */
	struct table old, new;
};

static struct pair without_ending(struct pair name)
{
	size_t ending = strlen(DESCRIPTOR_ENDING);

	if (span_ends(name.old, DESCRIPTOR_ENDING) &&
	    span_ends(mut_view(name.new), DESCRIPTOR_ENDING))
		return pair_cut(name, 0, name.old.len - ending);
	return name;
}

static struct pair symbol_name(const struct renamed_elf *r, const struct elf_section *symbols,
			       size_t index)
{
	struct span strings = r->elf->sections.at[symbols->link].bytes;
	size_t at = min_size(le32(symbols->bytes.data + index * ELF_SYMBOL_SIZE), strings.len);

	return pair_at(r->file, span_string(span_from(strings, at)));
}

static bool is_symbol_table(const struct renamed_elf *r, const struct elf_section *s)
{
	return (s->type == SHT_SYMTAB || s->type == SHT_DYNSYM) && s->link < r->elf->sections.len;
}

static bool check_symbol(struct renamed_elf *r, const struct elf_section *symbols, size_t index)
{
	const uint8_t *entry = symbols->bytes.data + index * ELF_SYMBOL_SIZE;
	struct pair name = without_ending(symbol_name(r, symbols, index));
	/* Another file may define an undefined symbol, so its name must stay. A function's
	 * __shared__ variables (_ZZ...) only seem undefined. */
	bool is_imported = le16(entry + 6) == SHN_UNDEF && ELF64_ST_BIND(entry[4]) != STB_LOCAL &&
			   !r->elf->relocatable && !span_starts(name.old, "_ZZ");
	size_t old_number, new_number;

	if (ELF64_ST_TYPE(entry[4]) == STT_FILE)
		return true;
	if (is_imported && !pair_equal(name))
		return fail(r->c->err, ST_CORRUPT, "an undefined symbol is renamed");
	if (!table_add(&r->old, name.old, &old_number, r->c->err) ||
	    !table_add(&r->new, mut_view(name.new), &new_number, r->c->err))
		return false;
	return old_number == new_number ||
	       fail(r->c->err, ST_CORRUPT, "symbols that had one name have two, or two have one");
}

static size_t msgpack_length(struct cursor *value)
{
	uint64_t tag = cursor_le(value, 1);

	if (tag == 0xd9)
		return cursor_le(value, 1);
	if (tag == 0xda)
		return __builtin_bswap16((uint16_t)cursor_le(value, 2));
	return tag >> 5 == 5 ? tag & 31 : 0;
}

/* `key` is in MessagePack, and stands at `at`. */
static struct pair string_after(struct pair note, size_t at, const char *key)
{
	struct cursor value = { .rest = span_from(note.old, at + strlen(key)) };
	size_t len = msgpack_length(&value);

	return pair_at(note, cursor_take(&value, len));
}

/* Keys are sorted, so a kernel's .name stands before its .symbol. */
static bool check_note(struct renamed_elf *r, struct pair note)
{
	static const char symbol_key[] = "\247.symbol", name_key[] = "\245.name";

	for (size_t at = 0, end; at < note.old.len; at = end + 1) {
		end = at + span_find(span_from(note.old, at), span_of(symbol_key));
		if (end == note.old.len)
			break;

		struct pair symbol = without_ending(string_after(note, end, symbol_key));
		size_t number = table_find(&r->old, symbol.old);
		bool agrees = number == NOT_IN_TABLE ||
			      number == table_find(&r->new, mut_view(symbol.new));
		struct span entry = span_cut(note.old, 0, end);
		while ((at += span_find(span_from(entry, at), span_of(name_key))) < end) {
			struct pair name = string_after(note, at++, name_key);

			/* An argument that is named like its kernel has its alias too. */
			if (span_equal(name.old, symbol.old))
				agrees &= span_equal(mut_view(name.new), mut_view(symbol.new));
		}
		if (!agrees)
			return fail(r->c->err, ST_CORRUPT,
				    "a kernel's metadata and its symbols have different names");
	}
	return true;
}

static uint32_t word_at(struct span table, uint64_t index)
{
	return span_holds(table, 4 * index, 4) ? le32(table.data + 4 * index) : 0;
}

static bool sysv_hash_finds(struct span table, struct span name, size_t index)
{
	uint32_t buckets = word_at(table, 0), hash = 0;

	for (size_t i = 0; i < name.len; i++) {
		hash = (hash << 4) + name.data[i];
		hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
	}

	uint32_t at = buckets ? word_at(table, 2 + (uint64_t)(hash % buckets)) : 0;
	for (size_t steps = table.len / 4; at && at != index && steps; steps--)
		at = word_at(table, 2 + (uint64_t)buckets + at);
	return at == index;
}

/* `chain` remembers the symbols already seen to be in one chain, so that a long chain does not cost
 * quadratic time. */
static bool gnu_hash_finds(struct span table, struct span name, size_t index, struct range *chain)
{
	uint64_t buckets = word_at(table, 0), first = word_at(table, 1), words = word_at(table, 2);
	uint64_t buckets_at = GNU_HASH_HEADER_SIZE / 4 + 2 * words,
		 chains_at = buckets_at + buckets;
	uint32_t hash = 5381;

	for (size_t i = 0; i < name.len; i++)
		hash = 33 * hash + name.data[i];
	if (!buckets || !words || !span_holds(table, 0, 4 * chains_at))
		return false;

	uint64_t filter = le64(table.data + GNU_HASH_HEADER_SIZE + 8 * (hash / 64 % words));
	size_t start = word_at(table, buckets_at + hash % buckets);
	if (!(filter >> hash % 64 & filter >> (hash >> word_at(table, 3) % 32) % 64 & 1) ||
	    start < first || start > index)
		return false;
	if (chain->from != start)
		*chain = (struct range){ .from = start, .to = start };
	for (; chain->to < index; chain->to++)
		if (word_at(table, chains_at + chain->to - first) & 1)
			return false;
	return (word_at(table, chains_at + index - first) | 1) == (hash | 1);
}

/* A hash table may change in any way, if it still leads to every symbol that it led to. */
static bool check_hash_table(struct renamed_elf *r, const struct elf_section *s)
{
	const struct elf_section *symbols = &r->elf->sections.at[s->link];
	struct pair table = pair_at(r->file, s->bytes);
	struct range old_chain = { 0 }, new_chain = { 0 };
	bool has_renamed = r->is_trimmed;

	for (size_t i = 1; i < symbols->bytes.len / ELF_SYMBOL_SIZE; i++) {
		struct pair name = symbol_name(r, symbols, i);
		bool is_lost =
			s->type == SHT_HASH
				? !sysv_hash_finds(mut_view(table.new), mut_view(name.new), i) &&
					  sysv_hash_finds(table.old, name.old, i)
				: !gnu_hash_finds(mut_view(table.new), mut_view(name.new), i,
						  &new_chain) &&
					  gnu_hash_finds(table.old, name.old, i, &old_chain);

		if (is_lost && name.old.len)
			return fail(r->c->err, ST_CORRUPT,
				    "a hash table does not lead to symbol %zu", i);
		has_renamed |= !pair_equal(name);
	}
	if (has_renamed)
		restore(table);
	return true;
}

static bool check_tables(struct renamed_elf *r)
{
	vec_each(s, &r->elf->sections)
		for (size_t i = 1; is_symbol_table(r, s) && i < s->bytes.len / ELF_SYMBOL_SIZE; i++)
			if (!check_symbol(r, s, i))
				return false;
	vec_each(s, &r->elf->sections) {
		bool is_hash_table = (s->type == SHT_HASH || s->type == SHT_GNU_HASH) &&
				     s->link < r->elf->sections.len &&
				     is_symbol_table(r, &r->elf->sections.at[s->link]);

		if (s->type == SHT_NOTE && !check_note(r, pair_at(r->file, s->bytes)))
			return false;
		if (is_hash_table && !check_hash_table(r, s))
			return false;
	}
	return true;
}

static bool has_changed_names(const struct elf *elf, struct pair file)
{
	vec_each(s, &elf->sections)
		if ((s->type == SHT_STRTAB || s->type == SHT_NOTE) &&
		    !pair_equal(pair_at(file, s->bytes)))
			return true;
	return false;
}

bool check_elf_names(struct checker *c, const struct elf *old, struct pair file, bool is_trimmed)
{
	struct renamed_elf r = { .c = c, .elf = old, .file = file, .is_trimmed = is_trimmed };
	bool ok = !(is_trimmed || has_changed_names(old, file)) || check_tables(&r);

	table_free(&r.old);
	table_free(&r.new);
	return ok;
}

void explain_coverage_symbols(struct pair strings, const struct rehashes *rehashes)
{
	struct span prefix = span_of(COVERAGE_RECORD_PREFIX);

	for (size_t at = 0;
	     (at += span_find(span_from(strings.old, at), prefix)) < strings.old.len;) {
		struct pair rest = pair_from(strings, at += prefix.len);
		uint64_t was = 0, is = 0;
		size_t len = 0;

		for (; len < min_size(rest.old.len, 2 * sizeof was) &&
		       hex_value(rest.old.data[len]) >= 0 && hex_value(rest.new.data[len]) >= 0;
		     len++) {
			was = was << 4 | (uint64_t)hex_value(rest.old.data[len]);
			is = is << 4 | (uint64_t)hex_value(rest.new.data[len]);
		}
		/* A shorter number has room for only the new hash's last digits. */
		vec_each(rehash, rehashes)
			if (len && rehash->to == was && !((rehash->from ^ is) << (64 - 4 * len)))
				restore(pair_cut(rest, 0, len));
	}
}
