#include "store/sink.h"

#include "base/activity.h"
#include "base/workers.h"

#define DEFAULT_TOP_FOLDER "capture.hrr"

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

const char *destination_spool_folder(const struct destination *to, const char *input,
				     struct arena *arena, struct error *err)
{
	const char *base;

	if (!to || (to->path && is_dash(to->path)))
		return temporary_folder();
	return path_split(arena, to->path ? to->path : input, &base, err);
}

void destination_tidy(const char *output)
{
	struct arena arena = { 0 };
	struct error ignored;
	const char *base, *folder = path_split(&arena, output, &base, &ignored);
	int parent = folder ? io_open(AT_FDCWD, folder, O_PATH | O_DIRECTORY) : -1;

	if (parent >= 0) {
		struct workdir work = workdir_beside(parent, base);

		if (faccessat(parent, work.name, F_OK, 0) == 0 && workdir_claim(&work, &ignored))
			(void)workdir_remove(&work, &ignored);
	}
	io_drop(&parent);
	arena_free(&arena);
}

/* *folder_ret is the folder that will hold the result, or TMPDIR if the result has no path. */
static bool describe(struct sink *sink, const struct destination *to, const struct tree *tree,
		     const char **folder_ret, struct error *err)
{
	bool nowhere = to->path && strcmp(to->path, DESTINATION_NOWHERE) == 0;

	sink->tree = tree;
	sink->in_place = !to->path;
	sink->is_scratch = to->is_scratch;
	sink->links_input = to->links_input;
	sink->to_stdout = to->path && is_dash(to->path);
	sink->name = sink->to_stdout             ? "standard output"
		     : sink->in_place || nowhere ? tree->name
						 : to->path;
	sink->base = DEFAULT_TOP_FOLDER;
	*folder_ret = temporary_folder();
	if (!sink->to_stdout && !nowhere &&
	    !(*folder_ret = path_split(&sink->text, sink->name, &sink->base, err)))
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
	if (!sink->packing && !sink->in_place && !to->like_input &&
	    packing_name_is_archive(sink->base))
		return fail(err, ST_REFUSED,
			    "%s: is named like an archive of a format that is not written; end the "
			    "name in .tar.zst, .tar.gz, .tar, .zip or .7z, or in none of these",
			    sink->name);
	sink->stash = (struct stash){ .name = sink->name,
				      .spool_folder = -1,
				      .spool_fd = -1,
				      .lock = PTHREAD_MUTEX_INITIALIZER };
	return true;
}

static bool open_parent(struct sink *sink, const char *folder, struct error *err)
{
	sink->parent_fd = io_open(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY);
	sink->stash.spool_folder = sink->parent_fd;
	return sink->parent_fd >= 0 || fail_errno(err, "cannot write %s in %s", sink->name, folder);
}

bool sink_open(struct sink *sink, const struct destination *to, const struct tree *tree,
	       struct error *err)
{
	const char *folder;

	if (!describe(sink, to, tree, &folder, err))
		return false;
	sink->stash.work = sink->type == TREE_FOLDER ? &sink->work : NULL;
	if (sink->type == TREE_FOLDER && sink->in_place) {
		sink->work = workdir_in_place(tree->input_fd);
		return true;
	}
	if (!open_parent(sink, folder, err))
		return false;
	sink->work = workdir_beside(sink->parent_fd, sink->base);
	return true;
}

bool sink_open_dry(struct sink *sink, const struct destination *to, const struct tree *tree,
		   struct error *err)
{
	const char *folder;

	sink->dry = true;
	if (!describe(sink, to, tree, &folder, err))
		return false;
	/* A batch makes the folders of its mirrored outputs. */
	if (!to->like_input && access(folder, F_OK) != 0)
		return fail_errno(err, "cannot write %s in %s", sink->name, folder);
	return open_parent(sink, temporary_folder(), err);
}

struct span sink_top_folder(const struct sink *sink)
{
	size_t stem;

	packing_of_name(sink->base, &stem);
	if (strspn(sink->base, ".") >= stem)
		return span_of(DEFAULT_TOP_FOLDER);
	return span_cut(span_of(sink->base), 0, stem);
}

struct separation {
	struct stash *stash;
	VEC(struct item *) repeats;
};

static bool stage_copy(struct task task, struct error *err)
{
	const struct separation *s = task.context;
	struct item *item = s->repeats.at[task.index];
	struct reader reader;
	struct writer writer;

	if (!stash_open(s->stash, item->staged, &reader, err))
		return false;

	bool ok = stash_create(s->stash, reader.size, &item->staged, &writer, err) &&
		  writer_close(&writer, writer_copy(&writer, &reader, err), err);
	return reader_close(&reader, ok, err);
}

/* Items may share a staged file. A folder is built by renaming, so each item gets its own copy. */
static bool separate(struct stash *stash, const struct items *shared, unsigned threads,
		     struct items *items_ret, struct error *err)
{
	struct separation s = { .stash = stash };
	bool *taken = alloc_array(stash->next, sizeof *taken, err);
	bool ok = taken && vec_reserve(items_ret, shared->len, err);

	for (size_t i = 0; ok && i < shared->len; i++) {
		struct item *item = &items_ret->at[items_ret->len++];

		*item = shared->at[i];
		if (!item->fresh)
			continue;
		if (taken[item->staged.id])
			ok = vec_push(&s.repeats, err, item);
		taken[item->staged.id] = true;
	}
	ok = ok && workers_run(threads, s.repeats.len, stage_copy, NULL, &s, err);
	free(s.repeats.at);
	free(taken);
	return ok;
}

bool sink_commit(struct sink *sink, const struct items *items, unsigned threads, uint64_t memory,
		 struct error *err)
{
	struct items separated = { 0 };
	uint64_t total = 0;

	assert(!sink->dry);
	vec_each(item, items)
		if (sink->type != TREE_FOLDER || !(item->fresh || sink->in_place))
			total += item_size(item);
	activity_begin("writing", total);
	sink->memory = memory;
	if (sink->type != TREE_FOLDER)
		return commit_file(sink, items, threads, err);

	bool ok =
		stash_ready(&sink->stash, err) &&
		separate(&sink->stash, items, threads, &separated, err) &&
		(sink->in_place ? commit_in_place : commit_folder)(sink, &separated, threads, err);
	free(separated.at);
	return ok;
}

void sink_close(struct sink *sink)
{
	struct error ignored; /* the next run clears what this one cannot */

	if (sink->in_place && !sink->dry && sink->parent_fd >= 0 && sink->work.fd < 0)
		destination_tidy(sink->name);
	if (sink->work.fd >= 0 && workdir_remove(&sink->work, &ignored) && sink->parent_fd < 0) {
		/* A capture that was refused in place should look untouched. */
		const struct timespec times[] = { { 0, UTIME_OMIT },
						  sink->tree->input_stat.st_mtim };

		(void)futimens(sink->tree->input_fd, times);
	}
	io_drop(&sink->stash.spool_fd);
	io_drop(&sink->parent_fd);
	sha256_free(&sink->output_hash);
	arena_free(&sink->text);
}

bool item_open(const struct sink *sink, const struct item *item, struct reader *reader_ret,
	       struct error *err)
{
	return item->fresh ? stash_open(&sink->stash, item->staged, reader_ret, err)
			   : reader_open(sink->tree, item->origin, reader_ret, err);
}

uint64_t item_size(const struct item *item)
{
	return item->fresh ? item->staged.size : item->origin->size;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct item *)a)->path, ((const struct item *)b)->path);
}

const struct item *items_find(const struct items *items, const char *path)
{
	struct item key = { .path = path };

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
