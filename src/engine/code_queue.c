#include "engine/code_queue.h"

#include "base/activity.h"
#include "base/budget.h"
#include "base/spill.h"
#include "base/workers.h"
#include "code/bundle/fat_binary.h"
#include "store/reader.h"

/* Memory is kept from file to file, since mapping it anew costs more than most of the work. */
struct worker {
	struct code_scratch scratch;
	struct buf bytes;
	uint64_t reserved;
};

struct queue_run {
	struct code_queue *queue;
	const struct code_work *work;
	/* Of files that may be equal. The costliest come first, so that the threads end together.
	 */
	struct ranges groups;
	struct worker *workers;
	struct budget *budget;
};

/* Memory for the file, its unpacked bundles, and one of those packed again. What spills counts in
 * full, since it may be one image. It is never 0. */
static uint64_t cost_of(const struct queued_code *q, uint64_t unpacked)
{
	return 1 + 2 * q->entry->size + unpacked;
}

static bool peek(struct task task, struct error *err)
{
	const struct queue_run *run = task.context;
	const struct code_work *work = run->work;
	struct queued_code *q = &run->queue->at[task.index];
	struct buf head = { 0 };

	q->entry = &work->tree->entries.at[q->file];

	bool ok = tree_load(work->tree, q->entry, CODE_HEAD_SIZE, &head, err);
	if (ok && (!q->may_be_data || code_is_likely(buf_span(&head)))) {
		q->cost = cost_of(q, min_size(bundles_claimed_size(buf_span(&head)),
					      work->limits->most[LIMIT_BUNDLE_SIZE]));
		ok = limit_check(work->limits, LIMIT_BUNDLE_SIZE, q->entry->size, err) ||
		     tree_blame(work->tree, q->entry, err);
	}
	buf_free(&head);
	return ok;
}

static int by_likeness(const struct queued_code *a, const struct queued_code *b)
{
	int order = order_of(b->cost, a->cost);

	order = order ? order : order_of(a->entry->size, b->entry->size);
	order = order ? order : order_of(a->class, b->class);
	return order ? order : strcmp(path_base(a->entry->path), path_base(b->entry->path));
}

static int by_likeness_and_place(const void *first, const void *second)
{
	const struct queued_code *a = first, *b = second;
	int order = by_likeness(a, b);

	return order ? order : order_of(a->file, b->file);
}

static bool form_groups(struct queue_run *run, struct error *err)
{
	const struct queued_code *q = run->queue->at;
	uint64_t total_size = 0;

	vec_sort(run->queue, by_likeness_and_place);
	for (size_t i = 0; i < run->queue->len && q[i].cost; i++) {
		total_size += q[i].entry->size;
		if (i && by_likeness(&q[i - 1], &q[i]) == 0) {
			run->groups.at[run->groups.len - 1].to++;
			continue;
		}
		if (!ranges_add(&run->groups, i, 1, err))
			return false;
	}
	activity_begin(run->work->phase, total_size);
	return true;
}

static void release(struct queue_run *run, struct worker *worker)
{
	code_scratch_free(&worker->scratch);
	buf_free(&worker->bytes);
	budget_give(run->budget, worker->reserved);
	worker->reserved = 0;
}

static void retire(struct task task)
{
	struct queue_run *run = task.context;

	release(run, &run->workers[task.worker]);
}

/* A thread holds nothing while it waits, so that no two wait for each other. */
static bool load_within(struct queue_run *run, struct worker *worker, const struct queued_code *q,
			uint64_t cost, struct error *err)
{
	if (cost > worker->reserved || budget_is_wanted(run->budget)) {
		release(run, worker);
		budget_take(run->budget, cost);
		worker->reserved = cost;
	}
	worker->scratch.walk.codec.threads = run->work->resources.threads;
	return tree_load_large(run->work->tree, q->entry, &worker->bytes, err);
}

struct file_comparison {
	struct span content;
	bool same;
};

static bool compare_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct file_comparison *c = context;
	struct span loaded = span_cut(c->content, offset, chunk.len);

	(void)err;
	c->same &= span_equal(chunk, loaded);
	spill_release(loaded);
	return true;
}

/* A staged file can have several names. */
static bool share_bytes(const struct entry *a, const struct entry *b)
{
	return a->holder != HELD_IN_FOLDER && a->holder == b->holder && a->place == b->place;
}

/* Chains to `first` the later files of its group that hold its bytes. */
static bool find_equal_files(const struct tree *tree, struct queued_code *first,
			     const struct queued_code *end, struct span content, struct error *err)
{
	struct queued_code *last = first;

	for (struct queued_code *q = first + 1; q < end; q++) {
		struct file_comparison comparison = { .content = content, .same = true };

		if (q->is_repeat)
			continue;
		if (!share_bytes(first->entry, q->entry) &&
		    !tree_stream(tree, q->entry, 0, compare_chunk, &comparison, err))
			return false;
		q->is_repeat = comparison.same;
		if (q->is_repeat) {
			last->next_equal = q;
			last = q;
		}
	}
	return true;
}

/* The cost counts only a file's first bundle, so the turn is repeated if a later one needs more. */
static bool take_turn(struct queue_run *run, unsigned number, const struct queued_code *q,
		      struct error *err)
{
	struct worker *worker = &run->workers[number];
	struct code_memory *walk = &worker->scratch.walk;
	struct code_turn turn = { .context = run->work->context,
				  .worker = number,
				  .first = q,
				  .bytes = &worker->bytes,
				  .scratch = &worker->scratch };

	for (;;) {
		/* A thread that has all of the budget works alone, and takes what it needs. */
		bool is_alone = worker->reserved >= run->budget->limit;

		walk->room = is_alone ? 0 : worker->reserved - cost_of(q, 0) + 1;
		walk->needed = 0;
		if (run->work->each(&turn, err))
			return true;
		if (!walk->needed)
			return tree_blame(run->work->tree, q->entry, err);
		/* Doubling keeps the repeats few where each bundle is larger than the last. */
		if (!load_within(run, worker, q,
				 max_size(cost_of(q, walk->needed), 2 * worker->reserved), err))
			return false;
	}
}

static bool do_group(struct task task, struct error *err)
{
	struct queue_run *run = task.context;
	struct worker *worker = &run->workers[task.worker];
	struct range group = run->groups.at[task.index];
	const struct queued_code *end = run->queue->at + group.to;

	for (struct queued_code *q = run->queue->at + group.from; q < end; q++) {
		activity_advance(q->entry->size);
		if (q->is_repeat)
			continue;
		if (!load_within(run, worker, q, q->cost, err) ||
		    !find_equal_files(run->work->tree, q, end, buf_span(&worker->bytes), err) ||
		    !take_turn(run, task.worker, q, err))
			return false;
	}
	return true;
}

bool code_queue_run(struct code_queue *queue, const struct code_work *work, struct error *err)
{
	struct budget own = BUDGET_OF(work->resources.memory);
	struct queue_run run = { .queue = queue,
				 .work = work,
				 .budget = work->resources.budget ? work->resources.budget : &own };
	unsigned threads = work->resources.threads;
	bool ok = workers_run(threads, queue->len, peek, NULL, &run, err) &&
		  form_groups(&run, err) &&
		  (run.workers = alloc_array(threads, sizeof *run.workers, err)) &&
		  workers_run(threads, run.groups.len, do_group, retire, &run, err);

	free(run.workers);
	free(run.groups.at);
	return ok;
}
