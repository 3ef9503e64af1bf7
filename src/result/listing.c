#include "result/listing.h"

const char *direction_name(enum direction direction)
{
	static const char *const names[DIRECTION_COUNT] = {
		[DIRECTION_UPLOAD] = "upload",     [DIRECTION_SNAPSHOT] = "snapshot",
		[DIRECTION_DOWNLOAD] = "download", [DIRECTION_UNKNOWN] = "unknown",
		[DIRECTION_NONE] = "unnamed",
	};

	return names[direction];
}

const char *look_name(enum look look)
{
	static const char *const names[LOOK_COUNT] = {
		[LOOK_TEXT] = "text",
		[LOOK_SMALL_INTEGERS] = "small integers",
		[LOOK_OTHER] = "other",
		[LOOK_ZEROS] = "zeros",
	};

	return names[look];
}

const char *text_sources_name(unsigned sources)
{
	static const char *const names[] = {
		[TEXT_IN_CODE] = "code",
		[TEXT_IN_RECORDS] = "records",
		[TEXT_IN_FILES] = "files",
		[TEXT_IN_CODE | TEXT_IN_RECORDS] = "code,records",
		[TEXT_IN_CODE | TEXT_IN_FILES] = "code,files",
		[TEXT_IN_RECORDS | TEXT_IN_FILES] = "records,files",
		[TEXT_IN_CODE | TEXT_IN_RECORDS | TEXT_IN_FILES] = "code,records,files",
	};

	assert(sources && sources < COUNT_OF(names));
	return names[sources];
}

void listing_free(struct listing *listing)
{
	vec_each(image, &listing->images)
		free(image->matches.at);
	vec_each(buffer, &listing->buffers)
		free(buffer->events.at);
	vec_each(ranks, &listing->rank_sets) {
		free((*ranks)->processes.at);
		free(*ranks);
	}
	vec_each(arena, &listing->more_text)
		arena_free(arena);
	free(listing->processes.at);
	free(listing->kernels.at);
	free(listing->strings.at);
	for (enum data_place place = 0; place < DATA_PLACE_COUNT; place++)
		free(listing->data[place].lines.at);
	free(listing->buffers.at);
	free(listing->images.at);
	free(listing->copies.at);
	free(listing->allocations.at);
	free(listing->rank_sets.at);
	free(listing->more_text.at);
	table_free(&listing->rank_table);
	arena_free(&listing->text);
	*listing = (struct listing){ 0 };
}
