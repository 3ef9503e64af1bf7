#include "reduce/nearness.h"

struct measuring {
	const struct outline *outline;
	/* For each stretch, the distance of the nearest step that touches it. One more follows, and
	 * stands for all that graphs touch. */
	uint32_t *distances;
	bool *is_of_graphs;
	size_t graphs;
};

static size_t stretch_of(const struct outline *outline, uint64_t address)
{
	return vec_first_from(&outline->bounds, &(uint64_t){ address + 1 }, number_order);
}

typedef void stretch_fn(struct measuring *m, size_t stretch, uint32_t *distance);

static void each_stretch(struct measuring *m, struct step *step, stretch_fn *each)
{
	const struct outline *outline = m->outline;
	size_t first = step == outline->steps.at ? 0 : step[-1].end_of_touches;

	if (step->is_in_graph || step->launches_graph)
		each(m, m->graphs, &step->distance);
	for (size_t i = first; i < step->end_of_touches; i++) {
		struct range touch = outline->touches.at[i];
		size_t last = stretch_of(outline, touch.to - 1);

		for (size_t stretch = stretch_of(outline, touch.from); stretch <= last; stretch++)
			each(m, m->is_of_graphs[stretch] ? m->graphs : stretch, &step->distance);
	}
}

static void give_to_graphs(struct measuring *m, size_t stretch, uint32_t *distance)
{
	(void)distance;
	m->is_of_graphs[stretch] = true;
}

static void take_distance(struct measuring *m, size_t stretch, uint32_t *distance)
{
	if (m->distances[stretch] < *distance - 1)
		*distance = m->distances[stretch] + 1;
}

static void pass_on_distance(struct measuring *m, size_t stretch, uint32_t *distance)
{
	if (*distance < m->distances[stretch])
		m->distances[stretch] = *distance;
}

static void measure(struct measuring *m, struct step *fault)
{
	struct step *first = m->outline->steps.at;

	for (size_t i = 0; i <= m->graphs; i++)
		m->distances[i] = UNRELATED;
	for (struct step *step = first; step <= fault; step++)
		if (step->is_in_graph)
			each_stretch(m, step, give_to_graphs);
	fault->distance = 0;
	each_stretch(m, fault, pass_on_distance);
	for (struct step *step = fault; step > first;) {
		each_stretch(m, --step, take_distance);
		/* A download writes nothing that a later step reads. */
		if (step->class != STEP_DOWNLOAD)
			each_stretch(m, step, pass_on_distance);
	}
}

bool measure_distances(struct outline *outline, struct step *fault, struct error *err)
{
	struct measuring m = { .outline = outline, .graphs = outline->bounds.len + 1 };
	bool ok = (m.distances = alloc_array(m.graphs + 1, sizeof *m.distances, err)) &&
		  (m.is_of_graphs = alloc_array(m.graphs + 1, sizeof *m.is_of_graphs, err));

	if (ok)
		measure(&m, fault);
	free(m.distances);
	free(m.is_of_graphs);
	return ok;
}
