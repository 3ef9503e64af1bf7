/* Pairs every file of the original with its counterpart, and reports the files of either side that
 * are left over. */
#include "compare/claims.h"

struct pairing {
	struct session *s;
	struct claims claims;
	struct files orphans; /* see pair_orphans */
	struct error *err;
};

static bool add_claim(struct pairing *p, enum claim_type type, size_t old, size_t new)
{
	if (new != NO_FILE)
		p->s->is_paired[new] = true;
	return vec_push(&p->claims, p->err, (struct claim){ .type = type, .old = old, .new = new });
}

static bool differs(struct pairing *p, const struct capture *side, size_t file, const char *how)
{
	error_set(p->err, ST_CORRUPT, "%s", how);
	return note_difference(p->s, p->s->result, side, file, p->err);
}

static size_t namesake_of(const struct session *s, size_t file)
{
	const struct entry *old = entry_of(s->old, file);
	const struct entry *new = old->outside ? NULL : tree_find(&s->new->tree, old->path);

	return new ? file_of(s->new, new) : NO_FILE;
}

static bool claim_named(struct pairing *p, size_t file)
{
	struct session *s = p->s;
	const struct file_links *links = &s->files[file];
	use_set uses = links->uses | links->uses_given_up;
	bool is_withheld = withholds_buffers(s) &&
			   entry_of(s->old, file)->size >= s->policy->keep_buffers_below;
	bool is_same_as_data = links->code == links->data && !is_withheld;

	s->result->buffers += (uses & USES_OF_DATA) != 0;
	s->result->code_files += (uses & ~USES_OF_DATA) != 0;
	if (links->data != NO_FILE &&
	    !add_claim(p, is_withheld ? CLAIM_WITHHELD : CLAIM_SAME_BYTES, file, links->data))
		return false;
	if (links->code != NO_FILE && !is_same_as_data &&
	    !add_claim(p, CLAIM_SCRUBBED_CODE, file, links->code))
		return false;
	if (links->uses_given_up & ~USES_OF_DATA)
		return add_claim(p, CLAIM_MAY_GO, file, NO_FILE);
	return true;
}

/* For a stored file that no record names. These come last, since a withheld buffer may have got the
 * same name as one of them. */
static bool claim_unnamed(struct pairing *p, size_t file)
{
	struct session *s = p->s;
	size_t namesake = namesake_of(s, file);
	bool is_cut = s->files[file].is_named_behind_cut, is_code;

	if (!stored_file_is_code(s->old, file, &is_code, p->err))
		return false;
	s->result->code_files += is_code;
	s->result->buffers += !is_code;
	if (namesake == NO_FILE && is_code)
		return vec_push(&p->orphans, p->err, file);
	if (namesake == NO_FILE)
		return is_cut || add_claim(p, CLAIM_MAY_GO, file, NO_FILE);
	if (!is_code && !s->is_paired[namesake] && (is_cut || withholds_buffers(s)) &&
	    !differs(p, s->old, file, "is still there, though no record that stays names it"))
		return false;
	return add_claim(p, CLAIM_SAME_BYTES, file, namesake);
}

static bool claim_other(struct pairing *p, size_t file)
{
	struct session *s = p->s;
	enum role role = s->old->places[file].role;
	size_t namesake = s->old->tree.type == TREE_FILE ? 0 : namesake_of(s, file);

	/* compare_notes has judged the new note. What had its name, and was none, is a foreign
	 * file. */
	if (s->has_new_note && strcmp(entry_of(s->old, file)->path, NOTE_NAME) == 0)
		return s->old_note.exists || add_claim(p, CLAIM_MAY_GO, file, NO_FILE);
	if (namesake == NO_FILE)
		return add_claim(p, CLAIM_MAY_GO, file, NO_FILE);
	switch (role) {
	case ROLE_EVENTS:
		s->is_paired[namesake] = true;
		return true;
	case ROLE_MANIFEST:
		return add_claim(p, CLAIM_MANIFEST, file, namesake);
	case ROLE_REGIONS:
		return add_claim(p,
				 rules_allow(&s->policy->rules, on_request(KIND_TIMING))
					 ? CLAIM_FLAT_REGIONS
					 : CLAIM_SAME_BYTES,
				 file, namesake);
	case ROLE_CODE_FILE:
		s->result->code_files++;
		return add_claim(p, CLAIM_SCRUBBED_CODE, file, namesake);
	default:
		return add_claim(p, CLAIM_SAME_BYTES, file, namesake);
	}
}

/* Folders come and go with their files; signatures are for check_signatures. */
static bool is_incidental(enum role role)
{
	return role == ROLE_FOLDER || role == ROLE_SHARD || role == ROLE_SIGNING;
}

static bool needs_claim(const struct session *s, size_t file)
{
	const struct process_pair *process = process_of(s, file);
	enum role role = s->old->places[file].role;

	if (process && (process->must_go || process->is_skipped))
		return false;
	return !is_incidental(role);
}

static bool is_unnamed(const struct session *s, size_t file)
{
	return s->old->places[file].role == ROLE_STORED && !s->files[file].uses &&
	       !s->files[file].uses_given_up;
}

static bool claim_kept(struct pairing *p, const struct kept_link *link)
{
	bool is_whole = link->kept == KEPT_WHOLE ||
			entry_of(p->s->old, link->old)->size < p->s->policy->keep_buffers_below;

	if (!add_claim(p, is_whole ? CLAIM_SAME_BYTES : CLAIM_WITHHELD, link->old, link->new))
		return false;
	p->claims.at[p->claims.len - 1].kept = link->kept;
	return true;
}

static bool make_claims(struct pairing *p)
{
	struct session *s = p->s;

	vec_each(link, &s->kept_links)
		if (!claim_kept(p, link))
			return false;
	for (size_t i = 0; i < s->old->tree.entries.len; i++) {
		if (!needs_claim(s, i) || is_unnamed(s, i))
			continue;
		if (!(s->old->places[i].role == ROLE_STORED ? claim_named : claim_other)(p, i))
			return false;
	}
	for (size_t i = 0; i < s->old->tree.entries.len; i++)
		if (needs_claim(s, i) && is_unnamed(s, i) && !claim_unnamed(p, i))
			return false;
	if (!pair_orphans(s, &p->orphans, p->err))
		return false;
	vec_each(orphan, &p->orphans)
		if (!s->files[*orphan].is_named_behind_cut &&
		    !add_claim(p, CLAIM_MAY_GO, *orphan, NO_FILE))
			return false;
	return true;
}

/* A process that differs as a whole is reported once, so its new files count as paired. */
static void pair_files_of_skipped(struct session *s)
{
	for (size_t i = 0; i < s->old->processes.len; i++) {
		const struct process_pair *process = &s->processes[i];

		if (!process->new || !(process->must_go || process->is_skipped))
			continue;
		for (size_t file = 0; file < s->new->tree.entries.len; file++)
			s->is_paired[file] |= s->new->places[file].process ==
					      (uint32_t)(process->new - s->new->processes.at);
	}
}

static bool note_outcomes(struct pairing *p)
{
	struct session *s = p->s;

	vec_each(claim, &p->claims)
		if (!differences_append(s->result, &claim->refutation, p->err))
			return false;
	pair_files_of_skipped(s);
	for (size_t i = 0; i < s->new->tree.entries.len; i++)
		if (!s->is_paired[i] && !is_incidental(s->new->places[i].role) &&
		    !differs(p, s->new, i, "is only in the scrubbed capture"))
			return false;
	return true;
}

bool compare_files(struct session *s, struct error *err)
{
	struct pairing p = { .s = s, .err = err };
	bool ok = make_claims(&p) && claims_try(s, &p.claims, err) && note_outcomes(&p);

	claims_free(&p.claims);
	free(p.orphans.at);
	return ok;
}
