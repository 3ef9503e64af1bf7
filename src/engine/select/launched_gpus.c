#include "engine/select/launched_gpus.h"

#include "base/table.h"
#include "capture/record.h"
#include "code/code.h"
#include "code/elf/target.h"

/* A set of devices is a bit mask. This bit stands for all higher devices too, so their GPUs
 * count as unknown. */
#define LAST_DEVICE 63

struct devices {
	const struct events *events;
	struct table threads;
	VEC(uint64_t) current; /* each thread's device, as a set */
	uint64_t with_code;    /* the devices that load code or look something up in it */
	uint64_t *launched_on; /* by entry of the tree */
};

static bool uses_variable(const struct record *record)
{
	uint64_t symbol;

	return record->call != register_variable_call &&
	       record_number(record, FIELD_SYMBOL, &symbol);
}

static bool note_record(void *context, const struct record *record, struct error *err)
{
	struct devices *d = context;
	uint64_t device;
	size_t thread;

	if (!table_add(&d->threads, record_thread(record->bytes), &thread, err) ||
	    (thread == d->current.len && !vec_push(&d->current, err, 1)))
		return false;

	uint64_t *current = &d->current.at[thread];
	if (record->effect == EFFECT_SET_DEVICE && record_number(record, FIELD_DEVICE, &device) &&
	    !record_failed(record->bytes))
		*current = (uint64_t)1 << min_size(device, LAST_DEVICE);
	if (uses_variable(record))
		d->with_code |= *current;
	vec_each(field, &record->fields) {
		if (field->type != FIELD_CODE_OBJECT || field->use == USE_FAT_BINARY)
			continue;

		size_t file = field_target(d->events, record, field);
		d->with_code |= *current;
		if (field->use == USE_LAUNCH && file != SIZE_MAX)
			d->launched_on[file] |= *current;
	}
	return true;
}

static bool read_targets(const struct devices *d, struct strings *gpus, struct arena *text,
			 struct error *err)
{
	const struct tree *tree = d->events->tree;
	struct buf head = { 0 };
	uint64_t known = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < tree->entries.len; i++) {
		if (!d->launched_on[i] ||
		    !(ok = tree_load(tree, &tree->entries.at[i], CODE_HEAD_SIZE, &head, err)))
			continue;

		struct elf_target target = elf_target_of(buf_span(&head));
		const char *gpu;
		if (!target.is_one_gpu)
			continue;
		known |= d->launched_on[i];
		ok = (gpu = arena_copy(text, span_of(target.text), err)) &&
		     vec_push(gpus, err, gpu);
	}
	if (d->with_code & ~known || d->with_code >> LAST_DEVICE)
		gpus->len = 0;
	strings_sort_unique(gpus);
	buf_free(&head);
	return ok;
}

bool launched_gpus(const struct events *events, struct strings *gpus_ret, struct arena *text,
		   struct error *err)
{
	struct devices d = { .events = events };
	struct record_visitor visitor = { .each = note_record,
					  .context = &d,
					  .omits_arguments = true };
	bool ok = (d.launched_on =
			   alloc_array(events->tree->entries.len, sizeof *d.launched_on, err)) &&
		  log_decode(events, visitor, err) && read_targets(&d, gpus_ret, text, err);

	table_free(&d.threads);
	free(d.current.at);
	free(d.launched_on);
	return ok;
}
