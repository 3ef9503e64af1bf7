#include "cli/guard.h"

#include "engine/open.h"
#include "names/map_probe.h"
#include "store/side_file.h"

static bool is_dash(const char *path)
{
	return strcmp(path, "-") == 0;
}

static bool refuse(struct guarded_file *file, const char *why, struct error *err)
{
	file->refused = true;
	return fail(err, ST_REFUSED, "%s: writing it would overwrite %s; choose another name",
		    file->path, why);
}

static bool refuse_all(struct guard *guard)
{
	vec_each(file, &guard->written)
		file->refused = true;
	return false;
}

/* A path that cannot be examined for one of these reasons is not read either. */
static bool is_out_of_reach(void)
{
	return errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ELOOP ||
	       errno == ENAMETOOLONG;
}

bool guard_protect(struct guard *guard, const char *path, struct error *err)
{
	struct arena scratch = { 0 };
	const char *future = NULL;
	struct stat st = { 0 };
	bool ok = true;

	if (!path || !*path || !guard->written.len)
		return true;
	if ((is_dash(path) ? fstat(STDIN_FILENO, &st) : stat(path, &st)) != 0) {
		if (errno == ENOENT)
			ok = (future = path_resolve(&scratch, path, err)) != NULL;
		else
			ok = is_out_of_reach() || fail_errno(err, "%s", path);
	}
	if (!ok)
		refuse_all(guard);
	vec_each(file, &guard->written) {
		bool same = S_ISREG(st.st_mode) && st.st_dev == file->st.st_dev &&
			    st.st_ino == file->st.st_ino;

		if (same || (future && path_within(file->resolved, span_of(future))))
			ok = refuse(file, "a file in use, or lie in a capture", err);
	}
	arena_free(&scratch);
	return ok;
}

static bool lies_in_capture(const char *resolved)
{
	char folder[PATH_MAX];
	bool inside = false;

	snprintf(folder, sizeof folder, "%s", resolved);
	for (char *slash; !inside && (slash = strrchr(folder, '/')) && slash != folder;) {
		struct error unlistable;

		*slash = '\0';
		(void)layout_looks_like_capture(AT_FDCWD, folder, &inside, &unlistable);
	}
	return inside;
}

/* A run that stops early never learns all of its inputs, so what looks like one is safe too. */
static bool looks_like_input(const struct guarded_file *file, bool writes_code)
{
	uint8_t bytes[PACKING_HEAD_SIZE];
	struct span head;

	if (!S_ISREG(file->st.st_mode) || !io_peek(file->path, MUT_OF_ARRAY(bytes), &head))
		return false;
	return packing_of_content(head) || (!writes_code && input_may_be_code(head));
}

enum written { WRITES_TEXT, WRITES_CODE, WRITES_MAP };

static bool add_written(struct guard *guard, const char *path, enum written what, struct error *err)
{
	struct guarded_file file = { .path = path, .resolved = "" };
	bool is_map = false;

	if (!path || !*path || is_dash(path))
		return true;

	bool direct = side_file_is_direct(path);
	if (stat(path, &file.st) != 0 && !is_out_of_reach())
		return fail_errno(err, "%s", path);
	if (!direct && !(guard_protect(guard, path, err) &&
			 (file.resolved = path_resolve(&guard->text, path, err))))
		return false;

	if (what != WRITES_MAP && S_ISREG(file.st.st_mode) && !path_is_map(path, &is_map, err))
		return false;

	bool ok = true;
	if (is_map)
		ok = refuse(&file, "a private map, which is the only way back to the names", err);
	else if (!direct && lies_in_capture(file.resolved))
		ok = refuse(&file, "a file in use, or lie in a capture", err);
	else if (looks_like_input(&file, what == WRITES_CODE))
		ok = refuse(&file, "an archive or a code file", err);
	return vec_push(&guard->written, err, file) && ok;
}

static bool protect_all(struct guard *guard, const struct strings *paths, struct error *err)
{
	vec_each(path, paths)
		if (!guard_protect(guard, *path, err))
			return false;
	return true;
}

static bool protect_named(struct guard *guard, const struct options *o, struct error *err)
{
	static const enum option read[] = { OPT_SIGN_KEY, OPT_TRUSTED_KEY, OPT_FILES_FROM };
	const char *output = o->given[OPT_OUTPUT];

	for (size_t i = 0; i < COUNT_OF(read); i++)
		if (!guard_protect(guard, o->given[read[i]], err))
			return false;
	if (command_scrubs(o->command) && output && !is_dash(output) &&
	    !guard_protect(guard, output, err))
		return false;
	if (!command_scrubs(o->command) && !guard_protect(guard, o->policy.map_path, err))
		return false;
	return protect_all(guard, &o->operands, err) && protect_all(guard, &o->matches, err) &&
	       protect_all(guard, &o->excepts, err);
}

static bool add_all_written(struct guard *guard, const struct options *o, struct error *err)
{
	vec_each(report, &o->reports)
		if (!add_written(guard, report->path, WRITES_TEXT, err))
			return false;
	if (command_scrubs(o->command) && !add_written(guard, o->policy.map_path, WRITES_MAP, err))
		return false;
	if (o->command == COMMAND_EXTRACT &&
	    !add_written(guard, o->given[OPT_OUTPUT], WRITES_CODE, err))
		return false;
	if (!add_written(guard, o->given[OPT_WRITE_POLICY], WRITES_TEXT, err))
		return false;
	/* --write-accept extends a policy file, and so may name one that is in use. */
	return protect_all(guard, &o->policy_paths, err) &&
	       add_written(guard, o->given[OPT_WRITE_ACCEPT], WRITES_TEXT, err);
}

static bool keep_map_out_of(struct guard *guard, const char *map, const char *folder,
			    struct error *err)
{
	const char *map_at = path_resolve(&guard->text, map, err);
	const char *folder_at = map_at ? path_resolve(&guard->text, folder, err) : NULL;

	if (!folder_at)
		return false;
	return !path_within(map_at, span_of(folder_at)) ||
	       fail(err, ST_REFUSED,
		    "%s: the map would lie among the results in %s, and be sent with them; keep it "
		    "elsewhere",
		    map, folder);
}

static bool keep_map_from_results(struct guard *guard, const struct options *o, struct error *err)
{
	const char *map = o->policy.map_path, *folder = o->given[OPT_OUTPUT_DIR];
	bool ok = !map || !folder || keep_map_out_of(guard, map, folder, err);

	vec_each(tree, &o->operands)
		if (ok && map && o->given[OPT_IN_PLACE] && o->given[OPT_RECURSIVE])
			ok = keep_map_out_of(guard, map, *tree, err);
	return ok;
}

bool guard_start(struct guard *guard, const struct options *options, struct error *err)
{
	/* After a failure some inputs were never compared, so nothing may be written. */
	return (add_all_written(guard, options, err) && protect_named(guard, options, err) &&
		keep_map_from_results(guard, options, err)) ||
	       refuse_all(guard);
}

bool guard_allows(const struct guard *guard, const char *path)
{
	vec_each(file, &guard->written)
		if (strcmp(file->path, path) == 0)
			return !file->refused;
	return false;
}

void guard_free(struct guard *guard)
{
	free(guard->written.at);
	arena_free(&guard->text);
}
