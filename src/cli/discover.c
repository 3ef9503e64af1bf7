#include "cli/discover.h"

#include "base/activity.h"
#include "base/text.h"
#include "engine/carve.h"
#include "engine/open.h"
#include "names/map_probe.h"
#include "store/folder.h"
#include "store/workdir.h"

#define LIST_SIZE_MOST (256 * MIB)

struct input_search {
	struct inputs *inputs;
	const struct search_rules *rules;
	const char *top; /* the folder that is searched, resolved */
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

/* Shortens inputs->base to the deepest folder that also holds `folder`. */
static bool widen_base(struct inputs *inputs, struct span folder, struct error *err)
{
	const char *base = inputs->base;

	while (base && !path_within(base, folder))
		for (folder.len--; folder.len && folder.data[folder.len] != '/';)
			folder.len--;
	return (inputs->base = arena_copy(&inputs->text, folder, err)) != NULL;
}

static bool add(const struct input_search *s, const char *path, bool guessed)
{
	return vec_push(&s->inputs->list, s->err,
			(struct found_input){ .path = path, .guessed = guessed });
}

static bool pass_over(const struct input_search *s, const char *path)
{
	return vec_push(&s->inputs->others, s->err, path);
}

/* Stores the error in the input, to be reported when the batch reaches it. */
static bool set_problem(struct inputs *inputs, struct found_input *input, struct error *err)
{
	input->problem_status = err->status;
	input->problem = arena_copy(&inputs->text, span_of(err->text), err);
	return input->problem != NULL;
}

/* Adds an input that will only be reported, with the error in `s->err`. */
static bool add_failed(const struct input_search *s, const char *path)
{
	struct found_input input = { .path = path, .guessed = true };

	return set_problem(s->inputs, &input, s->err) && vec_push(&s->inputs->list, s->err, input);
}

/* The same, for an error that does not name the file yet. */
static bool note_problem(const struct input_search *s, const char *path)
{
	error_prefix(s->err, "%s", path);
	return add_failed(s, path);
}

static bool note_unopened(const struct input_search *s, const char *path, const char *why)
{
	error_set(s->err, ST_UNOPENED, "%s", why);
	return note_problem(s, path);
}

static bool is_named_like_code(const char *path)
{
	struct span name = span_of(path_base(path));

	/* macOS keeps the attributes of a file in one whose name starts so. */
	return !span_starts(name, "._") && (span_ends(name, ".hsaco") || span_ends(name, ".hipfb"));
}

static bool search_inside(const struct input_search *s, const char *path)
{
	bool hides_code;

	if (!file_hides_code(path, &hides_code, s->err))
		return add_failed(s, path);
	return hides_code ? add(s, path, true) : pass_over(s, path);
}

static bool note_map(const struct input_search *s, const char *path)
{
	if (!note_unopened(s, path, IS_A_MAP))
		return false;
	s->inputs->list.at[s->inputs->list.len - 1].is_map = true;
	return true;
}

/* Goes by the name as well as the content, so that a file whose first bytes are damaged is reported
 * and not passed over. */
static bool search_file(const struct input_search *s, const char *path)
{
	uint8_t bytes[PACKING_HEAD_SIZE];
	struct span head;

	if (!io_peek(path, MUT_OF_ARRAY(bytes), &head)) {
		bool is_denied = errno == EACCES || errno == EPERM;

		error_set_errno(s->err, "cannot be opened");
		if (is_denied)
			s->err->status = ST_UNOPENED;
		return note_problem(s, path);
	}

	bool is_map = false;
	if (s->rules->wants_code && map_may_start(head) && !path_is_map(path, &is_map, s->err))
		return add_failed(s, path);
	if (is_map)
		return note_map(s, path);
	if (packing_is_likely(head, path_base(path)))
		return add(s, path, true);

	bool is_code = input_may_be_code(head);
	if (!is_code && !is_named_like_code(path))
		return s->rules->wants_code ? search_inside(s, path) : pass_over(s, path);
	if (!s->rules->wants_code)
		return vec_push(&s->inputs->code, s->err, path);
	return is_code ? add(s, path, true)
		       : note_unopened(s, path,
				       "it is named like GPU code, but of no known format");
}

/* Whoever packs the folder may follow a link that leads out of it, so `check` looks at the targets
 * of such links. Other links are passed over. */
static bool search_link(const struct input_search *s, const char *path)
{
	struct stat st;

	if (!s->rules->wants_code || stat(path, &st) != 0)
		return pass_over(s, path);

	const char *target = path_resolve(&s->inputs->text, path, s->err);
	if (!target)
		return false;
	if (path_within(target, span_of(s->top)))
		return pass_over(s, path);
	if (S_ISDIR(st.st_mode))
		return note_unopened(s, path,
				     "a link to a folder elsewhere is not followed; name it too");
	return S_ISREG(st.st_mode) ? search_file(s, path) : pass_over(s, path);
}

static bool search_folder(struct input_search *s, const char *folder);

static bool search_entry(struct input_search *s, const char *path)
{
	bool is_capture;
	struct stat st;

	if (lstat(path, &st) != 0) {
		bool is_gone = errno == ENOENT;

		error_set_errno(s->err, "cannot examine");
		return is_gone || note_problem(s, path);
	}
	if (S_ISREG(st.st_mode))
		return search_file(s, path);
	if (S_ISLNK(st.st_mode))
		return search_link(s, path);
	/* `scrub` leaves another scrub's work folder alone. `check` searches it, since it would be
	 * shipped with the rest. */
	if (!S_ISDIR(st.st_mode) ||
	    (!s->rules->wants_code && span_ends(span_of(path), WORKDIR_SUFFIX)))
		return pass_over(s, path);
	if (st.st_dev == s->excluded.st_dev && st.st_ino == s->excluded.st_ino)
		return true;
	if (!layout_looks_like_capture(AT_FDCWD, path, &is_capture, s->err))
		return note_problem(s, path);
	return is_capture ? add(s, path, false) : search_folder(s, path);
}

static bool search_folder(struct input_search *s, const char *folder)
{
	struct strings names = { 0 };
	struct arena scratch = { 0 };
	const char *through_link = path_join(&scratch, folder, ".", s->err);
	bool ok = through_link && (folder_names(AT_FDCWD, through_link, &scratch, &names, s->err) ||
				   note_problem(s, folder));

	vec_each(name, &names) {
		const char *path = ok ? path_join(&s->inputs->text, folder, *name, s->err) : NULL;

		ok = path && activity_continue(s->err) && search_entry(s, path);
	}
	free(names.at);
	arena_free(&scratch);
	return ok;
}

/* A shell wildcard also names libraries and wheels without GPU code. That is no error. */
static bool may_lack_gpu_code(const char *path)
{
	uint8_t bytes[PACKING_HEAD_SIZE];
	struct span head;
	struct stat st;

	if (stat(path, &st) != 0 || !S_ISREG(st.st_mode))
		return false;
	return packing_name_is_package(path) ||
	       (io_peek(path, MUT_OF_ARRAY(bytes), &head) && input_may_be_code(head));
}

bool inputs_add(struct inputs *inputs, const char *path, const struct search_rules *rules,
		struct error *err)
{
	struct input_search s = { .inputs = inputs, .rules = rules, .err = err };
	const char *inside = path_join(&inputs->text, path, ".", err);
	bool recursive = rules->recursive && strcmp(path, "-") != 0, is_input = true;
	struct stat st;

	if (!inside || !activity_continue(err))
		return false;
	if (recursive && stat(path, &st) != 0) {
		error_set_errno(err, "cannot examine");
		return note_problem(&s, path);
	}
	if (recursive && S_ISDIR(st.st_mode) &&
	    !layout_looks_like_capture(AT_FDCWD, inside, &is_input, err))
		return note_problem(&s, path);
	s.top = located(inputs, is_input ? path : inside, err);
	if (!s.top)
		return note_problem(&s, path);
	if (!widen_base(inputs, is_input ? path_parent(s.top) : span_of(s.top), err))
		return false;
	if (is_input)
		return add(&s, path,
			   rules->wants_code && rules->among_others && may_lack_gpu_code(path));
	if (rules->excluded && stat(rules->excluded, &s.excluded) != 0 && errno != ENOENT)
		return fail_errno(err, "%s", rules->excluded);
	return search_folder(&s, path);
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

bool inputs_mirror(struct inputs *inputs, struct found_input *input, const char *output_folder,
		   struct error *err)
{
	const char *where = located(inputs, input->path, err);

	if (!where)
		return set_problem(inputs, input, err);
	if (!path_within(where, span_of(inputs->base)) || strlen(where) <= strlen(inputs->base)) {
		error_set(err, ST_REFUSED, "%s does not lie below %s", input->path, inputs->base);
		return set_problem(inputs, input, err);
	}
	where += strlen(inputs->base);
	input->output = path_join(&inputs->text, output_folder, where + (*where == '/'), err);
	return input->output != NULL;
}

void inputs_free(struct inputs *inputs)
{
	free(inputs->list.at);
	free(inputs->code.at);
	free(inputs->others.at);
	arena_free(&inputs->text);
}
