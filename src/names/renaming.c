#include "names/renaming.h"

#include "names/assign.h"
#include "names/image_renaming.h"
#include "names/map_file.h"

#include <pthread.h>
#include <stdatomic.h>

#define UNREADABLE_NAMES "the names in it cannot be read safely, so it cannot be renamed"
#define IN_DEBUG_INFO "the debug info that is kept holds the names that --rename is to hide"
#define IN_COUNTERS \
	"its coverage records hold hashes of the names, which cannot be changed in bitcode or " \
	"SPIR-V; build it without coverage"

struct renaming {
	const struct policy *policy;
	bool settled;
	uint8_t key[MAP_KEY_SIZE]; /* of the map, or for a new one */
	pthread_mutex_t lock;      /* over `names` */
	struct names names;
	atomic_bool met_unreadable_code;
	struct name_selection selection;
	struct aliases aliases;
	struct map changed; /* only its files */
	struct image_hook hook;
};

static bool refuse_image(const struct image_renaming *image, const char *why)
{
	return image_refuse(image, NULL, span_cut(image->part->bytes, 0, 0), why);
}

static bool rename_part(struct image_renaming *image)
{
	struct detection debug_info = { .kind = KIND_NAME, .why = IN_DEBUG_INFO };
	bool keeps_debug = false, any;

	if (image->part->format != CODE_STATIC_ARCHIVE && !rename_strings(image, &keeps_debug))
		return false;
	if (!rename_names(image, &any))
		return false;
	if (any && keeps_debug)
		return detections_add(image->d, NULL, debug_info, (struct span){ 0 }, image->found);
	if (any && image->names->has_coverage && image->part->format != CODE_ELF)
		return refuse_image(image, IN_COUNTERS);
	return true;
}

static bool detect(void *context, const struct detector *d, const struct code_part *part,
		   enum code_use use, struct detections *found)
{
	const struct renaming *r = context;
	struct code_names names = { 0 };
	struct image_renaming image = { .names = &names,
					.aliases = &r->aliases,
					.rules = &r->policy->rules,
					.d = d,
					.part = part,
					.use = use,
					.found = found };

	/* Of a host program, only the GPU code is read. */
	if (!part->is_image && part->format == CODE_ELF)
		return true;

	bool ok = code_names_read(part, d->limits, &names, d->err);
	if (ok && names.image_parses && r->aliases.parts.to.len)
		ok = rename_part(&image);
	/* What does not parse at all is `unreadable`, and reported by its reader. */
	if (!ok && d->err->status == ST_CORRUPT)
		ok = names.image_parses ? refuse_image(&image, UNREADABLE_NAMES) : true;
	replacements_free(&image.hashes);
	free(image.named.at);
	code_names_free(&names);
	return ok;
}

bool renaming_open(const struct policy *policy, struct renaming **renaming_ret, struct error *err)
{
	*renaming_ret = NULL;
	if (!policy->renames.len && !policy->map_path)
		return true;

	struct renaming *r = alloc_array(1, sizeof *r, err);
	if (!r)
		return false;
	*r = (struct renaming){ .policy = policy,
				.lock = PTHREAD_MUTEX_INITIALIZER,
				.hook = { .detect = detect, .context = r } };
	*renaming_ret = r;
	return true;
}

void renaming_close(struct renaming *r)
{
	if (!r)
		return;
	pthread_mutex_destroy(&r->lock);
	names_free(&r->names);
	name_selection_free(&r->selection);
	aliases_free(&r->aliases);
	map_free(&r->changed);
	free(r);
}

bool renaming_has_patterns(const struct renaming *r)
{
	return r && r->policy->renames.len;
}

const struct image_hook *renaming_hook(const struct renaming *r)
{
	return renaming_has_patterns(r) ? &r->hook : NULL;
}

struct lesson {
	struct renaming *renaming;
	bool has_coverage;
	struct error *err;
};

static bool learn(struct lesson *l, const struct code_name *names, size_t count)
{
	bool ok = true;

	pthread_mutex_lock(&l->renaming->lock);
	for (size_t i = 0; ok && i < count; i++)
		ok = names_learn(&l->renaming->names, &names[i], l->err);
	pthread_mutex_unlock(&l->renaming->lock);
	return ok;
}

static bool learn_part(void *context, const struct code_part *part)
{
	struct lesson *l = context;
	struct code_names names = { 0 };
	bool ok;

	if (code_names_read(part, &l->renaming->policy->rules.limits, &names, l->err))
		ok = learn(l, names.list.at, names.list.len);
	else
		ok = l->err->status == ST_CORRUPT;
	l->has_coverage |= names.has_coverage;
	code_names_free(&names);
	return ok;
}

static bool note_unreadable(void *context, const struct code_part *part)
{
	if (part->format == CODE_UNKNOWN)
		((struct lesson *)context)->renaming->met_unreadable_code = true;
	return true;
}

static bool learn_region(void *context, const struct region *region)
{
	struct code_name name = { .text = coverage_function(region->bytes), .use = NAME_LOCAL };

	return is_coverage_name(region) ? learn(context, &name, 1) : true;
}

bool renaming_learn_code(struct renaming *r, struct code_memory *memory, struct span file,
			 struct error *err)
{
	const struct limits *limits = &r->policy->rules.limits;
	struct lesson l = { .renaming = r, .err = err };
	struct code_visitor visitor = { .prepare = learn_part,
					.leave = note_unreadable,
					.context = &l };

	if (r->settled)
		return true;
	if (!code_walk(file, &visitor, limits, memory, err))
		return false;
	/* Functions that were inlined or never used are named only in these tables. */
	visitor = (struct code_visitor){ .region = learn_region, .context = &l };
	return l.has_coverage ? code_walk(file, &visitor, limits, memory, err) : true;
}

bool renaming_learn_record(struct renaming *r, struct span name, struct error *err)
{
	if (r->settled)
		return true;
	pthread_mutex_lock(&r->lock);

	bool ok = names_learn_record(&r->names, name, err);
	pthread_mutex_unlock(&r->lock);
	return ok;
}

static bool assign(struct renaming *r, struct map *map, struct error *err)
{
	aliases_free(&r->aliases);
	r->aliases = (struct aliases){ 0 };
	return aliases_assign(&r->names, &r->selection, &r->policy->rules, map, &r->aliases, err);
}

static bool may_send_unreadable_code(const struct policy *policy)
{
	if (rules_remove(&policy->rules, KIND_UNREADABLE))
		return false;
	vec_each(acceptance, &policy->acceptances)
		if (acceptance->kind == KIND_UNREADABLE)
			return true;
	return (policy->rules.keep | policy->rules.accept) & KIND_BIT(KIND_UNREADABLE);
}

bool renaming_settle(struct renaming *r, struct error *err)
{
	struct map map = { 0 };

	if (r->settled)
		return true;
	if (!names_select(&r->names, r->policy, &r->selection, err))
		return false;
	if (r->selection.has_undefined_record && r->met_unreadable_code &&
	    may_send_unreadable_code(r->policy))
		return fail(err, ST_REFUSED,
			    "a record has a name to rename that only unreadable code can define, "
			    "and replay would not find its alias; let --rename not match it");
	r->settled = map_read_or_start(r->policy->map_path, &map, err) && assign(r, &map, err);
	memcpy(r->key, map.key, sizeof r->key);
	map_free(&map);
	return r->settled;
}

struct span renaming_record_alias(const struct renaming *r, struct span name)
{
	return replacements_find(&r->aliases.records, name);
}

/* Not chained, so that the order of learning does not matter. */
static void mix(struct digest *sum, const struct replacements *set)
{
	for (size_t i = 0; i < set->to.len; i++) {
		struct digest pair = digest_of(set->from.keys.at[i]);

		digest_add(&pair, set->to.at[i]);
		for (size_t at = 0; at < sizeof pair.bytes; at += 8)
			put_le(sum->bytes + at, 8, le64(sum->bytes + at) + le64(pair.bytes + at));
	}
}

struct digest renaming_digest(const struct renaming *r, bool is_data)
{
	struct digest sum = { 0 };

	mix(&sum, &r->aliases.identifiers);
	mix(&sum, &r->aliases.parts);
	if (is_data)
		mix(&sum, &r->aliases.records);
	return sum;
}

bool renaming_note_file(struct renaming *r, const char *new_hash, const char *old_hash,
			struct error *err)
{
	return map_add_file(&r->changed, new_hash, old_hash, err);
}

struct saving {
	struct renaming *renaming;
	bool *holds_ret;
};

/* Another run may have made or extended the map since it was read, so the aliases are chosen again.
 */
static bool add_to_map(void *context, struct map *map, struct error *err)
{
	const struct saving *saving = context;
	struct renaming *r = saving->renaming;
	struct digest used = renaming_digest(r, true);

	if (!assign(r, map, err))
		return false;
	*saving->holds_ret = digests_equal(used, renaming_digest(r, true));
	vec_each(pair, &r->changed.files.keys)
		if (*saving->holds_ret && !table_insert(&map->files, *pair, err))
			return false;
	return true;
}

bool renaming_save(struct renaming *r, bool *holds_ret, struct error *err)
{
	struct saving saving = { .renaming = r, .holds_ret = holds_ret };
	struct map map = { 0 };

	*holds_ret = false;
	memcpy(map.key, r->key, sizeof map.key);

	bool ok = map_extend(r->policy->map_path, add_to_map, &saving, &map, err);
	map_free(&map);
	map_free(&r->changed);
	r->changed = (struct map){ 0 };
	return ok;
}

struct renaming_counts renaming_counts(const struct renaming *r)
{
	return (struct renaming_counts){ .names = r->aliases.parts.to.len,
					 .identifiers = r->aliases.identifiers.to.len };
}
