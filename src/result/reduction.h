/* What `reduce` has found out, beside the scrub that made its result. */
#ifndef RESULT_REDUCTION_H
#define RESULT_REDUCTION_H

#include "base/text.h"
#include "findings/fault_kind.h"

/* Valid when zeroed. */
struct reduction {
	enum fault_kind kind;
	uint64_t event, result_event; /* in the input and in the result, or NO_FAULT_EVENT */
	bool has_address;             /* both runs of the original named the same one */
	uint64_t address;
	const char *process;  /* its folder, or "." for the root */
	const char *kernel;   /* only under --show-values, and if it is known */
	bool is_weak;         /* zeros could bring about a fault that looks the same */
	bool may_be_in_graph; /* one stays, and the event only says where the trace ends */
	bool is_untraced;     /* the replayer has named no event */

	uint64_t runs;
	bool is_folder; /* the result */
	bool fell_back; /* the smallest candidate, as it would be sent, did not show the fault */
	const char *why_all_events; /* no single event could be left out; else NULL */
	uint64_t launches, kernels;
};

/* "a memory fault on address 0x7e0012345000 at event 812 in pid-4188". It is not escaped. */
struct line fault_words(const struct reduction *reduction);

#endif
