/* A result's numbers in the JSON report. */
#include "report/formats.h"
#include "report/json_out.h"
#include "report/words.h"

static json_t *amount_of(struct amount amount)
{
	return json_pack("{so so}", "count", json_count(amount.count), "bytes",
			 json_count(amount.bytes));
}

static json_t *count_if(bool is_known, uint64_t count)
{
	return is_known ? json_count(count) : json_null();
}

static json_t *contents_of(const struct contents *contents)
{
	json_t *classes = json_object();

	for (enum byte_class which = 0; which < CLASS_COUNT; which++)
		classes = json_with(classes, class_table[which].key,
				    json_count(contents->classes[which].bytes));
	return json_pack("{so so so so so so so so so so}", "stored_bytes",
			 count_if(contents->stored_bytes, contents->stored_bytes), "bytes", classes,
			 "processes", json_count(contents->processes), "records",
			 json_count(contents->records), "code_files",
			 json_count(contents->code_files), "code_images",
			 count_if(!contents->unread_code_files, contents->images), "data_bytes",
			 count_if(contents->knows_data, contents->data_bytes), "pointers",
			 count_if(contents->knows_data, contents->pointers), "value_bytes",
			 count_if(contents->knows_values, contents->value_bytes), "variable_bytes",
			 count_if(!contents->unread_code_files, contents->variable_bytes));
}

static json_t *kept_of(struct kept_bytes kept)
{
	return json_pack("{so so so}", "bytes", json_count(kept_total(kept)), "buffers",
			 amount_of(kept.buffers), "argument_bytes", json_count(kept.arguments));
}

static json_t *remaining_of(const struct result *result)
{
	const struct contents *contents = result_contents(result);
	const struct amount *classes = contents->classes;
	const struct tally *t = &result->tally;

	return json_pack("{so so so so so so sb sb so so so}", "kept_data", kept_of(t->kept),
			 "name_bytes", json_count(classes[CLASS_NAMES].bytes), "argument_bytes",
			 json_count(classes[CLASS_ARGUMENTS].bytes), "debug_names",
			 json_count(contents->debug_names), "buffers",
			 json_count(all_buffers(contents).count), "buffer_bytes",
			 json_count(all_buffers(contents).bytes), "buffers_read",
			 t->buffer_search == BUFFERS_SEARCHED, "nothing_to_scan_for",
			 t->buffer_search == BUFFERS_SEARCHED_FOR_CODE_ONLY, "unnamed_blobs",
			 amount_of(classes[CLASS_UNNAMED]), "host_bytes",
			 json_count(classes[CLASS_HOST].bytes), "other_target_images",
			 json_count(contents->other_images));
}

static json_t *withheld_of(const struct tally *t)
{
	const struct withholding *w = &t->withheld;

	return json_pack("{so so so so so}", "inputs", amount_of(t->choices[CHOICE_INPUT]),
			 "downloads", amount_of(w->downloads), "unnamed_blobs",
			 amount_of(t->choices[CHOICE_UNNAMED_BLOB]), "small_kept",
			 amount_of(w->small), "pointers_kept", json_count(w->pointers));
}

static json_t *unused_of(const struct tally *t)
{
	json_t *doubts = json_array();

	for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
		if (t->doubts[doubt].count)
			doubts = json_appended(
				doubts, json_pack("{so so ss ss}", "count",
						  json_count(t->doubts[doubt].count), "bytes",
						  json_count(t->doubts[doubt].bytes), "of",
						  doubt < FIRST_DOUBT_OF_IMAGE ? "files" : "images",
						  "why", doubt_words(doubt)));
	return json_pack("{so so so so so so so so}", "fat_binaries",
			 amount_of(t->choices[CHOICE_FAT_BINARY]), "targets",
			 amount_of(t->choices[CHOICE_TARGET]), "files",
			 amount_of(t->choices[CHOICE_UNNAMED_FILE]), "kernels",
			 amount_of(t->choices[CHOICE_KERNELS]), "functions",
			 amount_of(t->choices[CHOICE_FUNCTIONS]), "data",
			 amount_of(t->choices[CHOICE_DATA]), "variable_names",
			 amount_of(t->choices[CHOICE_VARIABLE_NAME]), "kept_in_doubt", doubts);
}

static json_t *given_up_of(const struct tally *t)
{
	return json_pack("{so so so so s{so so so} s{so so so so}}", "buffers", withheld_of(t),
			 "argument_bytes", json_count(t->choices[CHOICE_ARGUMENTS].bytes),
			 "timing_files", json_count(t->choices[CHOICE_TIMING].count), "unused",
			 unused_of(t), "cut", "processes", json_count(t->cut.processes), "records",
			 json_count(t->cut.records), "files", amount_of(t->cut.files), "renamed",
			 "names", json_count(t->renamed_names), "identifiers",
			 json_count(t->renamed_identifiers), "kernels",
			 json_count(t->renamed_kernels), "kernels_in_all",
			 json_count(t->kernels_to_choose_from));
}

void json_tally(struct report *report, const struct result *result)
{
	const struct tally *t = &result->tally;

	json_put_members(report, ",\n",
			 json_pack("{so so so so so so}", "code_files", json_count(t->code_files),
				   "code_images", json_count(t->images), "remaining",
				   remaining_of(result), "before", contents_of(&t->before), "after",
				   result_has_after(result) ? contents_of(&t->after) : json_null(),
				   "given_up", given_up_of(t)));
}
