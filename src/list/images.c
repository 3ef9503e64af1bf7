/* The code images, with what the default policy finds in each. */
#include "engine/code_pass.h"
#include "list/code_files.h"
#include "list/readable.h"
#include "list/views.h"

struct inspected_file {
	struct findings found;
	size_t first; /* the first file with these bytes, plus 1; 0 if it holds no code */
	size_t first_image, image_count; /* in the listing */
	bool may_be_data;
};

struct image_search {
	const struct lister *lister;
	struct inspected_file *files;
	struct censuses owners; /* of each distinct file */
	struct censuses builds;
};

static bool inspect_file(const struct code_file *file, struct error *err)
{
	const struct image_search *s = file->visit->context;
	struct code_turn *turn = file->turn;
	struct code_request request = { .policy = s->lister->request->policy,
					.skips_host_code = file->host_program };
	struct code_outcome outcome = { 0 };
	bool ok = code_pass(&request, turn->scratch, turn->bytes, &outcome, err);

	s->files[turn->first->file].found = outcome.found;
	s->files[turn->first->file].may_be_data = file->may_be_data;
	for (const struct queued_code *q = turn->first; q; q = q->next_twin)
		s->files[q->file].first = turn->first->file + 1;
	return ok;
}

static bool copy_text(struct listing *listing, const char **text, struct error *err)
{
	if (!*text)
		return true;
	*text = safe_copy(&listing->text, span_of(*text), err);
	return *text != NULL;
}

static bool add_image(const struct lister *l, size_t file, const struct image *image,
		      kind_set holds, struct error *err)
{
	struct listing *listing = l->listing;
	struct listed_image row = { .image = *image, .holds = holds };
	struct span name = span_of(path_base(index_entry(l->index, file)->path));

	if (index_place(l->index, file).role == ROLE_STORED)
		name.len = span_find_byte(name, '.');
	return (row.hash = safe_copy(&listing->text, name, err)) &&
	       copy_text(listing, &row.image.format, err) &&
	       copy_text(listing, &row.image.container, err) &&
	       copy_text(listing, &row.image.entry, err) &&
	       copy_text(listing, &row.image.target, err) &&
	       copy_text(listing, &row.image.build_id, err) &&
	       copy_text(listing, &row.image.first_kernel, err) &&
	       vec_push(&listing->images, err, row);
}

static bool add_images(const struct image_search *s, size_t number, struct error *err)
{
	const struct lister *l = s->lister;
	struct inspected_file *file = &s->files[number];
	kind_set *holds = alloc_array(file->found.images.len, sizeof *holds, err);
	bool ok = holds != NULL;

	if (!ok)
		return false;
	vec_each(finding, &file->found.list) {
		l->unreadable[number] |= finding->kind == KIND_UNREADABLE && !file->may_be_data;
		if (finding->image != NO_IMAGE)
			holds[finding->image] |= KIND_BIT(finding->kind);
	}
	file->first_image = l->listing->images.len;
	for (size_t i = 0; ok && i < file->found.images.len; i++) {
		const struct image *image = &file->found.images.at[i];

		if (file->may_be_data && !image->for_gpu)
			continue;
		if (is_excepted(l, image))
			l->listing->hidden_images++;
		else
			ok = add_image(l, number, image, holds[i], err);
	}
	file->image_count = l->listing->images.len - file->first_image;
	free(holds);
	return ok;
}

/* The same kernels for the same GPU. */
static struct digest purpose_of(const struct image *image)
{
	struct digest digest = digest_of(span_of(image->target ? image->target : ""));
	uint8_t names[8];

	put_le(names, sizeof names, image->kernel_names_hash);
	digest_add(&digest, SPAN_OF_OBJECT(names));
	return digest;
}

static struct digest build_of(const struct image *image)
{
	struct digest digest = purpose_of(image), code = image->code_hash;

	digest_add(&digest, digest_span(&code));
	digest_add(&digest, span_of(image->build_id ? image->build_id : ""));
	return digest;
}

static bool add_copies(struct image_search *s, size_t number, struct error *err)
{
	const struct index *index = s->lister->index;
	struct listing *listing = s->lister->listing;
	const struct inspected_file *file = &s->files[s->files[number].first - 1];
	uint32_t process = index_place(index, number).process;
	struct image_copy copy = {
		.process = process == NO_PROCESS ? NULL : listing->processes.at[process].name,
		.file = safe_copy(&listing->text, span_of(index_entry(index, number)->path), err),
	};

	census_choose_owner(s->owners.at, process);
	census_choose_owner(s->builds.at, process);
	for (size_t i = 0; copy.file && i < file->image_count; i++) {
		struct digest build = build_of(&listing->images.at[file->first_image + i].image);
		struct span key = { .data = (uint8_t *)&copy.image, .len = sizeof copy.image };

		copy.image = file->first_image + i;
		if (!census_add(s->owners.at, key, (struct census_row){ 0 }, NULL, err) ||
		    !census_add(s->builds.at, digest_span(&build), (struct census_row){ 0 }, NULL,
				err) ||
		    !vec_push(&listing->copies, err, copy))
			return false;
	}
	return copy.file != NULL;
}

/* Flags each purpose that more than one build serves. */
static bool compare_builds(const struct listing *listing, struct census *purposes,
			   const struct census *builds, struct error *err)
{
	vec_each(row, &listing->images) {
		struct digest purpose = purpose_of(&row->image), build = build_of(&row->image);
		struct census_row seen = { .first =
						   table_find(&builds->keys, digest_span(&build)) };
		size_t known = table_find(&purposes->keys, digest_span(&purpose));

		seen.flags = known != NOT_IN_TABLE && purposes->rows.at[known].first != seen.first;
		if (!census_add(purposes, digest_span(&purpose), seen, NULL, err))
			return false;
	}
	return true;
}

static bool add_ranks(const struct image_search *s, const struct census *purposes, size_t number,
		      struct error *err)
{
	struct listing *listing = s->lister->listing;
	struct listed_image *row = &listing->images.at[number];
	struct digest purpose = purpose_of(&row->image), build = build_of(&row->image);
	const struct ranks *loaders = census_ranks(
		s->builds.at, table_find(&s->builds.at->keys, digest_span(&build)), listing, err);

	if (!loaders || !(row->ranks = census_ranks(s->owners.at, number, listing, err)))
		return false;
	row->loaded_by = max_size(loaders->processes.len, 1);
	row->other_build =
		row->image.kernels && row->loaded_by < listing->processes_with_code &&
		purposes->rows.at[table_find(&purposes->keys, digest_span(&purpose))].flags;
	return true;
}

static size_t count_processes_with_code(const struct listing *listing)
{
	size_t count = 0;

	vec_each(copy, &listing->copies)
		count += copy == listing->copies.at || copy->process != copy[-1].process;
	return min_size(count, max_size(listing->processes.len, 1));
}

static bool make_rows(struct image_search *s, struct error *err)
{
	struct listing *listing = s->lister->listing;
	struct censuses purposes = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < index_file_count(s->lister->index); i++) {
		if (s->files[i].first == i + 1)
			ok = add_images(s, i, err);
		if (ok && s->files[i].first)
			ok = add_copies(s, i, err);
	}
	listing->processes_with_code = count_processes_with_code(listing);
	ok = ok && censuses_start(&purposes, 1, 0, err) &&
	     compare_builds(listing, purposes.at, s->builds.at, err);
	for (size_t i = 0; ok && i < listing->images.len; i++)
		ok = add_ranks(s, purposes.at, i, err);
	censuses_free(&purposes);
	return ok;
}

bool list_images(const struct lister *l, struct error *err)
{
	size_t files = index_file_count(l->index), processes = l->listing->processes.len;
	struct image_search s = { .lister = l };
	struct code_visit visit = { .request = l->request, .each = inspect_file, .context = &s };
	bool ok = (s.files = alloc_array(files, sizeof *s.files, err)) &&
		  censuses_start(&s.owners, 1, processes, err) &&
		  censuses_start(&s.builds, 1, processes, err) &&
		  visit_stored_code(l->index, &visit, err) && make_rows(&s, err) &&
		  match_images(l, err);

	for (size_t i = 0; s.files && i < files; i++)
		findings_free(&s.files[i].found);
	free(s.files);
	censuses_free(&s.owners);
	censuses_free(&s.builds);
	return ok;
}
