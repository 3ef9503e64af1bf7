/* --remove buffer: which blobs still hold the program's data. */
#include "base/activity.h"
#include "base/workers.h"
#include "capture/blob_content.h"
#include "engine/survey/steps.h"

#define USES_OF_STRAYS (USE_BIT(USE_UNKNOWN) | USE_BIT(USE_IN_TAIL))

static const struct log_index *log_of(const struct subject *s, size_t file)
{
	return &s->index->processes[index_place(s->index, file).process].log;
}

/* A blob that is known to hold data and no pointer is not read, and its bytes are not counted. */
static bool read_content(const struct subject *s, size_t file, struct blob_content *content_ret,
			 struct error *err)
{
	const struct log_index *log = log_of(s, file);
	const struct entry *entry = index_entry(s->index, file);

	*content_ret = (struct blob_content){ .data_bytes = entry->size };
	return process_has_plain_blob(log->events.process, entry) ||
	       blob_content_read(&s->index->capture->tree, entry, &log->allocations, content_ret,
				 err);
}

struct blob_survey {
	const struct subject *s;
	const struct code_facts *code;
	struct buffer_facts *buffers;
};

static bool survey_blob(struct task task, struct error *err)
{
	const struct blob_survey *blobs = task.context;
	const struct subject *s = blobs->s;
	struct buffer_facts *facts = &blobs->buffers[task.index];
	const struct selected_file *selected = &s->selection->files[task.index];
	struct place place = index_place(s->index, task.index);
	uint64_t size = index_entry(s->index, task.index)->size;
	bool is_code = blobs->code[task.index].found != NULL;

	if (place.role != ROLE_STORED || place.store != STORE_BLOBS ||
	    (selected->absence && selected->absence != ABSENCE_UNUSED_FAT_BINARY))
		return true;

	/* A hash of unknown meaning may name an input. */
	use_set strays = is_code || size < s->job->policy->keep_buffers_below
				 ? 0
				 : selected->uses & USES_OF_STRAYS;
	if (selected->withheld & s->index->files[task.index].open_uses & USES_OF_INPUT || strays) {
		struct blob_content content;

		if (!read_content(s, task.index, &content, err))
			return false;
		facts->pointers = content.has_sure_pointer ? content.pointers : 0;
		facts->is_blank = !content.data_bytes && facts->pointers == content.pointers &&
				  !is_code && !selected->absence;
		facts->needs_zeros = !facts->is_blank;
	}
	facts->goes = !is_code && !facts->is_blank && !(selected->uses & ~strays);
	return true;
}

struct kept_reading {
	struct kept_buffer *kept;
	struct buf blank, stand_in;
};

static bool read_kept_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct kept_reading *r = context;
	struct kept_buffer *kept = r->kept;
	struct stand_in blank = { .allocations = kept->stand_in.allocations };

	if (!stand_in_make(blank, chunk, offset, &r->blank, err) ||
	    !stand_in_make(kept->stand_in, chunk, offset, &r->stand_in, err))
		return false;
	kept->bytes += span_differences(buf_span(&r->blank), buf_span(&r->stand_in));
	kept->is_done &= span_equal(chunk, buf_span(&r->stand_in));
	return true;
}

static bool survey_kept(const struct subject *s, struct kept_buffer *kept, struct error *err)
{
	size_t file = kept->reference->file;
	struct kept_reading reading = { .kept = kept };
	struct blob_content content;

	/* The hash of a buffer that the capture lacks could still identify it. */
	if (file == NO_FILE) {
		kept->bytes = kept->reference->kept == KEPT_WHOLE ? HASH_SIZE : 0;
		return true;
	}
	if (!read_content(s, file, &content, err))
		return false;
	kept->stand_in.allocations =
		content.has_sure_pointer ? &log_of(s, file)->allocations : NULL;
	kept->is_done = true;

	bool ok = tree_stream(&s->index->capture->tree, index_entry(s->index, file), 0,
			      read_kept_chunk, &reading, err);
	buf_free(&reading.blank);
	buf_free(&reading.stand_in);
	return ok;
}

/* An input below --keep-buffers-below stays whole without an exemption. */
static bool needs_exemption(const struct subject *s, const struct log_index *log,
			    const struct reference *reference)
{
	if (!reference->kept || !reference->count || reference_lacks_content(log, reference))
		return false;
	return reference->file == NO_FILE || reference->use == USE_EXPECTED ||
	       index_entry(s->index, reference->file)->size >= s->job->policy->keep_buffers_below;
}

static bool survey_all_kept(const struct blob_survey *blobs, size_t process,
			    struct kept_buffers *list, struct error *err)
{
	const struct subject *s = blobs->s;
	const struct log_index *log = &s->index->processes[process].log;

	vec_each(reference, &log->references) {
		if (!needs_exemption(s, log, reference))
			continue;

		struct kept_buffer kept = { .process = process,
					    .reference = reference,
					    .stand_in.kept = kept_buffer_parts(&log->kept_data,
									       reference->kept) };
		if (!survey_kept(s, &kept, err))
			return false;
		if (reference->kept > KEPT_WHOLE && reference->file != NO_FILE) {
			/* A code file may be changed by the scrub, or be left out. */
			kept.is_done &= !blobs->code[reference->file].found &&
					!s->selection->files[reference->file].absence;
			blobs->buffers[reference->file].goes &= !kept.is_done;
			blobs->buffers[reference->file].loses_bytes |= !kept.is_done;
		}
		if (!vec_push(list, err, kept))
			return false;
	}
	return true;
}

bool survey_buffers(const struct subject *s, const struct code_facts *code,
		    struct buffer_facts *buffers_ret, struct kept_buffers *kept_ret,
		    struct error *err)
{
	struct blob_survey blobs = { .s = s, .code = code, .buffers = buffers_ret };
	uint64_t total = 0;

	if (!selection_withholds(s->selection))
		return true;
	for (size_t i = 0; i < index_file_count(s->index); i++)
		total += s->selection->files[i].withheld & USES_OF_INPUT
				 ? index_entry(s->index, i)->size
				 : 0;
	activity_begin("reading buffers", total);

	bool ok = workers_run(s->job->resources.threads, index_file_count(s->index), survey_blob,
			      NULL, &blobs, err);
	for (size_t i = 0; ok && i < s->index->capture->processes.len; i++)
		ok = survey_all_kept(&blobs, i, kept_ret, err);
	return ok;
}
