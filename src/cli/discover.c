#include "cli/discover.h"

#include "base/activity.h"
#include "base/text.h"
#include "capture/layout.h"
#include "store/folder.h"
#include "store/workdir.h"

#define LIST_SIZE_MOST (256 * MIB)

struct search {
	struct inputs *inputs;
	struct stat excluded;
	struct error *err;
};

/* Resolves all but the last name, so that a link to a capture is mirrored under its own name. */
static const char *located(struct inputs *inputs, const char *path, struct error *err)
{
	struct span name = span_of(path);

	while (name.len > 1 && span_ends(name, "/"))
		name.len--;

	const char *trimmed = arena_copy(&inputs->text, name, err),
		   *base = trimmed ? path_base(trimmed) : NULL;
	if (!base || strspn(base, ".") == strlen(base))
		return base ? path_resolve(&inputs->text, trimmed, err) : NULL;

	const char *folder =
		arena_copy(&inputs->text, span_cut(name, 0, (size_t)(base - trimmed)), err);
	folder = folder ? path_resolve(&inputs->text, folder, err) : NULL;
	return folder ? path_join(&inputs->text, folder, base, err) : NULL;
}

static bool widen_base(struct inputs *inputs, struct span folder, struct error *err)
{
	const char *base = inputs->base;

	while (base && !path_within(base, folder))
		for (folder.len--; folder.len && folder.data[folder.len] != '/';)
			folder.len--;
	return (inputs->base = arena_copy(&inputs->text, folder, err)) != NULL;
}

static bool add(struct inputs *inputs, const char *path, bool guessed, const char *problem,
		struct error *err)
{
	return vec_push(&inputs->list, err, (struct found_input){ path, problem, guessed });
}

/* By name too, so that a tarball whose start is damaged is reported and not passed over. */
static bool may_be_packed(const char *path)
{
	uint8_t bytes[PACKING_HEAD_SIZE];
	struct span head = { bytes, sizeof bytes };

	if (span_starts(span_of(path_base(path)), "._"))
		return false;
	if (packing_of_name(path, NULL))
		return true;

	int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
	bool packed = fd < 0 || !io_read(fd, head, &head.len) || packing_of_content(head);
	io_drop(&fd);
	return packed;
}

static bool note_problem(struct search *s, const char *path)
{
	error_prefix(s->err, "%s", path);

	const char *problem = arena_copy(&s->inputs->text, span_of(s->err->text), s->err);
	return problem && add(s->inputs, path, true, problem, s->err);
}

static bool search_folder(struct search *s, const char *folder);

static bool search_entry(struct search *s, const char *path)
{
	bool is_capture;
	struct stat st;

	if (lstat(path, &st) != 0) {
		error_set_errno(s->err, "cannot examine");
		return errno == ENOENT || note_problem(s, path);
	}
	if (S_ISREG(st.st_mode))
		return !may_be_packed(path) || add(s->inputs, path, true, NULL, s->err);
	if (!S_ISDIR(st.st_mode) || span_ends(span_of(path), WORKDIR_SUFFIX) ||
	    (st.st_dev == s->excluded.st_dev && st.st_ino == s->excluded.st_ino))
		return true;
	if (!layout_looks_like_capture(AT_FDCWD, path, &is_capture, s->err))
		return note_problem(s, path);
	return is_capture ? add(s->inputs, path, false, NULL, s->err) : search_folder(s, path);
}

static bool search_folder(struct search *s, const char *folder)
{
	struct strings names = { 0 };
	struct arena scratch = { 0 };
	const char *through_link = path_join(&scratch, folder, ".", s->err);
	bool ok = through_link && activity_continue(s->err) &&
		  (folder_names(AT_FDCWD, through_link, &scratch, &names, s->err) ||
		   note_problem(s, folder));

	vec_each(name, &names) {
		const char *path = ok ? path_join(&s->inputs->text, folder, *name, s->err) : NULL;

		ok = path && search_entry(s, path);
	}
	free(names.at);
	arena_free(&scratch);
	return ok;
}

bool inputs_add(struct inputs *inputs, const char *path, bool recursive, const char *excluded,
		struct error *err)
{
	struct search s = { inputs, .err = err };
	const char *inside = path_join(&inputs->text, path, ".", err);
	bool is_capture = true;
	struct stat st;

	if (!inside)
		return false;
	recursive &= strcmp(path, "-") != 0;
	if (recursive && stat(path, &st) != 0) {
		error_set_errno(err, "cannot examine");
		return note_problem(&s, path);
	}
	if (recursive && S_ISDIR(st.st_mode) &&
	    !layout_looks_like_capture(AT_FDCWD, inside, &is_capture, err))
		return note_problem(&s, path);

	const char *where = located(inputs, is_capture ? path : inside, err);
	if (!where)
		return note_problem(&s, path);
	if (!widen_base(inputs, is_capture ? path_parent(where) : span_of(where), err))
		return false;
	if (excluded && stat(excluded, &s.excluded) != 0 && errno != ENOENT)
		return fail_errno(err, "%s", excluded);
	return is_capture ? add(inputs, path, false, NULL, err) : search_folder(&s, path);
}

bool names_load(const char *path, bool nul_separated, struct arena *text, struct strings *names,
		struct error *err)
{
	struct buf list = { 0 };
	bool ok = io_load(path, LIST_SIZE_MOST, &list, err) && text_normalize(&list, err);
	struct span rest = buf_span(&list);
	uint8_t separator = nul_separated ? 0 : span_has(rest, "\n") ? '\n' : '\r';

	if (ok && !nul_separated && span_find_byte(rest, 0) < rest.len)
		ok = fail(err, ST_REFUSED, "%s: the names end in NULs; pass -0", path);
	while (ok && rest.len) {
		struct span name = span_cut(rest, 0, span_find_byte(rest, separator));
		const char *copy;

		rest = span_from(rest, min_size(name.len + 1, rest.len));
		while (!nul_separated && name.len &&
		       is_one_of(name.data[name.len - 1], " \t\r\x1a"))
			name.len--;
		while (!nul_separated && name.len && is_one_of(name.data[0], " \t"))
			name = span_from(name, 1);
		ok = !name.len ||
		     ((copy = arena_copy(text, name, err)) && vec_push(names, err, copy));
	}
	buf_free(&list);
	return ok;
}

const char *inputs_mirror(struct inputs *inputs, const char *path, const char *output_folder,
			  struct error *err)
{
	const char *where = located(inputs, path, err);

	if (!where)
		return NULL;
	if (!path_within(where, span_of(inputs->base)) || strlen(where) <= strlen(inputs->base)) {
		error_set(err, ST_REFUSED, "%s does not lie below %s", path, inputs->base);
		return NULL;
	}
	where += strlen(inputs->base);
	return path_join(&inputs->text, output_folder, where + (*where == '/'), err);
}

void inputs_free(struct inputs *inputs)
{
	free(inputs->list.at);
	arena_free(&inputs->text);
}
