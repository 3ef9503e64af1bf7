/* The views of `list` as text. */
#ifndef REPORT_TEXT_LISTING_H
#define REPORT_TEXT_LISTING_H

#include "report/report.h"
#include "result/listing.h"

/* How many digits of a hash to print. */
int hash_width(const struct report *report);
/* Of a column that fits all the listing's sets of ranks, but for very long ones. */
int ranks_width(const struct listing *listing);
/* Ends a view's last line, which has said how many things it shows. */
void end_total(const struct report *report, const struct listing *listing, uint64_t hidden);

void text_images(const struct report *report, const struct listing *listing);

#endif
