#include "capture/regions.h"

#include "capture/allocations.h"

enum { OPERATION_ADD = 0, KIND_SEGMENT = 1 };
enum { BASE_AT = 8, SIZE_AT = 16 };

struct span regions_batches(struct span file)
{
	bool is_known = file.len >= EVENTS_HEADER_SIZE && span_starts(file, REGIONS_MAGIC) &&
			le16(file.data + strlen(REGIONS_MAGIC)) == REGIONS_VERSION;

	return span_from(file, is_known ? EVENTS_HEADER_SIZE : file.len);
}

/* By its header, or 0 if that is none of a batch. */
static size_t batch_length(struct span rest)
{
	size_t len = REGION_ENTRIES_AT +
		     (size_t)le32(rest.data + RECORD_HEADER_SIZE) * REGION_ENTRY_SIZE;

	return record_id(rest) == REGION_BATCH_ID && le32(rest.data + RECORD_LENGTH_AT) == len ? len
											       : 0;
}

struct span regions_take(struct span *rest)
{
	size_t len = rest->len < REGION_ENTRIES_AT ? 0 : batch_length(*rest);
	struct span batch = span_cut(*rest, 0, len <= rest->len ? len : 0);

	*rest = span_from(*rest, batch.len);
	return batch;
}

bool regions_rest_is_torn(struct span rest)
{
	if (span_is_zero(rest) || rest.len < RECORD_ID_SIZE)
		return true;
	return rest.len < REGION_ENTRIES_AT ? record_id(rest) == REGION_BATCH_ID
					    : batch_length(rest) > rest.len;
}

static bool add_segments(struct span file, struct ranges *segments, struct error *err)
{
	for (struct span rest = regions_batches(file), batch; (batch = regions_take(&rest)).len;) {
		for (size_t at = REGION_ENTRIES_AT; at < batch.len; at += REGION_ENTRY_SIZE) {
			const uint8_t *entry = batch.data + at;

			if (entry[0] == OPERATION_ADD && entry[1] == KIND_SEGMENT &&
			    le64(entry + BASE_AT) >= LOWEST_ADDRESS &&
			    !ranges_add(segments, le64(entry + BASE_AT), le64(entry + SIZE_AT),
					err))
				return false;
		}
	}
	return true;
}

bool regions_segments(const struct capture *capture, size_t process, struct ranges *segments,
		      struct error *err)
{
	struct buf file = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < capture->tree.entries.len; i++)
		if (capture->places[i].role == ROLE_REGIONS &&
		    capture->places[i].process == process)
			ok = tree_load(&capture->tree, &capture->tree.entries.at[i], SIZE_MAX,
				       &file, err) &&
			     add_segments(buf_span(&file), segments, err);
	buf_free(&file);
	return ok;
}
