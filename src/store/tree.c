#include "store/tree.h"

#include <limits.h>
#include <stdio.h>

bool tree_open(struct tree *tree, const char *path, struct error *err)
{
	bool is_stdin = strcmp(path, "-") == 0;

	tree->name = is_stdin ? "standard input" : path;
	if (is_stdin && isatty(STDIN_FILENO))
		return fail(err, ST_REFUSED, "standard input is a terminal, not a capture");
	tree->input_fd = is_stdin ? dup(STDIN_FILENO) : io_open(AT_FDCWD, path, O_RDONLY);
	if (tree->input_fd < 0 || fstat(tree->input_fd, &tree->input_stat) != 0)
		return fail_errno(err, "%s", tree->name);
	tree->type = S_ISDIR(tree->input_stat.st_mode) ? TREE_FOLDER : TREE_FILE;
	return true;
}

bool tree_list(struct tree *tree, const struct listing_rules *rules, struct error *err)
{
	tree->entries.len = 0;
	if (tree->type == TREE_FOLDER)
		return folder_list(tree, rules->limits, err);
	return input_file_list(tree, rules, err) || fail_in(err, "%s", tree->name);
}

int tree_holder_fd(const struct tree *tree, enum holder holder)
{
	return holder == HELD_IN_INPUT    ? tree->input_fd
	       : holder == HELD_IN_STREAM ? tree->stream_fd
	       : holder == HELD_IN_SPOOL  ? tree->spool_fd
					  : tree->stash_fd;
}

static int by_path(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;

	return x->outside != y->outside ? x->outside - y->outside : strcmp(x->path, y->path);
}

void tree_sort(struct tree *tree)
{
	vec_sort(&tree->entries, by_path);
}

bool tree_reroot(struct tree *tree, struct span folder, struct error *err)
{
	size_t kept = 0;

	if (!folder.len)
		return true;
	vec_each(entry, &tree->entries) {
		size_t len = strlen(entry->path);
		bool wraps = len <= folder.len && memcmp(entry->path, folder.data, len) == 0 &&
			     (len == folder.len || folder.data[len] == '/');

		if (wraps)
			continue;
		entry->outside = !path_within(entry->path, folder);
		entry->path += entry->outside ? 0 : folder.len + 1;
		tree->entries.at[kept++] = *entry;
	}
	tree->entries.len = kept;
	tree_sort(tree);
	return texts_add(&tree->texts, TEXT_TOP_FOLDER, span_base(folder), err) &&
	       texts_add(&tree->texts, TEXT_FOLDERS_ABOVE, span_parent(folder), err);
}

const struct entry *tree_find(const struct tree *tree, const char *path)
{
	struct entry key = { .path = path };

	if (!tree->entries.len)
		return NULL;
	return bsearch(&key, tree->entries.at, tree->entries.len, sizeof key, by_path);
}

const struct entry *tree_find_in(const struct tree *tree, const char *folder, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name);
	return tree_find(tree, path);
}

bool tree_has_name(const struct tree *tree, const char *name)
{
	vec_each(entry, &tree->entries)
		if (strcmp(path_base(entry->path), name) == 0)
			return true;
	return false;
}

bool entry_slice(struct tree *tree, const struct entry *file, struct range part,
		 struct entry *slice_ret, struct error *err)
{
	assert(file->holder != HELD_IN_FOLDER);
	*slice_ret = (struct entry){ .path = arena_printf(&tree->text, err, "%s@%zu", file->path,
							  part.from),
				     .size = part.to - part.from,
				     .place = file->place + part.from,
				     .holder = file->holder };
	return slice_ret->path != NULL;
}

static int64_t nanoseconds(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

struct entry entry_from_stat(const char *path, const struct stat *st)
{
	enum entry_type type = S_ISREG(st->st_mode)   ? ENTRY_FILE
			       : S_ISDIR(st->st_mode) ? ENTRY_FOLDER
			       : S_ISLNK(st->st_mode) ? ENTRY_LINK
						      : ENTRY_SPECIAL;

	return (struct entry){ .path = path,
			       .size = type == ENTRY_FILE ? (uint64_t)st->st_size : 0,
			       .place = st->st_ino,
			       .modified = nanoseconds(st->st_mtim),
			       .changed = nanoseconds(st->st_ctim),
			       .links = (uint32_t)st->st_nlink,
			       .mode = st->st_mode & 07777,
			       .owner = st->st_uid,
			       .group = st->st_gid,
			       .type = (uint8_t)type };
}

bool entry_matches(const struct entry *entry, const struct stat *st)
{
	struct entry now = entry_from_stat(entry->path, st);

	/* A program can set mtime back, but not ctime. ctime also moves when a hard link to the
	 * file is added or removed, as by a run on a hard-linked copy, so it counts only while the
	 * number of links is the same. */
	return now.type == entry->type && now.place == entry->place && now.size == entry->size &&
	       now.modified == entry->modified &&
	       (now.changed == entry->changed || now.links != entry->links);
}

bool entry_check(const struct entry *entry, const struct stat *st, const char *name,
		 struct error *err)
{
	return entry_matches(entry, st) ||
	       fail(err, ST_SYSTEM, "%s: changed while it was being read", name);
}

bool tree_unchanged(const struct tree *tree, struct error *err)
{
	struct entry opened = entry_from_stat("", &tree->input_stat);
	struct stat st;

	if (opened.type != ENTRY_FILE)
		return true;
	if (fstat(tree->input_fd, &st) != 0)
		return fail_errno(err, "%s", tree->name);
	return entry_check(&opened, &st, tree->name, err);
}

void tree_close(struct tree *tree)
{
	io_drop(&tree->input_fd);
	io_drop(&tree->stream_fd);
	io_drop(&tree->spool_fd);
	io_drop(&tree->stash_fd);
	sha256_free(&tree->input_hash);
	texts_free(&tree->texts);
	free(tree->entries.at);
	arena_free(&tree->text);
	*tree = TREE_EMPTY;
}
