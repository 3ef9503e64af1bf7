/* Which event needs which, and which are kept. */
#ifndef ENGINE_CLOSURE_GRAPH_H
#define ENGINE_CLOSURE_GRAPH_H

#include "base/ranges.h"

struct need {
	uint32_t needed; /* an event, less the first */
	uint32_t next;   /* 1 + the number of another need of the same event, or 0 */
};

/* Valid when zeroed. */
struct need_graph {
	uint64_t first, count; /* of the events */
	bool *is_kept;
	uint32_t *needs_of; /* like `next` */
	VEC(struct need) needs;
};

bool need_graph_start(struct need_graph *graph, uint64_t first, uint64_t count, struct error *err);
void need_graph_free(struct need_graph *graph);

/* These two pass over NO_EVENT. */
void need_graph_keep(struct need_graph *graph, uint64_t event);
bool need_graph_add(struct need_graph *graph, uint64_t event, uint64_t needed, struct error *err);
/* Keeps all that kept events need. It may be called again after more are kept. */
bool need_graph_close(struct need_graph *graph, struct error *err);

static inline bool need_graph_keeps(const struct need_graph *graph, uint64_t event)
{
	return graph->is_kept[event - graph->first];
}

#endif
