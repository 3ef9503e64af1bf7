/* Signs each process folder of the result. */
#include "base/activity.h"
#include "base/workers.h"
#include "engine/emit/steps.h"

struct signer {
	struct staging *staging;
	const struct tree *tree;
	const struct process *process;
	struct items *items;
	uint8_t (*digests)[SHA256_SIZE];
};

static const char *item_listed_path(const struct signer *s, const struct item *item)
{
	return signed_path(s->process->folder, item->path, item->origin->type);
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
			    s->tree->name);
	return item_open(s->staging->sink, item, &reader, err) &&
	       reader_close(&reader, signing_digest(&reader, s->digests[task.index], err), err);
}

static bool put_item(const struct signer *s, const char *name, struct span content,
		     struct error *err)
{
	const char *path = path_join(&s->staging->text, s->process->folder, name, err);

	return path && put_new_item(s->staging, path, s->process->events, content, err);
}

static bool sign_process(struct signer *s, struct error *err)
{
	uint8_t signature[SIGNATURE_SIZE];
	struct buf list = { 0 };
	bool ok =
		(s->digests = alloc_array(s->items->len, sizeof *s->digests, err)) &&
		workers_run(s->staging->request.threads, s->items->len, digest_item, NULL, s, err);

	for (size_t i = 0; ok && i < s->items->len; i++)
		if (item_listed_path(s, &s->items->at[i]))
			ok = signed_list_add(&list, s->digests[i],
					     item_listed_path(s, &s->items->at[i]), err);
	ok = ok && ed25519_sign(s->staging->request.key->seed, buf_span(&list), signature, err) &&
	     put_item(s, SIGNED_LIST_NAME, buf_span(&list), err) &&
	     put_item(s, SIGNATURE_NAME, SPAN_OF_OBJECT(signature), err);
	free(s->digests);
	buf_free(&list);
	return ok;
}

bool sign_items(struct staging *staging, struct error *err)
{
	const struct index *index = staging->plan->index;

	activity_begin("signing", 0);
	for (size_t i = index->capture->processes.len; i--;) {
		struct signer s = { .staging = staging,
				    .tree = &index->capture->tree,
				    .process = &index->capture->processes.at[i],
				    .items = &staging->items };

		if (s.process->events && !index->processes[i].goes && !sign_process(&s, err))
			return false;
	}
	return true;
}
