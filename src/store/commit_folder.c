/* Builds the result inside the work folder, syncs it, and gives it its name in one rename. */
#include "base/activity.h"
#include "base/workers.h"
#include "store/sink.h"

#include <stdio.h>

#define RESULT "result"

struct folder_build {
	const struct sink *sink;
	const struct items *items;
	int root;
};

static bool write_failed(const struct sink *sink, const char *path, struct error *err)
{
	return fail_errno(err, "cannot write %s/%s", sink->name, path);
}

static bool copy_file(const struct folder_build *b, const struct item *item, struct error *err)
{
	struct writer writer = {
		.name = b->sink->name, .fd = -1, .owns_fd = true, .size = item_size(item)
	};
	struct reader reader;

	if (!item_open(b->sink, item, &reader, err))
		return false;
	writer.fd = io_open(b->root, item->path, O_WRONLY | O_CREAT | O_EXCL);

	bool ok = writer.fd >= 0 ? writer_copy(&writer, &reader, err)
				 : write_failed(b->sink, item->path, err);
	return reader_close(&reader, writer_close(&writer, ok, err), err);
}

static bool link_file(const struct folder_build *b, const struct item *item)
{
	return b->sink->links_input &&
	       linkat(b->sink->tree->input_fd, item->origin->path, b->root, item->path, 0) == 0;
}

static bool place_item(struct task task, struct error *err)
{
	const struct folder_build *b = task.context;
	const struct item *item = &b->items->at[task.index];
	bool ok = true;

	if (item->fresh)
		ok = renameat(b->sink->work.fd, staged_name(item->staged.id).text, b->root,
			      item->path) == 0;
	else if (item->origin->type == ENTRY_LINK)
		ok = symlinkat(item->origin->source, b->root, item->path) == 0;
	else if (item->origin->type == ENTRY_FILE)
		return link_file(b, item) || copy_file(b, item, err);
	return ok || write_failed(b->sink, item->path, err);
}

static bool build(struct sink *sink, const struct items *items, unsigned threads, struct error *err)
{
	struct folder_build b = { .sink = sink, .items = items, .root = -1 };
	bool ok = (mkdirat(sink->work.fd, RESULT, PRIVATE_FOLDER) == 0 &&
		   (b.root = io_open_folder(sink->work.fd, RESULT)) >= 0) ||
		  write_failed(sink, "", err);

	vec_each(item, items)
		if (ok && item->origin->type == ENTRY_FOLDER)
			ok = mkdirat(b.root, item->path, PRIVATE_FOLDER) == 0 ||
			     write_failed(sink, item->path, err);
	ok = ok && workers_run(threads, items->len, place_item, NULL, &b, err);
	io_drop(&b.root);
	return ok;
}

bool commit_folder(struct sink *sink, const struct items *items, unsigned threads,
		   struct error *err)
{
	if (!build(sink, items, threads, err) || !tree_unchanged(sink->tree, err))
		return false;
	activity_begin("syncing", 0);
	if (!(sink->is_scratch || workdir_sync(&sink->work, items->len, threads, err)) ||
	    !activity_continue(err))
		return fail_in(err, "%s", sink->name);
	if (!io_rename_new(sink->work.fd, RESULT, sink->parent_fd, sink->base))
		return fail_errno(err, "cannot create %s", sink->name);
	if (sink->is_scratch || io_sync(sink->parent_fd))
		return true;
	/* The result may not survive a power cut. Take it back, since exit 2 means no output. */
	error_set_errno(err, "cannot sync the folder of %s", sink->name);
	(void)renameat(sink->parent_fd, sink->base, sink->work.fd, RESULT);
	return false;
}
