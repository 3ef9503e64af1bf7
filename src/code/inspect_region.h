/* Looks for paths, compiler strings and the user's patterns in a stretch of bytes. Every format
 * reader describes its contents as regions and leaves the text to this file. */
#ifndef CODE_INSPECT_REGION_H
#define CODE_INSPECT_REGION_H

#include "code/inspection.h"

/* What a reader knows about the layout inside a region. Offsets are within the region. */
struct guard {
	/* Narrows *r, which comes in as the whole region, to the object around `at`. May be NULL.
	 */
	bool (*object)(void *context, size_t at, struct range *r);
	/* Sets *why_ret if `r` must not change. */
	bool (*protects)(void *context, struct range r, const char **why_ret);
	void *context;
};

struct region {
	struct span bytes;
	uint64_t offset;
	bool decoded;             /* from another encoding, so `offset` is only where that starts */
	bool loaded;              /* the program can read it, and it may hold numbers */
	bool host;                /* of a record or manifest: its paths are `event-path` */
	bool no_compiler_strings; /* not worth searching for them */
	const char *fixed;        /* why no byte may change, or NULL */
	const char *looked_up;    /* why only paths may change, or NULL */
	const struct guard *guard; /* may be NULL */
};

bool region_inspect(struct inspection *ins, const struct region *region);
/* A region that is known to be one file's name: all its folders are masked. */
bool region_inspect_name(struct inspection *ins, const struct region *region, enum kind kind,
			 enum remedy remedy);

/* The steps of the above, for readers with edits of their own. */
bool region_paths(struct inspection *ins, const struct region *region);
bool region_folders(struct inspection *ins, const struct region *region, enum kind kind,
		    enum remedy remedy);

struct hit {
	struct range where;
	size_t value_at;
	bool redact;
};

/* Pattern hits are gathered before a region's other edits and settled after them, so that a hit
 * that went with something else counts as removed. */
struct hits {
	VEC(struct hit) list;
	struct buf values;
};

bool hits_gather(struct inspection *ins, struct span bytes, struct hits *hits);
/* Frees `hits`. With `ok` false it does only that, and returns false. */
bool hits_settle(struct inspection *ins, const struct region *region, struct hits *hits, bool ok);

/* Reports the whole region as one finding. If the rules say so, overwrites it with `fill` and
 * sets *edited_ret, which may be NULL. */
bool region_strip(struct inspection *ins, const struct region *region, struct sighting seen,
		  uint8_t fill, bool *edited_ret);
/* Bytes that no structure accounts for, and that no loader reads: any but zeros are removed. */
bool region_unowned(struct inspection *ins, struct span bytes, uint64_t offset, enum kind kind);

#endif
