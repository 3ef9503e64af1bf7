#include "names/renaming.h"

#include "base/number_list.h"
#include "names/assign.h"
#include "names/image_renaming.h"
#include "names/name_parts.h"
#include "names/result_numbers.h"

#define UNREADABLE_NAMES "the names in it cannot be read safely, so it cannot be renamed"
#define IN_DEBUG_INFO "the debug info that is kept holds the names that --rename is to hide"
#define IN_COUNTERS \
	"its coverage records hold hashes of the names, which cannot be changed in bitcode or " \
	"SPIR-V; build it without coverage"

struct renaming {
	const struct policy *policy;
	bool settled;
	struct map_file *file, own_file;
	struct map added; /* the aliases and kernels that the file lacks */
	struct names names;
	bool met_unreadable_code;
	struct name_selection selection;
	struct aliases aliases;
	struct map changed; /* only its files and results */
	struct buf result_name, result_events;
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
	if (ok && names.image_parses && r->aliases.identifiers.to.len)
		ok = rename_part(&image);
	/* What does not parse at all is `unreadable`, and reported by its reader. */
	if (!ok && d->err->status == ST_CORRUPT)
		ok = names.image_parses ? refuse_image(&image, UNREADABLE_NAMES) : true;
	replacements_free(&image.hashes);
	ranges_join(&found->judged_names);
	code_names_free(&names);
	return ok;
}

bool renaming_open(const struct policy *policy, struct map_file *shared,
		   struct renaming **renaming_ret, struct error *err)
{
	*renaming_ret = NULL;
	if (!policy->renames.len && !policy->map_path)
		return true;

	struct renaming *r = alloc_array(1, sizeof *r, err);
	if (!r)
		return false;
	*r = (struct renaming){
		.policy = policy,
		.file = shared ? shared : &r->own_file,
		.own_file.path = policy->map_path,
		.hook = { .detect = detect, .context = r, .renamed = &r->aliases.renamed }
	};
	*renaming_ret = r;
	return true;
}

void renaming_close(struct renaming *r)
{
	if (!r)
		return;
	names_free(&r->names);
	name_selection_free(&r->selection);
	aliases_free(&r->aliases);
	map_free(&r->changed);
	buf_free(&r->result_name);
	buf_free(&r->result_events);
	map_free(&r->added);
	map_free(&r->own_file.map);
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

const struct terms *renaming_terms(const struct renaming *r)
{
	return r && r->aliases.renamed.len ? &r->aliases.renamed : NULL;
}

bool renaming_is_learning(const struct renaming *r)
{
	return renaming_has_patterns(r) && !r->settled;
}

bool renaming_learn_code(struct renaming *r, const struct names *names, bool is_unreadable,
			 struct error *err)
{
	r->met_unreadable_code |= is_unreadable;
	return names_merge(&r->names, names, err);
}

bool renaming_learn_record(struct renaming *r, struct span name, bool is_kernel, struct error *err)
{
	return used_texts_add(&r->names.records, name, is_kernel ? NAME_USE_BIT(NAME_KERNEL) : 0,
			      err);
}

static bool assign(struct renaming *r, struct error *err)
{
	aliases_free(&r->aliases);
	map_free(&r->added);
	r->added.base = &r->file->map;
	memcpy(r->added.key, r->file->map.key, sizeof r->added.key);
	return aliases_assign(&r->names, &r->selection, r->policy, &r->added, &r->aliases, err);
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
	if (r->settled)
		return true;
	if (!names_select(&r->names, r->policy, &r->selection, err))
		return false;
	if (r->selection.has_undefined_record && r->met_unreadable_code &&
	    may_send_unreadable_code(r->policy))
		return fail(err, ST_REFUSED,
			    "a record has a name to rename that only unreadable code can define, "
			    "and replay would not find its alias; let --rename not match it");
	r->settled = map_file_read(r->file, err) && assign(r, err);
	/* In a capture that was renamed before, the patterns' names are aliases by now. */
	vec_each(pattern, &r->policy->renames)
		if (r->aliases.identifiers.to.len > r->aliases.identifiers_of_parts)
			pattern->has_chosen = true;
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

bool renaming_note_result(struct renaming *r, const char *output, const struct ranges *events,
			  struct error *err)
{
	r->result_events.len = 0;
	return result_name_make(output, &r->result_name, err) &&
	       (!events || number_list_format(events, &r->result_events, err));
}

/* A result that keeps its numbers needs an entry only to say that the last one is not of it. */
static bool note_numbers(struct renaming *r, struct error *err)
{
	size_t count = r->file->map.results.keys.len;
	struct result_numbers last =
		count ? map_result(&r->file->map, count - 1) : (struct result_numbers){ 0 };
	struct result_numbers result = { .serial = last.serial + 1,
					 .name = buf_span(&r->result_name),
					 .events = buf_span(&r->result_events) };

	if (!count && !result.events.len)
		return true;
	return (span_equal(last.name, result.name) && span_equal(last.events, result.events)) ||
	       map_add_result(&r->changed, result, err);
}

struct saving {
	struct renaming *renaming;
	bool *holds_ret;
};

bool renaming_save_later(struct renaming *r, struct error *err)
{
	return map_file_add(r->file, &r->added, err) && map_file_add(r->file, &r->changed, err);
}

/* Another run may have changed the map since it was read, so the aliases are chosen again. */
static bool add_to_map(void *context, struct error *err)
{
	const struct saving *saving = context;
	struct renaming *r = saving->renaming;
	struct digest used = renaming_digest(r, true);

	if (!assign(r, err))
		return false;
	*saving->holds_ret = digests_equal(used, renaming_digest(r, true));
	if (!*saving->holds_ret)
		map_free(&r->changed);
	return (!*saving->holds_ret || note_numbers(r, err)) && renaming_save_later(r, err);
}

bool renaming_save(struct renaming *r, bool *holds_ret, struct error *err)
{
	struct saving saving = { .renaming = r, .holds_ret = holds_ret };

	*holds_ret = false;
	return map_file_extend(r->file, add_to_map, &saving, err);
}

bool renaming_confirm(struct renaming *r, struct error *err)
{
	return map_file_restore(r->file, err);
}

static bool is_kernel(const struct used_texts *texts, size_t number)
{
	return number != NOT_IN_TABLE && texts->uses.at[number] & NAME_USE_BIT(NAME_KERNEL);
}

static void count_kernel(const struct renaming *r, struct span core, struct renaming_counts *counts)
{
	counts->kernels++;
	counts->renamed_kernels += table_has(&r->aliases.parts.from, word_first(core));
}

struct renaming_counts renaming_counts(const struct renaming *r)
{
	const struct used_texts *cores = &r->names.cores;
	struct renaming_counts counts = { .names = r->aliases.parts.to.len,
					  .identifiers = r->aliases.identifiers_of_parts };

	for (size_t i = 0; i < cores->uses.len; i++)
		if (is_kernel(cores, i))
			count_kernel(r, cores->table.keys.at[i], &counts);
	for (size_t i = 0; i < r->selection.whole_records.len; i++) {
		struct span core = symbol_core(r->selection.whole_records.at[i]);

		if (is_kernel(&r->names.records, i) &&
		    !is_kernel(cores, table_find(&cores->table, core)))
			count_kernel(r, core, &counts);
	}
	return counts;
}
