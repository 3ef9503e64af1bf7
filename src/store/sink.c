#include "store/sink.h"

#include "base/activity.h"

static bool is_dash(const char *path)
{
	return strcmp(path, "-") == 0;
}

bool destination_check(const struct destination *to, const char *input, struct error *err)
{
	struct arena arena = { 0 };
	struct stat st;

	if (!to->path)
		return !is_dash(input) ||
		       fail(err, ST_REFUSED, "standard input cannot be scrubbed in place");
	if (strcmp(to->path, DESTINATION_NOWHERE) == 0)
		return true;
	if (is_dash(to->path))
		return !isatty(STDOUT_FILENO) ||
		       fail(err, ST_REFUSED,
			    "standard output is a terminal; redirect it or name a file");
	if (lstat(to->path, &st) == 0)
		return fail(err, ST_REFUSED, "%s exists already; remove it or choose another name",
			    to->path);
	if (is_dash(input))
		return true;
	if (stat(input, &st) != 0)
		return fail_errno(err, "%s", input);
	if (!S_ISDIR(st.st_mode))
		return true;

	const char *output = path_resolve(&arena, to->path, err);
	const char *folder = output ? path_resolve(&arena, input, err) : NULL;
	bool ok =
		folder && (!path_within(output, span_of(folder)) ||
			   fail(err, ST_REFUSED, "%s lies inside the input, %s", to->path, input));
	arena_free(&arena);
	return ok;
}

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

/* Splits the resolved path, so that replacing a link to a tarball replaces the tarball. */
static const char *split(const char *path, const char **base_ret, struct arena *arena,
			 struct error *err)
{
	const char *whole = path_resolve(arena, path, err);

	if (!whole)
		return NULL;
	*base_ret = path_base(whole);
	return arena_copy(arena, span_cut(span_of(whole), 0, max_size(1, path_parent(whole).len)),
			  err);
}

const char *destination_spool_folder(const struct destination *to, const char *input,
				     struct arena *arena, struct error *err)
{
	const char *base;

	if (!to || (to->path && is_dash(to->path)))
		return temporary_folder();
	return split(to->path ? to->path : input, &base, arena, err);
}

void destination_tidy(const char *output)
{
	struct arena arena = { 0 };
	struct error ignored;
	const char *base, *folder = split(output, &base, &arena, &ignored);
	int parent = folder ? io_open(AT_FDCWD, folder, O_PATH | O_DIRECTORY) : -1;

	if (parent >= 0) {
		struct workdir work = workdir_beside(parent, base);

		if (faccessat(parent, work.name, F_OK, 0) == 0 && workdir_claim(&work, &ignored))
			(void)workdir_remove(&work, &ignored);
	}
	io_drop(&parent);
	arena_free(&arena);
}

bool sink_open(struct sink *sink, const struct destination *to, const struct tree *tree,
	       struct error *err)
{
	const char *folder = temporary_folder();

	sink->tree = tree;
	sink->in_place = !to->path;
	sink->to_stdout = to->path && is_dash(to->path);
	sink->name = sink->to_stdout ? "standard output" : to->path ? to->path : tree->name;
	sink->base = "capture.hrr";
	if (!sink->to_stdout && !(folder = split(sink->name, &sink->base, &sink->text, err)))
		return false;

	sink->packing = sink->in_place || to->like_input ? tree->packing
			: to->packing                    ? to->packing
			: sink->to_stdout                ? PACKING_ZSTD
							 : packing_of_name(sink->base, NULL);
	sink->type = tree->type == TREE_FILE ? TREE_FILE
		     : sink->packing         ? TREE_PACKED
					     : TREE_FOLDER;
	if (sink->type == TREE_FILE && !sink->to_stdout && sink->packing)
		return fail(err, ST_REFUSED, "%s: a single code file is not written as an archive",
			    sink->name);

	if (sink->in_place && sink->type == TREE_FOLDER) {
		sink->work = workdir_in_place(tree->input_fd);
	} else {
		sink->parent_fd = io_open(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY);
		if (sink->parent_fd < 0)
			return fail_errno(err, "cannot write %s in %s", sink->name, folder);
		sink->work = workdir_beside(sink->parent_fd, sink->base);
	}
	sink->stash = (struct stash){ sink->name,
				      sink->type == TREE_FOLDER ? &sink->work : NULL,
				      sink->parent_fd,
				      -1,
				      0,
				      PTHREAD_MUTEX_INITIALIZER };
	return true;
}

bool sink_commit(struct sink *sink, const struct items *items, unsigned threads, struct error *err)
{
	uint64_t total = 0;

	vec_each(item, items)
		total += sink->type == TREE_FOLDER && (item->fresh || sink->in_place)
				 ? 0
				 : item_size(item);
	activity_begin("writing", total);
	if (sink->type != TREE_FOLDER)
		return commit_file(sink, items, threads, err);
	return stash_ready(&sink->stash, err) &&
	       (sink->in_place ? commit_in_place(sink, items, threads, err)
			       : commit_folder(sink, items, threads, err));
}

void sink_close(struct sink *sink)
{
	struct error ignored; /* the next run clears what this one cannot */

	if (sink->in_place && sink->parent_fd >= 0 && sink->work.fd < 0)
		destination_tidy(sink->name);
	if (sink->work.fd >= 0 && workdir_remove(&sink->work, &ignored) && sink->parent_fd < 0) {
		/* A capture that was refused in place should look untouched. */
		const struct timespec times[] = { { 0, UTIME_OMIT },
						  sink->tree->input_stat.st_mtim };

		(void)futimens(sink->tree->input_fd, times);
	}
	io_drop(&sink->stash.spool_fd);
	io_drop(&sink->parent_fd);
	arena_free(&sink->text);
}

bool item_open(const struct sink *sink, const struct item *item, struct reader *reader_ret,
	       struct error *err)
{
	return item->fresh ? stash_open(&sink->stash, item->parcel, reader_ret, err)
			   : reader_open(sink->tree, item->origin, reader_ret, err);
}

uint64_t item_size(const struct item *item)
{
	return item->fresh ? item->parcel.size : item->origin->size;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct item *)a)->path, ((const struct item *)b)->path);
}

const struct item *items_find(const struct items *items, const char *path)
{
	struct item key = { path };

	return items->len ? bsearch(&key, items->at, items->len, sizeof key, by_path) : NULL;
}

void items_sort(struct items *items)
{
	vec_sort(items, by_path);
}

bool adopt_attributes(int fd, const struct entry *origin)
{
	struct stat st;

	/* Changing the owner clears setuid and setgid, so it comes first. */
	return fstat(fd, &st) == 0 &&
	       ((st.st_uid == origin->owner && st.st_gid == origin->group) ||
		fchown(fd, origin->owner, origin->group) == 0) &&
	       fchmod(fd, origin->mode) == 0;
}
