#include "result/tally.h"

/* Moves as much of `bytes` as is left to a class. */
static void take(uint64_t *left, uint64_t bytes, struct amount *to)
{
	bytes = min_size(bytes, *left);
	*left -= bytes;
	to->bytes += bytes;
}

void contents_add_code(struct contents *contents, const struct findings *code, uint64_t file_size)
{
	struct amount *classes = contents->classes;
	uint64_t left = 0;

	vec_each(image, &code->images)
		left += image->size;
	contents->code_files++;
	contents->images += code->images.len;
	left = max_size(left, file_size - code->host_bytes);
	classes[CLASS_HOST].bytes += code->host_bytes;
	vec_each(image, &code->images) {
		contents->debug_names += image->debug_names;
		contents->other_formats += strcmp(image->format, "elf") != 0;
		contents->variable_bytes += image->variable_bytes;
		take(&left, image->name_bytes, &classes[CLASS_NAMES]);
		take(&left, image->zero_bytes, &classes[CLASS_ZEROS]);
	}
	vec_each(finding, &code->list)
		if (finding->kind == KIND_DEBUG_INFO)
			take(&left, finding->size, &classes[CLASS_DEBUG]);
	amount_add(&classes[CLASS_CODE], left);
}

void contents_add_log(struct contents *contents, uint64_t size, uint64_t name_bytes,
		      uint64_t argument_bytes)
{
	take(&size, name_bytes, &contents->classes[CLASS_NAMES]);
	take(&size, argument_bytes, &contents->classes[CLASS_ARGUMENTS]);
	amount_add(&contents->classes[CLASS_RECORDS], size);
}
