#include "capture/layout.h"

#include "base/activity.h"
#include "base/text.h"
#include "store/reader.h"
#include "store/workdir.h"

#include <stdio.h>

#define HASH_DIGITS (2 * HASH_SIZE)

static const char *const store_folders[] = { "blobs", "code_objects" };
static const char *const store_suffixes[] = { ".blob", ".hsaco" };

static const struct {
	const char *name;
	enum role role;
} fixed_names[] = {
	{ EVENTS_NAME, ROLE_EVENTS },       { MANIFEST_NAME, ROLE_MANIFEST },
	{ SIGNED_LIST_NAME, ROLE_SIGNING }, { SIGNATURE_NAME, ROLE_SIGNING },
	{ MARKER_NAME, ROLE_LEFTOVER },     { "writer_state.json", ROLE_LEFTOVER },
	{ "blobs", ROLE_FOLDER },           { "code_objects", ROLE_FOLDER },
	{ "regions", ROLE_FOLDER },
};

/* pid-N, or pid-N.prev-n for an earlier process of the same pid. */
bool is_process_name(struct span name)
{
	size_t previous = span_find(name, span_of(".prev-"));
	uint64_t number;

	return span_starts(name, "pid-") &&
	       parse_decimal(span_cut(name, 4, previous - 4), &number) &&
	       (previous == name.len || parse_decimal(span_from(name, previous + 6), &number));
}

/* <final>.tmp, <final>.<pid>.tmp and <final>.<6 characters>.tmp */
static bool is_temporary(struct span name, size_t final_len)
{
	return name.len >= final_len + 4 && name.data[final_len] == '.' && span_ends(name, ".tmp");
}

static enum role stored_role(struct span name, enum store store, struct span shard)
{
	size_t final_len = HASH_DIGITS + strlen(store_suffixes[store]);
	struct hash hash;

	if (name.len < final_len || !hash_parse(span_cut(name, 0, HASH_DIGITS), &hash) ||
	    !span_starts(span_from(name, HASH_DIGITS), store_suffixes[store]))
		return ROLE_FOREIGN;
	if (is_temporary(name, final_len))
		return ROLE_LEFTOVER;
	return name.len == final_len && span_equal(shard, span_cut(name, 0, shard.len))
		       ? ROLE_STORED
		       : ROLE_FOREIGN;
}

static enum role top_role(struct span name, bool is_process)
{
	for (size_t i = 0; i < COUNT_OF(fixed_names); i++) {
		if (!is_process && fixed_names[i].role != ROLE_MANIFEST)
			continue;
		if (span_is(name, fixed_names[i].name))
			return fixed_names[i].role;
		if (span_starts(name, fixed_names[i].name) &&
		    is_temporary(name, strlen(fixed_names[i].name)))
			return ROLE_LEFTOVER;
	}
	return span_starts(name, EVENTS_NAME ".repair.") ? ROLE_LEFTOVER : ROLE_FOREIGN;
}

static bool is_shard(struct span name)
{
	return name.len == 2 && is_one_of(name.data[0], "0123456789abcdef") &&
	       is_one_of(name.data[1], "0123456789abcdef");
}

/* `path` is relative to the root or to a process folder. */
static struct place place_within(const char *path, bool is_process)
{
	struct span name = span_of(path_base(path)), folder = path_parent(path);

	if (path_within(path, span_of(WORKDIR_IN_PLACE)))
		return (struct place){ .role = ROLE_LEFTOVER };
	if (!folder.len)
		return (struct place){ .role = (uint8_t)top_role(name, is_process) };
	if (!is_process)
		return (struct place){ .role = ROLE_FOREIGN };
	if (span_is(folder, "regions") && span_ends(name, ".hrrr"))
		return (struct place){ .role = ROLE_REGIONS };
	if (span_is(folder, "blobs") && is_shard(name))
		return (struct place){ .role = ROLE_SHARD };
	if (span_is(folder, "code_objects"))
		return (struct place){ .role = (uint8_t)stored_role(name, STORE_CODE_OBJECTS,
								    (struct span){ 0 }),
				       .store = STORE_CODE_OBJECTS };
	if (span_is(span_parent(folder), "blobs") && is_shard(span_base(folder)))
		return (struct place){ .role = (uint8_t)stored_role(name, STORE_BLOBS,
								    span_base(folder)) };
	return (struct place){ .role = ROLE_FOREIGN };
}

static int by_folder(const void *folder, const void *process)
{
	const struct span *name = folder;
	const char *other = ((const struct process *)process)->folder;
	int order = strncmp((const char *)name->data, other, name->len);

	return order ? order : -(other[name->len] != '\0');
}

static const struct process *process_at(const struct capture *capture, struct span folder)
{
	if (!capture->processes.len)
		return NULL;
	return bsearch(&folder, capture->processes.at, capture->processes.len,
		       sizeof *capture->processes.at, by_folder);
}

/* The entry belongs to the innermost process in which it has a role, and else to the root. */
static struct place place_of(const struct capture *capture, const struct entry *entry)
{
	struct place place = { .process = NO_PROCESS, .role = ROLE_FOREIGN };
	struct span folder = span_of(entry->path);

	if (entry->outside)
		return place;
	do {
		folder = span_parent(folder);

		const struct process *process = process_at(capture, folder);
		if (!process && folder.len)
			continue;

		struct place within =
			place_within(entry->path + folder.len + (folder.len > 0), process != NULL);
		within.process = process ? (uint32_t)(process - capture->processes.at) : NO_PROCESS;
		if (within.role != ROLE_FOREIGN || place.process == NO_PROCESS)
			place = within;
	} while (place.role == ROLE_FOREIGN && folder.len);
	if (strcmp(entry->path, "NOTICE.txt") == 0)
		place.role = ROLE_NOTICE;
	if (strcmp(entry->path, NOTE_NAME) == 0 && entry->type == ENTRY_FILE)
		place.role = ROLE_NOTE;
	place.chosen_name = place.role == ROLE_REGIONS;
	return place;
}

/* Gives a process's folder, and the folders above it, ROLE_FOLDER. */
static void place_folders(struct capture *capture, uint32_t process)
{
	const struct tree *tree = &capture->tree;
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s", capture->processes.at[process].folder);
	for (bool is_own = true; *path; path[path_parent(path).len] = '\0', is_own = false) {
		const struct entry *entry = tree_find(tree, path);
		struct place *place = entry ? &capture->places[entry - tree->entries.at] : NULL;

		if (!place || place->role != ROLE_FOREIGN)
			continue;
		place->role = ROLE_FOLDER;
		place->chosen_name = !is_process_name(span_of(path_base(path)));
		if (is_own)
			place->process = process;
	}
}

/* Leaving out a link at a name that the format defines would gut the copy. */
static bool check_type(const struct tree *tree, const struct entry *entry, enum role role,
		       struct error *err)
{
	enum entry_type wanted =
		role == ROLE_FOLDER || role == ROLE_SHARD ? ENTRY_FOLDER : ENTRY_FILE;

	if (role == ROLE_FOREIGN || role == ROLE_LEFTOVER ||
	    (entry->type == wanted && !entry->unlistable))
		return true;
	errno = entry->unlistable;
	if (entry->unlistable)
		error_set_errno(err, "cannot list the folder");
	else if (entry->type == ENTRY_LINK)
		error_set(err, ST_CORRUPT, "is a symbolic link; links are never followed");
	else
		error_set(err, ST_CORRUPT, "should be a %s",
			  wanted == ENTRY_FILE ? "regular file" : "folder");
	return tree_blame(tree, entry, err);
}

static bool add_process(struct capture *capture, const char *folder, struct error *err)
{
	const struct tree *tree = &capture->tree;
	struct process process = { .folder = folder,
				   .events = tree_find_in(tree, folder, EVENTS_NAME),
				   .manifest = tree_find_in(tree, folder, MANIFEST_NAME),
				   .marker = tree_find_in(tree, folder, MARKER_NAME) };

	if (!is_process_name(span_of(folder)) || !parse_decimal(span_of(folder + 4), &process.pid))
		process.pid = UINT64_MAX;
	return vec_push(&capture->processes, err, process);
}

static bool is_process(const struct tree *tree, const struct entry *entry)
{
	if (entry->outside)
		return false;
	if (is_process_name(span_of(entry->path)))
		return true;
	if (entry->type != ENTRY_FOLDER || strstr(entry->path, WORKDIR_IN_PLACE))
		return false;

	const struct entry *events = tree_find_in(tree, entry->path, EVENTS_NAME);
	return events && events->type != ENTRY_FOLDER;
}

static void forget_layout(struct capture *capture)
{
	vec_each(process, &capture->processes)
		for (size_t store = 0; store < STORE_COUNT; store++)
			free(process->stores[store].at);
	capture->processes.len = 0;
	free(capture->places);
	capture->places = NULL;
}

bool layout_read(struct capture *capture, struct error *err)
{
	const struct tree *tree = &capture->tree;
	bool has_events = false;

	forget_layout(capture);
	if (!(capture->places = alloc_array(tree->entries.len, sizeof *capture->places, err)))
		return false;
	capture->form = tree->type == TREE_FILE ? FORM_CODE_FILE : FORM_CAPTURE;
	if (capture->form == FORM_CODE_FILE) {
		capture->places[0] =
			(struct place){ .process = NO_PROCESS, .role = ROLE_CODE_FILE };
		return true;
	}
	if (tree_find(tree, EVENTS_NAME) && !add_process(capture, "", err))
		return false;
	vec_each(entry, &tree->entries)
		if (is_process(tree, entry) && !add_process(capture, entry->path, err))
			return false;
	for (size_t i = 0; i < tree->entries.len; i++)
		capture->places[i] = place_of(capture, &tree->entries.at[i]);
	for (uint32_t i = 0; i < capture->processes.len; i++)
		place_folders(capture, i);
	for (size_t i = 0; i < tree->entries.len; i++) {
		const struct entry *entry = &tree->entries.at[i];
		struct place place = capture->places[i];

		if (!activity_continue(err) || !check_type(tree, entry, place.role, err))
			return false;
		has_events |= place.role == ROLE_EVENTS;
		/* The names sort as the hashes do. */
		if (place.role == ROLE_STORED &&
		    !vec_push(&capture->processes.at[place.process].stores[place.store], err,
			      (struct stored){ .hash = stored_hash(entry), .entry = i }))
			return false;
	}
	return has_events ||
	       fail(err, ST_CORRUPT, "%s: not a capture: it holds no " EVENTS_NAME, tree->name);
}

void capture_close(struct capture *capture)
{
	forget_layout(capture);
	free(capture->processes.at);
	tree_close(&capture->tree);
	*capture = CAPTURE_EMPTY;
}

static int by_hash(const void *hash, const void *stored)
{
	return hash_order(*(const struct hash *)hash, ((const struct stored *)stored)->hash);
}

size_t process_find(const struct process *process, enum store store, struct hash hash)
{
	const struct stored *found = NULL;

	if (process->stores[store].len && !hash_is_none(hash))
		found = bsearch(&hash, process->stores[store].at, process->stores[store].len,
				sizeof *found, by_hash);
	return found ? found->entry : SIZE_MAX;
}

struct hash stored_hash(const struct entry *entry)
{
	struct hash hash = { 0, 0 };

	hash_parse(span_cut(span_of(path_base(entry->path)), 0, HASH_DIGITS), &hash);
	return hash;
}

bool process_has_plain_blob(const struct process *process, const struct entry *blob)
{
	struct hash hash = stored_hash(blob);

	return process->plain_blobs && table_has(process->plain_blobs, SPAN_OF_OBJECT(hash));
}

char *stored_path(struct arena *arena, const struct process *process, enum store store,
		  struct hash hash, struct error *err)
{
	struct hash_name name = hash_name(hash);

	return arena_printf(arena, err, "%s%s%s/%.*s%s%s%s", process->folder,
			    *process->folder ? "/" : "", store_folders[store],
			    store == STORE_BLOBS ? 2 : 0, name.text,
			    store == STORE_BLOBS ? "/" : "", name.text, store_suffixes[store]);
}
