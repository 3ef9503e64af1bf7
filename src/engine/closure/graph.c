#include "engine/closure/graph.h"

#include "capture/events.h"

bool need_graph_start(struct need_graph *graph, uint64_t first, uint64_t count, struct error *err)
{
	*graph = (struct need_graph){ .first = first, .count = count };
	if (count > UINT32_MAX)
		return fail(err, ST_LIMIT, "--only-events takes a log of at most 2^32 - 1 records");
	return (graph->is_kept = alloc_array(count, sizeof *graph->is_kept, err)) &&
	       (graph->needs_of = alloc_array(count, sizeof *graph->needs_of, err));
}

void need_graph_free(struct need_graph *graph)
{
	free(graph->is_kept);
	free(graph->needs_of);
	free(graph->needs.at);
}

void need_graph_keep(struct need_graph *graph, uint64_t event)
{
	if (event != NO_EVENT)
		graph->is_kept[event - graph->first] = true;
}

bool need_graph_add(struct need_graph *graph, uint64_t event, uint64_t needed, struct error *err)
{
	if (event == NO_EVENT || needed == NO_EVENT)
		return true;
	if (need_graph_keeps(graph, event)) {
		need_graph_keep(graph, needed);
		return true;
	}

	uint32_t *latest = &graph->needs_of[event - graph->first];
	struct need need = { .needed = (uint32_t)(needed - graph->first), .next = *latest };
	if (*latest && graph->needs.at[*latest - 1].needed == need.needed)
		return true;
	if (graph->needs.len == UINT32_MAX)
		return fail_memory(err);
	if (!vec_push(&graph->needs, err, need))
		return false;
	*latest = (uint32_t)graph->needs.len;
	return true;
}

bool need_graph_close(struct need_graph *graph, struct error *err)
{
	VEC(uint32_t) pending = { 0 };
	bool ok = true;

	for (size_t start = 0; ok && start < graph->count; start++) {
		if (graph->is_kept[start] && graph->needs_of[start])
			ok = vec_push(&pending, err, (uint32_t)start);
		while (ok && pending.len) {
			uint32_t *next = &graph->needs_of[pending.at[--pending.len]];

			for (; ok && *next; *next = graph->needs.at[*next - 1].next) {
				uint32_t needed = graph->needs.at[*next - 1].needed;

				ok = graph->is_kept[needed] || vec_push(&pending, err, needed);
				graph->is_kept[needed] = true;
			}
		}
	}
	free(pending.at);
	return ok;
}
