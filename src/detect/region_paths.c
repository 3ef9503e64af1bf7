#include "detect/region_paths.h"

#include "base/activity.h"
#include "detect/instructions/path_search.h"
#include "detect/instructions/stored_paths.h"

#define HASHED_FORMAT \
	"the instructions hold the MD5 of the printf format that it is in; " PRINTF_CURE

struct region_search {
	const struct detector *detector;
	const struct region *region;
	struct detections *found;
};

static enum kind kind_of(const struct region *region, bool is_source)
{
	if (region->host)
		return KIND_EVENT_PATH;
	return is_source ? KIND_SOURCE_PATH : KIND_OTHER_PATH;
}

static bool add_folders_of(const struct region_search *s, struct span path)
{
	return detections_add_folder(s->detector, span_range(path, path_folders(path)), s->found);
}

static bool add_unremovable(const struct region_search *s, bool is_source, struct range where,
			    struct span value, const char *why)
{
	struct detection seen = detection_in(s->region, kind_of(s->region, is_source), where);

	seen.why = why;
	return detections_add(s->detector, s->region, seen, value, s->found);
}

static bool add_path(void *context, struct path path)
{
	const struct region_search *s = context;
	const struct region *region = s->region;
	struct span value = span_range(region->bytes, path.whole);
	const char *protected_by;

	if (!add_folders_of(s, value) || !region_protects(region, path.secret, &protected_by))
		return false;
	/* These bytes cannot be masked anyway, so it does not matter whether the path is proven. */
	if (protected_by)
		return add_unremovable(s, path.source, path.whole, value, protected_by);

	struct detection seen =
		detection_in(region, kind_of(region, path.source && path.proven), path.whole);
	seen.remedy = REMEDY_SAFE;
	if (region->host ? region->loaded : seen.kind == KIND_OTHER_PATH) {
		seen.remedy = REMEDY_ON_REQUEST;
		seen.why = region->host || path.proven
				   ? "the program may use it"
				   : "nothing proves that all of it is a string";
	}
	return detections_add_mask(s->detector, region, seen, path.secret, s->found) &&
	       (!region->hashed ||
		add_unremovable(s, path.source, path.whole, value, HASHED_FORMAT));
}

static bool add_literal_path(void *context, const struct literal_path *path)
{
	const struct region_search *s = context;

	return add_unremovable(s, path->source, path->where, path->text,
			       s->region->prints ? IN_PRINTF_LITERALS : COPIED_INTO_CODE);
}

static bool add_stored_path(void *context, const struct literal_path *path)
{
	return add_unremovable(context, path->source, path->where, path->text, COPIED_INTO_CODE);
}

static bool search_stored(const struct region_search *s)
{
	struct span text = s->region->bytes;
	struct path path;

	return !find_stored_path(text, &path) ||
	       add_unremovable(s, path.source, path.whole, span_range(text, path.whole),
			       COPIED_INTO_CODE);
}

/* The MD5 of a printf format stays in the instructions after the format is masked, and would
 * confirm a guess at the folders. */
static bool add_hash_of_masked_format(const struct region_search *s)
{
	struct span format = s->region->bytes;

	if (!s->region->hashed || !(span_has(format, "xxx/") || span_has(format, "xxx\\")))
		return true;
	return add_unremovable(s, true, (struct range){ .to = format.len }, format, HASHED_FORMAT);
}

static bool has_bounds(const struct region *region)
{
	return region->role == REGION_DATA && region->map && region->map->bounds;
}

static bool search_by_role(struct region_search *s)
{
	const struct region *region = s->region;
	struct span bytes = region->bytes;

	switch (region->role) {
	case REGION_TEXT:
		return paths_in_text(bytes, add_path, s) && add_hash_of_masked_format(s) &&
		       (!region->names_only || detect_hex_names(s->detector, region, s->found));
	case REGION_OBJECT:
		return paths_in_object(bytes, add_path, s);
	case REGION_INSTRUCTIONS:
		return paths_in_instructions(
			&(struct instruction_search){ .code = bytes,
						      .gpu = region->gpu,
						      .prints = region->prints,
						      .in_text = add_path,
						      .in_literals = add_literal_path,
						      .in_stores = add_stored_path,
						      .context = s });
	default:
		if (region->stored)
			return search_stored(s);
		if (!has_bounds(region))
			return paths_in_numbers(bytes, add_path, s);
		return paths_in_data(bytes, region->map->bounds, region->map->context, add_path, s);
	}
}

bool detect_paths(const struct detector *d, const struct region *region, struct detections *found)
{
	bool ok = search_by_role(
		&(struct region_search){ .detector = d, .region = region, .found = found });

	return activity_continue(d->err) && ok;
}

bool detect_folders(const struct detector *d, const struct region *region, struct detections *found)
{
	struct span name = region->bytes;
	struct range whole = { .to = name.len };
	struct range folders = region->role == REGION_FOLDER_NAME ? whole : path_folders(name);
	struct detection seen = detection_in(region, region->kind, whole);

	if (is_masked(span_range(name, folders)))
		return true;
	if (span_string(name).len < folders.to) {
		seen.why = "it has a NUL among its folders, so it is no file name";
		return detections_add(d, region, seen, name, found);
	}
	seen.remedy = region->host && region->loaded ? REMEDY_ON_REQUEST : REMEDY_SAFE;
	seen.why = seen.remedy == REMEDY_ON_REQUEST ? "replay may open it" : region->why;
	return detections_add_folder(d, span_range(name, folders), found) &&
	       detections_add_mask(d, region, seen, folders, found);
}

bool region_is_string(const struct region *region, struct range r, bool *is_string_ret)
{
	struct bounds bounds = { .range = { .to = region->bytes.len }, .kind = BOUNDS_OBJECT };

	*is_string_ret = region->role == REGION_TEXT;
	if (region->role != REGION_OBJECT && !has_bounds(region))
		return true;
	if (has_bounds(region) && !region->map->bounds(region->map->context, r.from, &bounds))
		return false;
	*is_string_ret = is_within_string(region->bytes, bounds, r);
	return true;
}
