#include "base/result.h"

static struct located_finding locate(const struct result_file *file, const struct findings *part,
				     size_t index)
{
	const struct finding *finding = &part->list.at[index];

	return (struct located_finding){
		.finding = finding,
		.file = file,
		.image = finding->image == NO_IMAGE ? NULL : &part->images.at[finding->image],
	};
}

bool result_next_finding(const struct result *result, struct result_cursor *cursor,
			 struct located_finding *located_ret)
{
	for (; cursor->file < result->files.len; cursor->file++, cursor->next = 0) {
		const struct result_file *file = &result->files.at[cursor->file];
		size_t in_code = file->code ? file->code->list.len : 0;

		if (cursor->next < in_code) {
			*located_ret = locate(file, file->code, cursor->next++);
			return true;
		}
		if (file->found && cursor->next - in_code < file->found->list.len) {
			*located_ret = locate(file, file->found, cursor->next++ - in_code);
			return true;
		}
	}
	return false;
}

static void sum_images(const struct findings *code, struct tally *tally)
{
	tally->code_files++;
	tally->images += code->images.len;
	vec_each(image, &code->images)
		tally->debug_names += image->debug_names;
}

void result_sum_findings(struct result *result)
{
	const struct result_file *last_file[KIND_COUNT][ACTION_COUNT] = { { NULL } };
	struct located_finding at;

	vec_each(file, &result->files)
		if (file->code)
			sum_images(file->code, &result->tally);
	for (struct result_cursor cursor = { 0 }; result_next_finding(result, &cursor, &at);) {
		const struct finding *f = at.finding;
		struct sum *sum = &result->tally.findings[f->kind][f->action];

		sum->count += f->count;
		sum->bytes += f->size;
		sum->files += last_file[f->kind][f->action] != at.file;
		last_file[f->kind][f->action] = at.file;
	}
}

void result_free(struct result *result)
{
	free(result->processes.at);
	free(result->files.at);
	free(result->unknown_keys.at);
	free(result->folders.at);
	arena_free(&result->text);
	*result = (struct result){ 0 };
}
