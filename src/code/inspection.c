#include "code/inspection.h"

#include "code/paths.h"

#define FOLDERS_PER_FILE 256

struct inspection inspection_start(const struct rules *rules, struct workspace *work,
				   struct findings *found, struct error *err)
{
	return (struct inspection){
		rules, work, found, err, .image = NO_IMAGE, .container = "none"
	};
}

void workspace_free(struct workspace *work)
{
	codec_free(&work->codec);
	matcher_free(&work->matcher);
	buf_free(&work->plain);
	buf_free(&work->packed);
}

static const char *shown_value(struct inspection *ins, struct span value)
{
	value = span_from(value, span_zeros(value));

	char *copy = arena_copy(&ins->found->text,
				span_cut(value, 0, min_size(value.len, VALUE_SHOWN)), ins->err);
	for (size_t i = 0; copy && i + 1 < min_size(value.len, VALUE_SHOWN); i++)
		if (!copy[i] && copy[i + 1])
			copy[i] = ' ';
	return copy;
}

bool inspection_report(struct inspection *ins, struct sighting seen, bool *edit_ret)
{
	enum action action = rules_decide(ins->rules, seen.kind, seen.remedy);
	struct finding finding = { seen.offset, seen.size, ins->section, seen.why,
				   .image = ins->image };

	if (ins->image != NO_IMAGE && !action_edits(action)) {
		if (seen.kind == KIND_OTHER_PATH)
			inspection_image(ins)->staying_paths += le64(digest_of(seen.value).bytes);
		if (seen.kind == KIND_MATCH)
			inspection_image(ins)->staying_matches += le64(digest_of(seen.value).bytes);
	}
	if (ins->image < ins->accepted_len && ins->accepted[ins->image] & KIND_BIT(seen.kind))
		action = ACTION_ACCEPTED;
	if (ins->rules->want_values && seen.value.len && ins->found->list.len < FINDINGS_LOCATED &&
	    !(finding.value = shown_value(ins, seen.value)))
		return false;
	finding.kind = (uint8_t)seen.kind;
	finding.remedy = (uint8_t)seen.remedy;
	finding.action = (uint8_t)action;
	*edit_ret = action_edits(action);
	ins->edits += *edit_ret;
	ins->staying += !*edit_ret;
	return findings_add(ins->found, finding, ins->err);
}

bool inspection_report_fixed(struct inspection *ins, struct sighting seen)
{
	bool edit;

	seen.remedy = REMEDY_NONE;
	return inspection_report(ins, seen, &edit);
}

bool inspection_unreadable(struct inspection *ins, uint64_t offset, uint64_t size)
{
	if (ins->err->status != ST_CORRUPT)
		return false;

	struct sighting seen = { KIND_UNREADABLE, REMEDY_ON_REQUEST, offset, size };
	size_t edits = ins->edits;
	bool edit;

	/* The remedy is to leave the whole file out, which is no edit of its bytes. */
	seen.why = arena_copy(&ins->found->text, span_of(ins->err->text), ins->err);
	bool ok = seen.why && inspection_report(ins, seen, &edit);
	ins->edits = edits;
	return ok;
}

bool inspection_begin_image(struct inspection *ins, const char *format, size_t size)
{
	ins->image = (uint32_t)ins->found->images.len;
	ins->section = NULL;
	return vec_push(&ins->found->images, ins->err,
			(struct image){ format, ins->container, ins->entry, .size = size });
}

struct image *inspection_image(struct inspection *ins)
{
	assert(ins->image < ins->found->images.len);
	return &ins->found->images.at[ins->image];
}

bool inspection_add_kernel(struct inspection *ins, struct span name)
{
	struct image *image = inspection_image(ins);

	image->kernel_names_hash += le64(digest_of(name).bytes);
	if (image->kernels++ || !ins->rules->want_values)
		return true;
	return (image->first_kernel = shown_value(ins, name)) != NULL;
}

bool inspection_add_folder(struct inspection *ins, struct span folder)
{
	struct strings *folders = &ins->found->folders;

	if (!ins->rules->want_folders || folders->len == FOLDERS_PER_FILE || is_masked(folder) ||
	    span_starts(folder, "/usr/") || span_starts(folder, "/opt/rocm"))
		return true;
	folder = span_string(span_cut(folder, 0, min_size(folder.len, VALUE_SHOWN)));
	vec_each(known, folders)
		if (span_is(folder, *known))
			return true;

	const char *copy = arena_copy(&ins->found->text, folder, ins->err);
	return copy && vec_push(folders, ins->err, copy);
}

const char *inspection_label(struct inspection *ins, struct span name)
{
	name = span_cut(name, 0, min_size(name.len, VALUE_SHOWN));
	vec_each(pattern, &ins->rules->patterns) {
		struct range hit;

		if (!pattern_find(pattern, &ins->work->matcher, &ins->rules->limits, name, 0, 0,
				  &hit, ins->err))
			return NULL;
		if (hit.from < name.len && !ins->rules->want_values)
			return "(hidden)";
	}
	return arena_copy(&ins->found->text, name, ins->err);
}
