#include "list/extract.h"

#include "base/demangle.h"
#include "base/text.h"
#include "list/code_visit.h"
#include "list/kernel_name.h"
#include "list/readable.h"

#include <pthread.h>

#define HASH_DIGITS_LEAST 4

struct code_search {
	struct wanted_code wanted;
	struct hash_name prefix;
	bool names_stored_file; /* else the prefix is of an image */
	pthread_mutex_t lock;
	struct extraction *found;
};

/* A report may give the hash as a path, or shorten it with dots. */
static bool parse_prefix(const char *typed, struct hash_name *prefix_ret, struct error *err)
{
	const char *name = path_base(typed);
	size_t len = strspn(name, "0123456789abcdefABCDEF");

	if (len < HASH_DIGITS_LEAST || len >= sizeof prefix_ret->text ||
	    (name[len] && name[len] != '.'))
		return fail(err, ST_REFUSED, "--file takes %d to 32 hex digits of a hash, not '%s'",
			    HASH_DIGITS_LEAST, typed);
	for (size_t i = 0; i < len; i++)
		prefix_ret->text[i] = (char)(name[i] | 0x20);
	return true;
}

static bool has_prefix(const struct code_search *s, const char *hash)
{
	return span_starts(span_of(hash), s->prefix.text);
}

static bool is_wanted_file(const void *context, const struct entry *entry)
{
	return has_prefix(context, path_base(entry->path));
}

static bool defines_kernel(struct span kernels, const char *name, bool *verdict_ret,
			   struct error *err)
{
	struct span wanted = kernel_of_descriptor(span_of(name));
	struct buf plain = { 0 };
	bool ok = true;

	for (*verdict_ret = false; ok && kernels.len && !*verdict_ret;) {
		struct span kernel = next_name(&kernels);

		*verdict_ret = span_equal(kernel, wanted);
		if (*verdict_ret || span_starts(wanted, "_Z"))
			continue;
		ok = demangle(kernel, &plain, err);
		*verdict_ret = ok && kernel_is_called(buf_span(&plain), wanted);
	}
	buf_free(&plain);
	return ok;
}

/* "gfx90a:xnack-", also of a whole id such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". */
static struct span gpu_of(struct span id)
{
	size_t at = span_find(id, span_of("--"));

	return at < id.len ? span_from(id, at + 2) : id;
}

static struct span target_of(const struct code_part *part)
{
	return span_has(part->id, "--") ? gpu_of(part->id) : part->facts.target;
}

/* The processors are the same, and no feature is on in one and off in the other. */
static bool targets_agree(struct span have, struct span wanted)
{
	struct span features = span_from(wanted, span_find_byte(wanted, ':'));

	if (!span_equal(span_cut(have, 0, span_find_byte(have, ':')),
			span_cut(wanted, 0, wanted.len - features.len)))
		return false;
	while (features.len > 1) {
		size_t sign = span_find_byte(span_from(features, 1), ':');
		size_t at = span_find(have, span_cut(features, 0, sign));

		if (at + sign < have.len && have.data[at + sign] != features.data[sign])
			return false;
		features = span_from(features, sign + 1);
	}
	return true;
}

static bool add_build(struct extraction *found, const struct code_file *file,
		      const struct code_part *part, struct fitting_code build, struct error *err)
{
	const char *path = file->turn->first->entry->path;

	/* A build for the very target that was asked for beats those that merely run on it. */
	if (found->builds.len && found->builds.at->has_exact_target != build.has_exact_target) {
		if (!build.has_exact_target)
			return true;
		found->builds.len = 0;
	}
	if (!found->builds.len) {
		found->bytes.len = 0;
		if (!buf_append(&found->bytes, part->bytes, err))
			return false;
	}
	if (file->tree->type == TREE_FILE)
		path = file->tree->name;
	return (build.target = safe_copy(&found->text, target_of(part), err)) &&
	       (build.file = safe_copy(&found->text, span_of(path), err)) &&
	       vec_push(&found->builds, err, build);
}

static bool add_other_target(struct extraction *found, struct span target, struct error *err)
{
	const char *copy = safe_copy(&found->text, target, err);

	return copy && vec_push(&found->other_targets, err, copy);
}

static bool offer_image(struct code_search *s, const struct code_file *file,
			const struct code_part *part, struct hash_name hash, struct error *err)
{
	struct span have = target_of(part);
	struct span wanted = s->wanted.target ? gpu_of(span_of(s->wanted.target)) : have;
	struct fitting_code build = { .hash = hash,
				      .content = digest_of(part->bytes),
				      .size = part->bytes.len,
				      .has_exact_target = span_equal(have, wanted) };

	pthread_mutex_lock(&s->lock);

	bool ok = targets_agree(have, wanted) ? add_build(s->found, file, part, build, err)
					      : add_other_target(s->found, have, err);
	pthread_mutex_unlock(&s->lock);
	return ok;
}

static bool consider_image(const struct code_file *file, const struct walked_image *walked,
			   struct error *err)
{
	struct code_search *s = file->visit->context;
	bool fits = walked->image.for_gpu;

	if (fits && s->wanted.kernel &&
	    !defines_kernel(walked->kernels, s->wanted.kernel, &fits, err))
		return false;
	if (!fits)
		return true;

	struct hash_name hash = hash_name(content_hash(walked->part->bytes));
	if (!s->names_stored_file && !has_prefix(s, hash.text) &&
	    !has_prefix(s, digest_text(walked->image.code_hash).text))
		return true;
	return offer_image(s, file, walked->part, hash, err);
}

static bool consider_file(const struct code_file *file, struct error *err)
{
	const struct code_search *s = file->visit->context;

	return walk_images(file, s->wanted.file && !s->names_stored_file, consider_image, err);
}

static int by_content(const struct fitting_code *a, const struct fitting_code *b)
{
	return memcmp(&a->content, &b->content, sizeof a->content);
}

static int by_content_and_place(const void *first, const void *second)
{
	const struct fitting_code *a = first, *b = second;
	int order = by_content(a, b);

	order = order ? order : strcmp(a->file, b->file);
	return order ? order : strcmp(a->target, b->target);
}

static int by_target_and_hash(const void *first, const void *second)
{
	const struct fitting_code *a = first, *b = second;
	int order = strcmp(a->target, b->target);

	return order ? order : strcmp(a->hash.text, b->hash.text);
}

static void drop_copies(struct extraction *found)
{
	size_t kept = 0;

	vec_sort(&found->builds, by_content_and_place);
	vec_each(build, &found->builds)
		if (!kept || by_content(&found->builds.at[kept - 1], build) != 0)
			found->builds.at[kept++] = *build;
	found->builds.len = kept;
	vec_sort(&found->builds, by_target_and_hash);
}

bool extract_code(const struct index *index, const struct list_request *request,
		  struct wanted_code wanted, struct extraction *extraction_ret, struct error *err)
{
	struct code_search s = { .wanted = wanted,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .found = extraction_ret };
	struct code_visit visit = { .request = request, .each = consider_file, .context = &s };

	if (wanted.file && !parse_prefix(wanted.file, &s.prefix, err))
		return false;
	for (size_t i = 0; wanted.file && i < index_file_count(index); i++)
		s.names_stored_file |= index_place(index, i).role == ROLE_STORED &&
				       is_wanted_file(&s, index_entry(index, i));
	visit.wants = s.names_stored_file ? is_wanted_file : NULL;
	if (!visit_stored_code(index, &visit, err))
		return false;
	drop_copies(extraction_ret);
	strings_sort_unique(&extraction_ret->other_targets);
	return true;
}

void extraction_free(struct extraction *extraction)
{
	free(extraction->builds.at);
	free(extraction->other_targets.at);
	buf_free(&extraction->bytes);
	arena_free(&extraction->text);
	*extraction = (struct extraction){ 0 };
}
