#include "result/result.h"

static size_t entries_in(const struct findings *part)
{
	return part ? part->list.len + part->choices.len : 0;
}

static struct located_finding locate(const struct result_file *file, const struct findings *part,
				     size_t index)
{
	struct located_finding at = { .file = file, .is_choice = index >= part->list.len };

	at.finding = at.is_choice ? choice_entry(&part->choices.at[index - part->list.len])
				  : part->list.at[index];
	if (at.finding.image != NO_IMAGE)
		at.image = &part->images.at[at.finding.image];
	return at;
}

bool result_next_entry(const struct result *result, struct result_cursor *cursor,
		       struct located_finding *located_ret)
{
	for (; cursor->file < result->files.len; cursor->file++, cursor->next = 0) {
		const struct result_file *file = &result->files.at[cursor->file];
		const struct findings *parts[] = { file->code, file->found, file->consequences };
		size_t index = cursor->next++;

		for (size_t i = 0; i < COUNT_OF(parts); index -= entries_in(parts[i++])) {
			if (index < entries_in(parts[i])) {
				*located_ret = locate(file, parts[i], index);
				return true;
			}
		}
	}
	return false;
}

bool result_next_finding(const struct result *result, struct result_cursor *cursor,
			 struct located_finding *located_ret)
{
	while (result_next_entry(result, cursor, located_ret))
		if (!located_ret->is_choice)
			return true;
	return false;
}

void result_sum(const struct result *result, __typeof__(result_next_entry) *next,
		struct sum sums_ret[KIND_COUNT][ACTION_COUNT])
{
	const struct result_file *last_file[KIND_COUNT][ACTION_COUNT] = { { NULL } };
	struct located_finding at;

	memset(sums_ret, 0, KIND_COUNT * sizeof *sums_ret);
	for (struct result_cursor cursor = { 0 }; next(result, &cursor, &at);) {
		const struct finding *f = &at.finding;
		struct sum *sum = &sums_ret[f->kind][f->action];

		sum->count += f->count;
		sum->bytes += f->size;
		sum->files += last_file[f->kind][f->action] != at.file;
		last_file[f->kind][f->action] = at.file;
	}
}

static void sum_choices(const struct findings *part, struct tally *tally)
{
	vec_each(choice, &part->choices) {
		tally->choices[choice->type].count += choice->count;
		tally->choices[choice->type].bytes += choice->size;
	}
}

void result_sum_findings(struct result *result)
{
	struct tally *tally = &result->tally;

	result_sum(result, result_next_finding, tally->findings);
	vec_each(file, &result->files) {
		if (file->found)
			sum_choices(file->found, tally);
		if (file->consequences)
			sum_choices(file->consequences, tally);
		if (!file->code)
			continue;
		sum_choices(file->code, tally);
		for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
			tally->doubts[doubt].count += file->code->in_doubt[doubt].count;
			tally->doubts[doubt].bytes += file->code->in_doubt[doubt].bytes;
		}
		tally->trusts_an_index |= file->code->trusts_an_index;
		tally->code_files++;
		tally->images += file->code->images.len;
	}
}

bool result_has_choices(const struct result *result)
{
	for (enum choice_type type = 0; type < CHOICE_COUNT; type++)
		if (result->tally.choices[type].count)
			return true;
	return false;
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
