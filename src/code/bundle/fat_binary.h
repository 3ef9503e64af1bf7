/* A fat binary: one offload bundle, plain or compressed, or several with zeros between them. */
#ifndef CODE_BUNDLES_H
#define CODE_BUNDLES_H

#include "code/bundle/ccob.h"
#include "code/bundle/plain.h"
#include "code/code.h"

/* One bundle, while a walk is in it. */
struct bundle_place {
	size_t at;    /* in the fat binary */
	size_t room;  /* its length, with the zeros after it */
	bool is_last; /* that room ends the fat binary */
	/* If it is compressed: */
	const struct ccob *ccob;
	struct mut_span payload;
	/* If it is plain: */
	struct bundle_entries entries;
	struct members members;
};

bool bundles_read(struct reading *r);
/* If the program's data is a compressed bundle, yields what that holds as bytes that must stay. */
bool bundles_read_data(struct reading *r, const struct region *data);

bool bundles_probe(struct span head);
bool bundles_are_likely(struct span head);
/* Where the next bundle starts, or bytes.len. */
size_t bundles_find(struct span bytes);
/* What the first bundle claims to expand to; 0 if it is not compressed. */
uint64_t bundles_claimed_size(struct span head);

#endif
