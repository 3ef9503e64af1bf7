/* Checks each link, and so learns which new file takes an old one's place. */
#include "compare/claims.h"

#include <inttypes.h>

struct link_check {
	struct session *s;
	const struct process_pair *process;
	struct error *err;
};

static bool is_unchanged(const struct link *link)
{
	return hash_order(link->old, link->new) == 0;
}

/* Whether the hash stands where the call table knows of none. */
static bool is_stray(const struct link *link)
{
	return link->use == USE_UNKNOWN || link->use == USE_IN_TAIL;
}

static bool is_misread(const struct link_check *f, const struct link *link)
{
	return f->process->may_be_misread && hash_is_none(link->new);
}

static size_t old_target(const struct link_check *f, const struct link *link)
{
	struct field field = { .type = (uint8_t)link->type };

	return field_reference(&f->process->events, &field, link->old);
}

static size_t new_target(const struct link_check *f, const struct link *link, size_t old_file)
{
	return process_find(f->process->new, f->s->old->places[old_file].store, link->new);
}

static bool pair_with(struct link_check *f, size_t *counterpart, size_t new_file)
{
	if (new_file == NO_FILE)
		return fail(f->err, ST_CORRUPT, "it names a file that is missing");
	if (*counterpart != NO_FILE && *counterpart != new_file)
		return fail(f->err, ST_CORRUPT,
			    "it names another file than other references to the same one do");
	*counterpart = new_file;
	return true;
}

/* A size of 0 has a meaning of its own, and a file's length may have been misstated before. */
static bool check_size(struct link_check *f, const struct link *link, size_t old_file,
		       size_t new_file)
{
	uint64_t size = link->old_size;

	if (size && new_file != NO_FILE &&
	    entry_of(f->s->old, old_file)->size != entry_of(f->s->new, new_file)->size)
		size = entry_of(f->s->new, new_file)->size;
	if (link->use == USE_IN_TAIL && link->new_size == link->old_size)
		return true;
	/* After two scrubs in a row, it can be the length that the first one left. */
	if (size && hash_is_none(link->new) && old_file != NO_FILE && link->new_size &&
	    link->new_size <= 2 * entry_of(f->s->old, old_file)->size)
		return true;
	return link->new_size == size ||
	       fail(f->err, ST_CORRUPT,
		    "its size field is not the length of the file that it names");
}

static bool follow_code(struct link_check *f, const struct link *link, size_t old_file)
{
	struct file_links *file = &f->s->files[old_file];
	size_t new_file = new_target(f, link, old_file);

	if (hash_is_none(link->new)) {
		file->uses_given_up |= USE_BIT(link->use);
		return check_size(f, link, old_file, NO_FILE);
	}
	file->uses |= USE_BIT(link->use);
	return pair_with(f, &file->code, new_file) && check_size(f, link, old_file, new_file);
}

static bool follow_data(struct link_check *f, const struct link *link, size_t old_file)
{
	struct file_links *file = &f->s->files[old_file];

	if (withholds_buffers(f->s) && (link->use == USE_EXPECTED || is_misread(f, link))) {
		file->uses_given_up |= USE_BIT(link->use);
		return hash_is_none(link->new) ||
		       fail(f->err, ST_CORRUPT, "an expected download still has a hash");
	}
	if (!withholds_buffers(f->s) && !is_unchanged(link)) {
		file->uses_given_up |= USE_BIT(link->use);
		return fail(f->err, ST_CORRUPT,
			    "a buffer's hash changed, which only --remove buffer would explain");
	}
	file->uses |= USE_BIT(link->use);
	return pair_with(f, &file->data, new_target(f, link, old_file));
}

static bool follow_kept(struct link_check *f, const struct link *link, size_t old_file)
{
	struct kept_link kept = { .old = old_file,
				  .new = new_target(f, link, old_file),
				  .kept = link->kept };

	f->s->files[old_file].uses_given_up |= USE_BIT(link->use);
	if (kept.new == NO_FILE)
		return fail(f->err, ST_CORRUPT, "the buffer that --keep-data names is gone");
	return vec_push(&f->s->kept_links, f->err, kept);
}

/* A hash of unknown meaning follows its file. A buffer that it names counts as an input. */
static bool follow_stray(struct link_check *f, const struct link *link, size_t old_file)
{
	const struct file_links *file = &f->s->files[old_file];
	bool is_code = (file->uses | file->uses_given_up) & USES_OF_CODE;
	struct link input = *link;

	if (hash_is_none(link->new) && (file->uses_given_up || link->use == USE_IN_TAIL))
		return true;
	if (!is_code && file->data == NO_FILE &&
	    !stored_file_is_code(f->s->old, old_file, &is_code, f->err))
		return false;
	if (is_code && (file->data == NO_FILE || file->data != new_target(f, link, old_file)))
		return follow_code(f, link, old_file);
	input.use = USE_UPLOAD;
	return follow_data(f, &input, old_file);
}

/* The original lacked the file that the link names, and the result must not gain one. */
static bool check_dangling(struct link_check *f, const struct link *link)
{
	/* A capture that was recorded without buffer contents has a flag in its header, and a
	 * reserved value in both halves of each hash. */
	bool is_reserved = f->process->events.has_unknown_flag && link->old.lo == link->old.hi;
	bool must_forget = link->type == FIELD_DATA && withholds_buffers(f->s) && !is_stray(link) &&
			   !is_reserved && link->kept != KEPT_WHOLE;
	bool may_forget = link->use == USE_FAT_BINARY && hash_is_none(link->new) &&
			  rules_allow(&f->s->policy->rules, on_request(KIND_UNUSED));
	struct hash wanted = link->old;

	if (must_forget && link->use != USE_EXPECTED && !is_misread(f, link))
		wanted = content_hash((struct span){ 0 });
	else if (must_forget || may_forget)
		wanted = (struct hash){ 0 };
	if (hash_order(link->new, wanted) != 0)
		return fail(f->err, ST_CORRUPT, "the hash of a file that the original lacks %s",
			    is_unchanged(link) ? "is not withheld" : "changed");
	return check_size(f, link, NO_FILE, NO_FILE);
}

static void note_registration(struct link_check *f, size_t old_file, uint64_t sequence)
{
	f->s->files[old_file].registered_at =
		min_size(f->s->files[old_file].registered_at, sequence);
}

static bool follow(struct link_check *f, const struct counted_link *counted)
{
	const struct link *link = &counted->link;
	size_t old_file = old_target(f, link);

	if (link->is_cut) {
		if (old_file != NO_FILE)
			f->s->files[old_file].is_named_behind_cut = true;
		/* Under --only-events, a later record that stays may have found a name in it. */
		if (old_file != NO_FILE && link->use == USE_FAT_BINARY && f->process->kept.count &&
		    counted->sequence < f->process->last_sequence)
			note_registration(f, old_file, counted->sequence);
		return true;
	}
	if (old_file == NO_FILE)
		return check_dangling(f, link);
	if (link->type == FIELD_DATA && !is_stray(link))
		return (link->kept ? follow_kept : follow_data)(f, link, old_file);
	if (link->use == USE_FAT_BINARY)
		note_registration(f, old_file, counted->sequence);
	f->s->result->references += counted->count;
	return is_stray(link) ? follow_stray(f, link, old_file) : follow_code(f, link, old_file);
}

static bool follow_all(struct link_check *f, bool strays)
{
	vec_each(piece, &f->process->pieces) {
		vec_each(counted, &piece->links) {
			if (is_stray(&counted->link) != strays || follow(f, counted))
				continue;
			error_prefix(f->err, "record %" PRIu64, counted->sequence);
			if (!note_log_difference(f->s, f->s->result, f->process, f->err))
				return false;
		}
	}
	return true;
}

bool follow_links(struct session *s, struct error *err)
{
	for (size_t i = 0; i < s->old->processes.len; i++) {
		struct link_check f = { .s = s, .process = &s->processes[i], .err = err };

		if (!f.process->is_skipped && !(follow_all(&f, false) && follow_all(&f, true)))
			return false;
	}
	return true;
}
