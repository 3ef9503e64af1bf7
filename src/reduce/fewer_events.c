/* The search for the records that the fault needs. A candidate has the chosen steps, and whatever
 * --only-events adds to them. */
#include "reduce/minimize.h"
#include "reduce/nearness.h"
#include "reduce/reducer.h"

struct cut_search {
	struct reducer *r;
	uint64_t first; /* the place in the best candidate of the first event that may go */
};

static bool try_until(struct reducer *r, uint64_t event, bool *shows_ret)
{
	return try_change(r, &(struct change){ .has_until = true, .until = event }, shows_ret);
}

static bool try_prefix(void *context, const struct ranges *items, bool *shows_ret,
		       struct error *err)
{
	const struct cut_search *s = context;

	(void)err;
	return try_until(s->r,
			 counted_member_at(&best_of(s->r)->events, s->first + items->at->to - 1),
			 shows_ret);
}

static bool is_in_best(const struct reducer *r, uint64_t event)
{
	return ranges_hold(&best_of(r)->events.ranges, event);
}

/* Replay never got to the next launch. So a fault that the cut at `reached` loses lies before that,
 * in a graph or a copy. */
static bool cut_before_next_launch(struct reducer *r, const struct step *reached)
{
	const struct step *end = r->outline.steps.at + r->outline.steps.len, *last = reached;
	bool shows;

	for (const struct step *step = reached + 1; step < end; step++) {
		if (!is_in_best(r, step->event))
			continue;
		if (step->kernel && step->class == STEP_WORK)
			return try_until(r, last->event, &shows);
		last = step;
	}
	return true;
}

static bool find_cut(struct reducer *r)
{
	uint64_t event = r->fault.event == NO_EVENT ? r->fault.seen.traced : r->fault.event;
	const struct step *reached = is_in_best(r, event) ? outline_step(&r->outline, event) : NULL;
	struct cut_search s = { .r = r };
	bool shows = false;

	if (reached) {
		if (!try_until(r, event, &shows) || (!shows && !cut_before_next_launch(r, reached)))
			return false;
		s.first = counted_place_of(&best_of(r)->events, event) + 1;
	}
	return shows || minimize_prefix(best_of(r)->events.count - s.first,
					(struct subset_test){ try_prefix, &s }, r->err);
}

/* The recorded bytes of a download are right only for the inputs that made them. */
static void pin(struct reducer *r, struct step *step)
{
	bool is_at_fault = step->event == r->fault.event;
	bool may_be_at_fault = is_at_fault || step->is_in_graph || r->fault.is_untraced;
	bool leads_to_download = r->fault.seen.kind == FAULT_WRONG_DOWNLOAD &&
				 step->distance != UNRELATED &&
				 (is_at_fault || step->class != STEP_DOWNLOAD);

	step->is_pinned |= is_at_fault || leads_to_download;
	step->keeps_buffers = leads_to_download;
	step->keeps_arguments = leads_to_download || (fault_is_weak(&r->fault) && may_be_at_fault);
}

bool cut_behind_fault(struct reducer *r)
{
	r->stage = "cut short";
	if (!find_cut(r))
		return false;

	struct step *fault = outline_step(&r->outline, r->fault.event == NO_EVENT
							       ? candidate_last_event(best_of(r))
							       : r->fault.event);
	if (fault && !measure_distances(&r->outline, fault, r->err))
		return false;
	/* A stream capture comes whole with the launch of its graph. */
	vec_each(step, &r->outline.steps) {
		pin(r, step);
		step->is_chosen = (step->is_pinned || (step->class != STEP_UNKNOWN &&
						       step->class < STEP_CAPTURED_LAUNCH)) &&
				  is_in_best(r, step->event);
	}
	return true;
}

/* Among the chosen steps of one class. */
struct step_search {
	struct reducer *r;
	enum step_class class;
	VEC(struct step *) items;
	struct ranges events, unwanted;
};

static bool list_items(struct step_search *s)
{
	s->items.len = 0;
	vec_each(step, &s->r->outline.steps)
		if (step->class == s->class && step->is_chosen && !step->is_pinned &&
		    !vec_push(&s->items, s->r->err, step))
			return false;
	return true;
}

static void choose(struct step_search *s, const struct ranges *items)
{
	for (size_t i = 0; i < s->items.len; i++)
		s->items.at[i]->is_chosen = ranges_hold(items, i);
}

/* A stream capture of which no launch is chosen keeps all of them, and is then no smaller. */
static bool try_chosen(struct step_search *s, bool *shows_ret)
{
	struct change change = { .events = &s->events, .unwanted = &s->unwanted };

	*shows_ret = false;
	s->events.len = s->unwanted.len = 0;
	vec_each(step, &s->r->outline.steps)
		if (step->is_chosen && !number_list_append(&s->events, step->event, s->r->err))
			return false;
	for (size_t i = 0; s->class == STEP_CAPTURED_LAUNCH && i < s->items.len; i++)
		if (!s->items.at[i]->is_chosen &&
		    !number_list_append(&s->unwanted, s->items.at[i]->event, s->r->err))
			return false;
	return !s->events.len || try_change(s->r, &change, shows_ret);
}

static bool try_items(void *context, const struct ranges *items, bool *shows_ret, struct error *err)
{
	(void)err;
	choose(context, items);
	return try_chosen(context, shows_ret);
}

static void step_search_free(struct step_search *s)
{
	free(s->items.at);
	free(s->events.at);
	free(s->unwanted.at);
}

/* Tries to keep only those of a class that are nearer to the fault than `distance`. */
static bool drop_from(struct reducer *r, enum step_class class, uint32_t distance, bool *shows_ret)
{
	struct step_search s = { .r = r, .class = class };
	bool ok = list_items(&s);

	vec_each(item, &s.items)
		(*item)->is_chosen = (*item)->distance < distance;
	ok = ok && try_chosen(&s, shows_ret);
	vec_each(item, &s.items)
		(*item)->is_chosen |= !ok || !*shows_ret;
	step_search_free(&s);
	return ok;
}

static bool minimize_class(struct reducer *r, enum step_class class, const char *stage)
{
	struct step_search s = { .r = r, .class = class };
	struct ranges needed = { 0 };

	r->stage = stage;

	bool ok = list_items(&s) &&
		  minimize(s.items.len, (struct subset_test){ try_items, &s }, &needed, r->err);
	choose(&s, &needed);
	free(needed.at);
	step_search_free(&s);
	return ok;
}

bool drop_queries(struct reducer *r, bool *may_choose_ret)
{
	struct reduce_outcome *outcome = r->outcome;

	r->stage = "fewer queries";
	if (!drop_from(r, STEP_QUERY, 0, may_choose_ret))
		return false;
	if (*may_choose_ret)
		return true;
	/* The search takes it for granted that all the chosen steps together show the fault. */
	if (!drop_from(r, STEP_UNKNOWN, 0, may_choose_ret))
		return false;
	if (*may_choose_ret)
		return minimize_class(r, STEP_QUERY, r->stage);

	const char *cause = strstr(r->refusal.text, EVENTS_NAME ": ");
	cause = cause ? cause + strlen(EVENTS_NAME ": ") : r->refusal.text;
	outcome->reduction.why_all_events = arena_copy(
		&outcome->text,
		span_of(r->refusal.status ? cause
					  : "the fault needs a record that cannot be chosen"),
		r->err);
	return outcome->reduction.why_all_events != NULL;
}

/* Takes the least of the distances 1, 2, 4 and so on that holds the fault. */
static bool drop_distant_work(struct reducer *r)
{
	uint32_t farthest = 0;
	bool shows = false;

	vec_each(step, &r->outline.steps)
		if (step->distance != UNRELATED && step->distance > farthest)
			farthest = step->distance;
	for (uint64_t reach = 0; !shows; reach += max_size(reach, 1)) {
		if (!drop_from(r, STEP_WORK, (uint32_t)min_size(reach, farthest) + 1, &shows))
			return false;
		if (reach >= farthest)
			break;
	}
	return true;
}

bool drop_events(struct reducer *r)
{
	bool shows;

	/* These go first, since each would differ once its inputs are gone. */
	if (!minimize_class(r, STEP_DOWNLOAD, "fewer downloads"))
		return false;
	r->stage = "only what the work needs";
	if (!drop_from(r, STEP_SETUP, 0, &shows))
		return false;
	r->stage = "only work on the same memory";
	if (!drop_distant_work(r) || !minimize_class(r, STEP_WORK, "fewer launches and copies"))
		return false;
	vec_each(step, &r->outline.steps)
		if (step->class == STEP_CAPTURED_LAUNCH)
			step->is_chosen = is_in_best(r, step->event);
	return minimize_class(r, STEP_CAPTURED_LAUNCH, "fewer launches in graphs") &&
	       minimize_class(r, STEP_SETUP, "fewer other calls");
}
