/* Leaves out the signatures that no longer hold, and makes new ones. A stale list is a leak: it
 * has the names and digests of the files as they were. */
#include "base/activity.h"
#include "base/workers.h"
#include "engine/steps.h"

/* The path as the folder's list spells it, or NULL if the list does not cover it. */
static const char *listed_path(const struct process *process, const char *path,
			       enum entry_type type)
{
	if (type == ENTRY_FOLDER || !path_within(path, span_of(process->folder)))
		return NULL;
	path += strlen(process->folder) + (*process->folder != '\0');
	return strcmp(path, SIGNED_LIST_NAME) == 0 || strcmp(path, SIGNATURE_NAME) == 0 ? NULL
											: path;
}

/* Buffers are taken on trust: they never change, so their digests give nothing away. */
static bool matches_line(const struct plan *plan, size_t file, const uint8_t *stated,
			 bool *matches_ret, struct error *err)
{
	uint8_t digest[SHA256_SIZE];
	struct reader reader;

	*matches_ret =
		plan->files[file].fate == FATE_COPIED && plan_entry(plan, file)->type == ENTRY_FILE;
	if (!*matches_ret || plan_is_buffer(plan, file))
		return true;
	if (!reader_open(&plan->capture.tree, plan_entry(plan, file), &reader, err) ||
	    !reader_close(&reader, signing_digest(&reader, digest, err), err))
		return false;
	*matches_ret = memcmp(digest, stated, sizeof digest) == 0;
	return true;
}

static bool list_holds(const struct plan *plan, const struct process *process,
		       const struct entry *list, bool *holds_ret, struct error *err)
{
	struct buf text = { 0 };
	bool ok = tree_load(&plan->capture.tree, list, SIGNED_LIST_MOST, &text, err);
	struct span rest = buf_span(&text), named;

	*holds_ret = list->size <= SIGNED_LIST_MOST;
	for (size_t i = 0; ok && *holds_ret && i < plan_file_count(plan); i++) {
		const struct entry *entry = plan_entry(plan, i);
		const char *path =
			entry->outside ? NULL : listed_path(process, entry->path, entry->type);
		uint8_t digest[SHA256_SIZE];

		if (path &&
		    (*holds_ret = signed_list_next(&rest, digest, &named) && span_is(named, path)))
			ok = matches_line(plan, i, digest, holds_ret, err);
	}
	*holds_ret &= !rest.len;
	buf_free(&text);
	return ok;
}

bool inspect_signatures(struct plan *plan, struct error *err)
{
	/* Backwards, since a root that is a process itself signs the folders inside it too. */
	for (size_t i = plan->capture.processes.len; i--;) {
		const struct process *process = &plan->capture.processes.at[i];
		const struct entry *pair[] = {
			tree_find_in(&plan->capture.tree, process->folder, SIGNED_LIST_NAME),
			tree_find_in(&plan->capture.tree, process->folder, SIGNATURE_NAME)
		};
		struct sighting stale = { KIND_LEFTOVER, REMEDY_SAFE,
					  .why = "a signature that no longer holds" };
		bool holds = pair[0] && pair[1] && pair[1]->size == SIGNATURE_SIZE;

		if (holds && !list_holds(plan, process, pair[0], &holds, err))
			return false;
		for (size_t k = 0; !holds && k < COUNT_OF(pair); k++) {
			if (pair[k] && !report_file(plan, plan_index(plan, pair[k]), stale, err))
				return false;
			plan->stale_signatures |=
				pair[k] &&
				plan->files[plan_index(plan, pair[k])].fate == FATE_LEFT_OUT;
		}
	}
	return true;
}

struct signer {
	struct plan *plan;
	const struct process *process;
	struct items *items;
	uint8_t (*digests)[SHA256_SIZE];
};

static const char *item_listed_path(const struct signer *s, const struct item *item)
{
	return listed_path(s->process, item->path, item->origin->type);
}

static bool digest_item(struct task task, struct error *err)
{
	const struct signer *s = task.context;
	const struct item *item = &s->items->at[task.index];
	struct reader reader;

	if (!item_listed_path(s, item))
		return true;
	if (item->origin->type != ENTRY_FILE)
		return fail(err, ST_REFUSED,
			    "%s: a capture that keeps a link or device cannot be signed",
			    s->plan->capture.tree.name);
	return item_open(&s->plan->sink, item, &reader, err) &&
	       reader_close(&reader, signing_digest(&reader, s->digests[task.index], err), err);
}

/* Stands in for any earlier file of that name, unless that is the same already. */
static bool put_item(const struct signer *s, const char *name, struct span content,
		     struct error *err)
{
	struct plan *plan = s->plan;
	struct item item = { path_join(&plan->text, s->process->folder, name, err),
			     s->process->events, true, .stage = STAGE_MANIFESTS };
	const struct item *old = item.path ? items_find(s->items, item.path) : NULL;
	struct buf was = { 0 };
	bool ok = item.path &&
		  (!old || tree_load(&plan->capture.tree, old->origin, content.len + 1, &was, err));
	bool same = ok && old && span_equal(buf_span(&was), content);

	buf_free(&was);
	if (!ok || same || !stash_put(&plan->sink.stash, content, &item.staged, err))
		return same;
	if (old)
		s->items->at[old - s->items->at] = item;
	else if (!vec_push(s->items, err, item))
		return false;
	items_sort(s->items);
	return true;
}

static bool sign_process(struct signer *s, struct error *err)
{
	uint8_t signature[SIGNATURE_SIZE];
	struct buf list = { 0 };
	bool ok = (s->digests = alloc_array(s->items->len, sizeof *s->digests, err)) &&
		  workers_run(s->plan->job.resources.threads, s->items->len, digest_item, NULL, s,
			      err);

	for (size_t i = 0; ok && i < s->items->len; i++)
		if (item_listed_path(s, &s->items->at[i]))
			ok = signed_list_add(&list, s->digests[i],
					     item_listed_path(s, &s->items->at[i]), err);
	ok = ok && ed25519_sign(s->plan->job.key->seed, buf_span(&list), signature, err) &&
	     put_item(s, SIGNED_LIST_NAME, buf_span(&list), err) &&
	     put_item(s, SIGNATURE_NAME, (struct span){ signature, sizeof signature }, err);
	free(s->digests);
	buf_free(&list);
	return ok;
}

bool sign_items(struct plan *plan, struct items *items, struct error *err)
{
	activity_begin("signing", 0);
	for (size_t i = plan->capture.processes.len; i--;) {
		struct signer s = { plan, &plan->capture.processes.at[i], items };

		if (s.process->events && !sign_process(&s, err))
			return false;
	}
	return true;
}
