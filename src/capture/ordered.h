/* Reads a log as replay does: the records before the trailer, by their sequence numbers. */
#ifndef CAPTURE_ORDERED_H
#define CAPTURE_ORDERED_H

#include "capture/record.h"

/* It needs memory only for the records that a thread wrote late. */
bool log_decode_in_order(const struct events *events, struct record_visitor visitor,
			 struct error *err);

#endif
