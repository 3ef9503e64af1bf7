/* Shows a result that is not published yet as a tree. */
#include "store/sink.h"

static bool share(int fd, int *copy_ret, struct error *err)
{
	if (fd < 0)
		return true;
	*copy_ret = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *copy_ret >= 0 || fail_errno(err, "cannot read back the result");
}

static bool add_item(const struct sink *sink, const struct item *item, struct tree *view,
		     struct error *err)
{
	struct entry entry = *item->origin;

	entry.path = arena_copy(&view->text, span_of(item->path), err);
	entry.implied = false;
	if (item->fresh) {
		entry.holder = sink->stash.work ? HELD_IN_STASH_FOLDER : HELD_IN_STASH_SPOOL;
		entry.place = item->staged.id;
		entry.size = item->staged.size;
		entry.is_blank = item->staged.is_blank;
	} else {
		entry.unchanged = item->origin;
		entry.source = entry.source ? entry.source : item->origin->path;
	}
	return entry.path && vec_push(&view->entries, err, entry);
}

bool sink_view(const struct sink *sink, const struct items *items, struct tree *view_ret,
	       struct error *err)
{
	const struct tree *input = sink->tree;
	struct tree *view = view_ret;

	*view = TREE_EMPTY;
	if (!pack_check_names(sink, items, err))
		return false;
	view->name = sink->name;
	view->type = sink->type;
	view->packing = sink->packing;
	view->input_stat = input->input_stat;
	if (!share(input->input_fd, &view->input_fd, err) ||
	    !share(input->stream_fd, &view->stream_fd, err) ||
	    !share(input->spool_fd, &view->spool_fd, err) ||
	    !share(sink->stash.work ? sink->work.fd : sink->stash.spool_fd, &view->stash_fd, err))
		return false;
	vec_each(item, items)
		if (!add_item(sink, item, view, err))
			return false;
	tree_sort(view);
	return sink->type != TREE_PACKED ||
	       texts_add(&view->texts, TEXT_TOP_FOLDER, sink_top_folder(sink), err);
}
