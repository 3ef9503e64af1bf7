#include "list/code_visit.h"

#include "base/text.h"
#include "code/embedded.h"
#include "engine/open.h"

struct visiting {
	const struct code_visit *visit;
	const struct tree *tree;
	const struct index *index; /* NULL for private files */
};

static bool take_turn(struct code_turn *turn, struct error *err)
{
	const struct visiting *v = turn->context;
	bool is_stored = v->index && index_place(v->index, turn->first->file).role == ROLE_STORED;
	struct code_file file = {
		.visit = v->visit,
		.tree = v->tree,
		.turn = turn,
		.host_program = !is_stored && code_is_host_program(buf_span(turn->bytes)),
		.may_be_data = true,
	};

	for (const struct queued_code *q = turn->first; q; q = q->next_equal)
		file.may_be_data &= q->may_be_data;
	return v->visit->each(&file, err);
}

static bool run_queue(struct visiting *v, struct code_queue *queue, struct error *err)
{
	const struct list_request *request = v->visit->request;
	struct code_work work = { .tree = v->tree,
				  .limits = &request->policy->rules.limits,
				  .resources = request->resources,
				  .phase = "reading code",
				  .each = take_turn,
				  .context = v };

	return code_queue_run(queue, &work, err);
}

bool is_named_as_code(const struct index *index, size_t file)
{
	return index_place(index, file).store == STORE_CODE_OBJECTS ||
	       index->files[file].uses & USES_OF_CODE || index->files[file].is_also_code_object;
}

bool visit_stored_code(const struct index *index, const struct code_visit *visit, struct error *err)
{
	struct visiting v = { .visit = visit, .tree = &index->capture->tree, .index = index };
	struct code_queue queue = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < index_file_count(index); i++) {
		enum role role = index_place(index, i).role;

		if (role != ROLE_STORED && role != ROLE_CODE_FILE)
			continue;
		if (visit->wants && !visit->wants(visit->context, index_entry(index, i)))
			continue;

		bool may_be_data = role == ROLE_STORED && !is_named_as_code(index, i);
		ok = vec_push(&queue, err,
			      (struct queued_code){ .file = i, .may_be_data = may_be_data });
	}
	ok = ok && run_queue(&v, &queue, err);
	free(queue.at);
	return ok;
}

static bool queue_private_files(const struct tree *tree, struct code_queue *queue,
				struct error *err)
{
	struct buf head = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < tree->entries.len; i++) {
		if (tree->entries.at[i].type != ENTRY_FILE)
			continue;
		ok = tree_load(tree, &tree->entries.at[i], CODE_HEAD_SIZE, &head, err);
		if (ok && code_format_of(buf_span(&head)) != CODE_UNKNOWN)
			ok = vec_push(queue, err, (struct queued_code){ .file = i });
	}
	buf_free(&head);
	if (ok && tree->type == TREE_FILE && !queue->len)
		return fail(err, ST_REFUSED, "%s: holds no code to match", tree->name);
	return ok;
}

static bool visit_path(const char *path, const struct code_visit *visit, struct error *err)
{
	struct tree tree = TREE_EMPTY;
	struct visiting v = { .visit = visit, .tree = &tree };
	struct code_queue queue = { 0 };
	struct listing_rules rules = {
		.limits = &visit->request->policy->rules.limits,
		.spool_folder = destination_spool_folder(NULL, path, &tree.text, err),
		.wanted_name = EVENTS_NAME,
		.wants_content = input_may_be_code,
		.find_code = embedded_find,
	};
	bool ok = rules.spool_folder && tree_open(&tree, path, err) &&
		  tree_list(&tree, &rules, err) && queue_private_files(&tree, &queue, err) &&
		  run_queue(&v, &queue, err);

	free(queue.at);
	tree_close(&tree);
	return ok;
}

bool visit_private_code(const struct strings *paths, const struct code_visit *visit,
			struct error *err)
{
	vec_each(path, paths)
		if (!visit_path(*path, visit, err))
			return false;
	return true;
}

void census_take_owners(struct census *census, const struct index *index,
			const struct code_file *file)
{
	census_choose_owner(census, NO_PROCESS);
	for (const struct queued_code *q = file->turn->first; q; q = q->next_equal)
		census_add_owner(census, index_place(index, q->file).process);
}

bool walk_file(struct file_walk *walk, struct code_visitor visitor)
{
	const struct code_file *file = walk->file;

	visitor.context = walk;
	visitor.skips_host_code = file->host_program;
	return code_walk(buf_span(file->turn->bytes), &visitor,
			 &file->visit->request->policy->rules.limits, &file->turn->scratch->walk,
			 walk->err);
}

struct kernel_walk {
	struct file_walk walk;
	image_fn *each;
	struct buf names;   /* of the kernels of all parts that are open, outermost first */
	VEC(size_t) starts; /* of each of those parts in `names` */
};

static bool enter_part(void *context, const struct code_part *part)
{
	struct kernel_walk *w = context;

	(void)part;
	return vec_push(&w->starts, w->walk.err, w->names.len);
}

static bool note_symbol(void *context, enum symbol_type type, struct span name)
{
	struct kernel_walk *w = context;

	if (type != SYMBOL_KERNEL)
		return true;
	return buf_append(&w->names, span_string(name), w->walk.err) &&
	       buf_append(&w->names, SPAN_OF_OBJECT(""), w->walk.err);
}

/* Readers hash the instructions only for a visitor that takes regions. */
static bool pass_region(void *context, const struct region *region)
{
	(void)context;
	(void)region;
	return true;
}

static bool leave_part(void *context, const struct code_part *part)
{
	struct kernel_walk *w = context;
	size_t start = w->starts.at[--w->starts.len];
	struct span id = part->facts.build_id;
	char build_id[2 * BUILD_ID_SHOWN + 1];
	struct walked_image walked = { .image = { .format = code_format_name(part->format),
						  .build_id = span_is_zero(id) ? NULL : build_id,
						  .size = part->bytes.len,
						  .for_gpu = part->facts.for_gpu,
						  .code_hash = part->facts.code_hash,
						  .origin = part->facts.origin },
				       .format = part->format,
				       .part = part,
				       .kernels = span_from(buf_span(&w->names), start) };

	w->names.len = start;
	if (!part->is_image || (part->format == CODE_UNKNOWN && w->walk.file->may_be_data))
		return true;
	hex_encode(span_cut(id, 0, min_size(id.len, BUILD_ID_SHOWN)), build_id);
	for (struct span rest = walked.kernels; rest.len; walked.image.kernels++)
		walked.image.kernel_names_hash += le64(digest_of(next_name(&rest)).bytes);
	return w->each(w->walk.file, &walked, w->walk.err);
}

bool walk_images(const struct code_file *file, bool hashed, image_fn *each, struct error *err)
{
	struct kernel_walk w = { .walk = { .file = file, .err = err }, .each = each };
	struct code_visitor visitor = { .enter = enter_part,
					.region = hashed ? pass_region : NULL,
					.symbol = note_symbol,
					.leave = leave_part };
	bool ok = walk_file(&w.walk, visitor);

	buf_free(&w.names);
	free(w.starts.at);
	return ok;
}
