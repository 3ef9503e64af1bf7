/* A kernel's metadata goes with its descriptor, and a printf format once no instruction holds its
 * hash. The origin must be that of the old image. */
#include "code/amdgpu/decode.h"
#include "code/elf/fewer_notes.h"
#include "code/elf/kernel_metadata.h"
#include "code/elf/symbols.h"
#include "compare/code/formats.h"
#include "compare/code/trimmed.h"

struct entries {
	struct metadata_entry *at;
	size_t len, cap;
};

static bool list_entries(const struct elf_section *section, struct entries *entries_ret,
			 struct error *err)
{
	struct kernel_metadata metadata = { 0 };
	struct elf_note note;
	bool ok = true;

	for (struct cursor rest = { .rest = section->bytes }; ok && !span_is_zero(rest.rest);) {
		metadata.entries.len = 0;
		ok = elf_next_note(section, &rest, &note, err) &&
		     (!elf_note_is_metadata(&note) ||
		      kernel_metadata_parse(note.content, &metadata, err));
		vec_each(entry, &metadata.entries)
			ok = ok && vec_push(entries_ret, err, *entry);
	}
	kernel_metadata_free(&metadata);
	return ok;
}

/* Names and paths in an entry may have changed, but not its length. */
static bool is_same_entry(const struct trimming *t, const struct metadata_entry *old,
			  const struct metadata_entry *new)
{
	uint64_t old_hash, new_hash;

	if (old->bytes.len != new->bytes.len || old->is_format != new->is_format)
		return false;
	if (old->is_format)
		return format_hash(old, &old_hash) == format_hash(new, &new_hash) &&
		       old_hash == new_hash;
	return table_has(&t->staying_names, old->symbol) ||
	       (!table_has(&t->gone_names, old->symbol) && span_equal(old->symbol, new->symbol));
}

/* Whether code that stays holds these bytes. With none given, whether any code stays. */
static bool code_has(const struct trimming *t, struct span bytes)
{
	vec_each(s, &t->old->sections) {
		struct span code = mut_view(pair_at(t->left, s->bytes).new);

		if (s->flags & SHF_EXECINSTR &&
		    (bytes.len ? span_find(code, bytes) < code.len : without_padding(code) != 0))
			return true;
	}
	return false;
}

static bool entry_may_go(const struct trimming *t, const struct metadata_entry *entry)
{
	uint8_t low[4];
	uint64_t hash;

	if (!entry->is_format)
		return !entry->runs_unasked && !entry->is_enqueued &&
		       !table_has(&t->staying_names, entry->symbol);

	bool is_hashed = format_hash(entry, &hash);
	put_le(low, sizeof low, hash);
	return !code_has(t, span_cut(SPAN_OF_OBJECT(low), 0, is_hashed ? sizeof low : 0));
}

static bool find_gone(const struct trimming *t, const struct entries *old,
		      const struct entries *new, struct ranges *gone_ret)
{
	size_t next = 0;

	vec_each(entry, old) {
		if (next < new->len && is_same_entry(t, entry, &new->at[next]))
			next++;
		else if (!entry_may_go(t, entry))
			return fail(t->c->err, ST_CORRUPT, "metadata is gone that replay may need");
		else if (!ranges_add(gone_ret, (size_t)(entry->bytes.data - t->file.old.data),
				     entry->bytes.len, t->c->err))
			return false;
	}
	return next == new->len ||
	       fail(t->c->err, ST_CORRUPT, "the metadata has a kernel that is gone or new");
}

/* The length of the origin's note, which fills the room that metadata has left; 0 if there is none.
 */
static size_t origin_note_len(const struct elf_section *section)
{
	struct elf_note note;
	struct error damage;

	for (struct cursor rest = { .rest = section->bytes };
	     !span_is_zero(rest.rest) && elf_next_note(section, &rest, &note, &damage);)
		if (elf_note_is_origin(&note))
			return note.whole.len;
	return 0;
}

bool has_lost_metadata(const struct elf_section *old, struct pair file)
{
	struct elf_section new = *old;

	new.bytes = mut_view(pair_at(file, old->bytes).new);
	return old->type == SHT_NOTE && origin_note_len(&new) > origin_note_len(old);
}

static bool follow_section(const struct trimming *t, const struct elf_section *old,
			   const struct origin *origin)
{
	struct elf_section new = *old, left = *old;
	struct entries old_entries = { 0 }, new_entries = { 0 };
	struct ranges gone = { 0 };
	struct error *err = t->c->err;

	new.bytes = mut_view(pair_at(t->file, old->bytes).new);
	left.bytes = mut_view(pair_at(t->left, old->bytes).new);

	bool ok =
		list_entries(old, &old_entries, err) && list_entries(&new, &new_entries, err) &&
		find_gone(t, &old_entries, &new_entries, &gone) &&
		(!origin_note_len(&new) || notes_leave_out(&left, &gone, origin, t->left.new, err));
	free(old_entries.at);
	free(new_entries.at);
	free(gone.at);
	return ok;
}

static bool add_kernel(void *context, const struct elf_symbol *symbol)
{
	struct span name = elf_kernel_name(symbol);

	((struct image *)context)->kernel_names_hash += name.len ? le64(digest_of(name).bytes) : 0;
	return true;
}

bool origin_of_elf(const struct elf *elf, struct origin *origin_ret, struct error *err)
{
	struct image image = { .size = elf->bytes.len };
	uint32_t definitions = SHT_SYMTAB;

	*origin_ret = elf_origin(elf);
	if (origin_is_known(origin_ret))
		return true;
	vec_each(s, &elf->sections) {
		if (s->flags & SHF_EXECINSTR && s->bytes.len)
			digest_add(&image.code_hash, s->bytes);
		if (s->type == SHT_DYNSYM)
			definitions = SHT_DYNSYM;
	}
	if (!elf_each_symbol(elf, definitions, add_kernel, &image, err))
		return false;
	origin_ret->identity = image_identity(&image);
	return code_tag_of(image.code_hash, &origin_ret->code_tag, err);
}

/* Under --rename the identity is of the aliases, those of the kernels that went included, and
 * cannot be checked. Nor can the sums, which depend on what a scrub finds. */
static bool check_origin(const struct trimming *t, const struct origin *is)
{
	struct origin was;

	if (!origin_of_elf(t->old, &was, t->c->err))
		return false;

	bool has_sums = is->paths != was.paths || is->matches != was.matches;
	if ((origin_is_known(is) && !t->c->map && !digests_equal(is->identity, was.identity)) ||
	    (!span_is_zero(SPAN_OF_OBJECT(is->code_tag)) &&
	     !digests_equal(is->code_tag, was.code_tag)))
		return fail(t->c->err, ST_CORRUPT, "a trimmed image names another origin");
	return !has_sums || t->c->has_acceptances ||
	       fail(t->c->err, ST_CORRUPT,
		    "a trimmed image remembers accepted values; compare needs the policy file");
}

bool follow_notes(const struct trimming *t)
{
	struct elf new = { 0 };
	bool ok = elf_parse(mut_view(t->file.new), &t->c->rules->limits, &new, t->c->err);
	struct origin origin = elf_origin(&new);

	elf_free(&new);
	ok = ok && check_origin(t, &origin);
	vec_each(s, &t->old->sections)
		ok = ok && (s->type != SHT_NOTE || follow_section(t, s, &origin));
	return ok;
}
