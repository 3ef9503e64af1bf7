#include "base/regex/prefilter.h"

#ifdef HAVE_VECTORSCAN

#include "base/activity.h"
#include "base/regex/trigger.h"

#include <hs.h>
#include <stdatomic.h>

/* The library takes less than 4 GiB at once, and heeds no signal meanwhile. */
#define PIECE_SIZE (16 * MIB)
#define LAST_PIECE_MOST 512
#define PADDING 16

struct prefilter {
	hs_database_t *database;
	hs_scratch_t *scratch; /* never used, but copied for each thread */
	unsigned serial;
};

struct piece {
	size_t offset;
	size_t end; /* of the whole span; padding lies past it */
	trigger_fn *found;
	void *context;
};

bool prefilter_make(const struct strings *triggers, const unsigned *patterns,
		    struct prefilter **filter_ret, struct error *err)
{
	static atomic_uint made;
	hs_compile_error_t *problem = NULL;

	*filter_ret = NULL;
	if (!triggers->len || hs_valid_platform() != HS_SUCCESS)
		return true;

	struct prefilter *filter = alloc_array(1, sizeof *filter, err);
	if (!filter)
		return false;
	filter->serial = ++made;
	if (hs_compile_multi(triggers->at, NULL, patterns, (unsigned)triggers->len, HS_MODE_BLOCK,
			     NULL, &filter->database, &problem) == HS_SUCCESS &&
	    hs_alloc_scratch(filter->database, &filter->scratch) == HS_SUCCESS)
		*filter_ret = filter;
	else
		prefilter_free(filter);
	hs_free_compile_error(problem);
	return true;
}

static bool fit_scratch(const struct prefilter *filter, struct prefilter_scratch *scratch,
			struct error *err)
{
	hs_scratch_t *copy;

	if (scratch->serial == filter->serial)
		return true;
	prefilter_scratch_free(scratch);
	if (hs_clone_scratch(filter->scratch, &copy) != HS_SUCCESS)
		return fail_memory(err);
	*scratch = (struct prefilter_scratch){ .state = copy, .serial = filter->serial };
	return true;
}

static int on_match(unsigned id, unsigned long long from, unsigned long long to, unsigned flags,
		    void *context)
{
	const struct piece *piece = context;

	(void)from;
	(void)flags;
	return piece->offset + to <= piece->end &&
	       !piece->found(piece->context, id, piece->offset + to);
}

static hs_error_t scan(const struct prefilter *filter, const struct prefilter_scratch *scratch,
		       struct span bytes, struct piece *piece)
{
	return hs_scan(filter->database, (const char *)bytes.data, (unsigned)bytes.len, 0,
		       scratch->state, on_match, piece);
}

/* Vectorscan 5.4.9 can miss a match that ends on the last byte of a block. So each piece overlaps
 * the next, and the last bytes are scanned in a padded copy. */
bool prefilter_scan(const struct prefilter *filter, struct prefilter_scratch *scratch,
		    struct span bytes, trigger_fn *found, void *context, struct error *err)
{
	struct piece piece = { .end = bytes.len, .found = found, .context = context };
	hs_error_t result = HS_SUCCESS;
	uint8_t last[LAST_PIECE_MOST + PADDING];

	if (!fit_scratch(filter, scratch, err))
		return false;
	while (result == HS_SUCCESS && bytes.len - piece.offset > LAST_PIECE_MOST) {
		size_t len = min_size(bytes.len - piece.offset, PIECE_SIZE);

		if (!activity_continue(err))
			return false;
		result = scan(filter, scratch, span_cut(bytes, piece.offset, len), &piece);
		piece.offset += len - TRIGGER_LENGTH_MOST;
	}
	if (result == HS_SUCCESS && bytes.len) {
		size_t len = bytes.len - piece.offset;

		memcpy(last, bytes.data + piece.offset, len);
		memset(last + len, 0, PADDING);
		result = scan(filter, scratch, (struct span){ .data = last, .len = len + PADDING },
			      &piece);
	}
	return result == HS_SUCCESS || result == HS_SCAN_TERMINATED ||
	       fail(err, ST_SYSTEM, "Vectorscan failed with error %d", result);
}

void prefilter_free(struct prefilter *filter)
{
	if (!filter)
		return;
	hs_free_scratch(filter->scratch);
	hs_free_database(filter->database);
	free(filter);
}

void prefilter_scratch_free(struct prefilter_scratch *scratch)
{
	if (scratch->state)
		hs_free_scratch(scratch->state);
	*scratch = (struct prefilter_scratch){ 0 };
}

const char *prefilter_version(void)
{
	return hs_version();
}

#else

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool prefilter_make(const struct strings *triggers, const unsigned *patterns,
		    struct prefilter **filter_ret, struct error *err)
{
	*filter_ret = NULL;
	return true;
}

bool prefilter_scan(const struct prefilter *filter, struct prefilter_scratch *scratch,
		    struct span bytes, trigger_fn *found, void *context, struct error *err)
{
	return fail(err, ST_SYSTEM, "this build lacks Vectorscan");
}

void prefilter_free(struct prefilter *filter)
{
}

void prefilter_scratch_free(struct prefilter_scratch *scratch)
{
}

const char *prefilter_version(void)
{
	return NULL;
}

#endif
