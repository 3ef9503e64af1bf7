#include "names/image_renaming.h"

#include "base/activity.h"
#include "code/elf/hash_tables.h"
#include "code/vocabulary.h"
#include "detect/renamed.h"
#include "names/learned.h"
#include "names/name_parts.h"

#include <inttypes.h>
#include <stdio.h>

#define RECORD_PREFIX "__covrec_"

#define IN_DATA "replay also uses this code as data, so its names cannot change"
#define LOOKED_UP \
	"replay looks this name up in code that it also uses as data, which cannot change; add " \
	"--remove buffer, or let --rename not match it"
#define SHARED \
	"a name to rename shares its bytes with another name that would change with it; let " \
	"--rename match both or neither, with a new map"
#define IN_STAYING_NAME \
	"a renamed identifier is also in a name that stays: one that is undefined, or that " \
	"--rename does not match"
#define UNEDITABLE "a name to rename is in text that cannot be edited; let --rename not match it"

/* A name, and what it is to read afterwards. */
struct wanted {
	const struct code_name *name;
	size_t text_at; /* in `texts`, if it changes */
	bool changes;
};

struct new_names {
	VEC(struct wanted) list;
	struct buf texts;
};

static struct region region_named(const char *place)
{
	return (struct region){ .section = { .name = place, .public_name = place } };
}

bool image_mark_judged(const struct image_renaming *image, uint64_t offset, size_t len)
{
	return ranges_add(&image->found->judged_names, offset, len, image->d->err);
}

bool image_add_choice(const struct image_renaming *image, const struct region *region,
		      struct choice choice, struct span name)
{
	struct detection stays = {
		.kind = KIND_NAME, .offset = choice.offset, .size = choice.size, .why = IN_DATA
	};

	if (image->use == USED_AS_CODE)
		return detections_add_choice(image->d, region, choice, name, image->found);
	return image_mark_judged(image, choice.offset, choice.size) &&
	       detections_add(image->d, region, stays, name, image->found);
}

bool image_refuse(const struct image_renaming *image, const char *place, struct span name,
		  const char *why)
{
	size_t offset = (uintptr_t)name.data - (uintptr_t)image->part->bytes.data;
	struct region region = region_named(place);
	struct detection detection = {
		.kind = KIND_NAME,
		.remedy = REMEDY_FATAL,
		.offset = offset < image->part->bytes.len ? offset : 0,
		.size = name.len,
		.why = why,
	};

	return detections_add(image->d, &region, detection, name, image->found);
}

/* A coverage record's symbol spells the hash of its function's name, without leading zeros. */
static void rename_coverage_record(const struct image_renaming *image, struct mut_span name)
{
	struct mut_span digits = mut_from(name, strlen(RECORD_PREFIX));
	uint8_t old[sizeof(uint64_t)];
	uint64_t hash = 0;
	size_t len = 0;

	for (; len < min_size(digits.len, 2 * sizeof old) && hex_value(digits.data[len]) >= 0;
	     len++)
		hash = hash << 4 | (uint64_t)hex_value(digits.data[len]);
	put_le(old, sizeof old, hash);

	struct span new = replacements_find(&image->hashes, SPAN_OF_OBJECT(old));
	char text[2 * sizeof old + 1];
	if (!new.len)
		return;
	snprintf(text, sizeof text, "%016" PRIX64, le64(new.data));
	memcpy(digits.data, text + 2 * sizeof old - len, len);
}

static void rename_argument(const struct aliases *aliases, struct span kernel, struct mut_span text)
{
	if (!replacements_find(&aliases->parts, word_first(symbol_core(kernel))).len)
		return;
	for (struct range word = { 0 }; word_next(mut_view(text), &word);)
		replacements_apply(&aliases->identifiers, mut_range(text, word));
}

static void rename_type(const struct aliases *aliases, struct mut_span text)
{
	for (struct range word = { 0 }; word_next(mut_view(text), &word);)
		if (!is_builtin_type(span_range(mut_view(text), word)) &&
		    !replacements_apply(&aliases->identifiers, mut_range(text, word)))
			aliases_apply_to_words(aliases, mut_range(text, word));
}

/* `text` is a copy of the name. */
static void rename_copy(const struct image_renaming *image, const struct code_name *name,
			struct mut_span text)
{
	const struct aliases *aliases = image->aliases;
	struct mut_span core = mut_part(
		text, (name->use == NAME_SECTION ? section_core : symbol_core)(mut_view(text)));

	switch (name->use) {
	case NAME_SECTION:
		aliases_apply_to_core(aliases, core);
		break;
	case NAME_ARGUMENT:
		rename_argument(aliases, name->kernel, text);
		break;
	case NAME_ARGUMENT_TYPE:
		rename_type(aliases, text);
		break;
	case NAME_LABEL:
		if (!aliases_apply_to_core(aliases, core))
			aliases_apply_to_words(aliases, core);
		break;
	case NAME_WORDS:
		aliases_apply_to_words(aliases, text);
		break;
	case NAME_FIXED:
		aliases_apply_to_core(aliases, text);
		break;
	default:
		if (span_starts(name->text, RECORD_PREFIX))
			rename_coverage_record(image, text);
		else
			aliases_apply_to_core(aliases, core);
	}
}

static struct span text_of(const struct new_names *plan, const struct wanted *w)
{
	return w->changes ? span_cut(buf_span(&plan->texts), w->text_at, w->name->text.len)
			  : w->name->text;
}

/* The first identifier in the name that a pattern asks to hide, or an empty range. Others may stay:
 * "gemm" of falcon::gemm is no secret in rocblas::gemm. */
static struct range secret_in(const struct aliases *aliases, enum name_use use, struct span name)
{
	struct span own = (use == NAME_SECTION ? section_core : symbol_core)(name);
	const struct term *term;

	if (use == NAME_SECTION && !own.len)
		own = name;
	for (struct range place = { 0 }; (term = renamed_next(&aliases->renamed, own, &place));)
		if (term->tag == RENAMED_BY_PATTERN && !is_format_term(term_around(own, place)))
			return (struct range){ .from = own.data - name.data + place.from,
					       .to = own.data - name.data + place.to };
	return (struct range){ 0 };
}

/* `renamed` is what the name is to read. */
static bool judge_rest(const struct image_renaming *image, const struct code_name *name,
		       struct span renamed)
{
	size_t offset = name->text.data - image->part->bytes.data;

	if (!terms_next(&image->aliases->renamed, renamed, &(size_t){ 0 }))
		return true;

	struct range secret = secret_in(image->aliases, name->use, renamed);
	struct region region = region_named(name->place);
	struct detection stays = { .kind = KIND_NAME,
				   .offset = offset + secret.from,
				   .size = secret.to - secret.from,
				   .why = IN_STAYING_NAME };

	region.symbol = name->text;
	return image_mark_judged(image, offset, renamed.len) &&
	       (!stays.size || detections_add(image->d, &region, stays, span_range(renamed, secret),
					      image->found));
}

static bool plan_name(const struct image_renaming *image, const struct code_name *name,
		      struct new_names *plan)
{
	struct wanted w = { .name = name, .text_at = plan->texts.len };

	if (!buf_append(&plan->texts, name->text, image->d->err))
		return false;

	struct mut_span copy = mut_from(buf_mut(&plan->texts), w.text_at);
	rename_copy(image, name, copy);
	w.changes = !span_equal(mut_view(copy), name->text);
	if (name->use != NAME_FIXED && !judge_rest(image, name, mut_view(copy)))
		return false;
	if (!w.changes || name->use == NAME_FIXED)
		plan->texts.len = w.text_at;
	if (name->use != NAME_FIXED)
		return vec_push(&plan->list, image->d->err, w);
	return w.changes ? image_refuse(image, name->place, name->text, UNEDITABLE) : true;
}

static int by_address(const void *a, const void *b)
{
	const struct code_name *x = ((const struct wanted *)a)->name;
	const struct code_name *y = ((const struct wanted *)b)->name;
	int order = order_of((uintptr_t)x->text.data, (uintptr_t)y->text.data);

	return order ? order : order_of((uintptr_t)x, (uintptr_t)y);
}

/* Where two names overlap, they must want the same bytes. `earlier` does not start later. */
static bool agree(const struct new_names *plan, const struct wanted *earlier,
		  const struct wanted *later)
{
	size_t skipped = later->name->text.data - earlier->name->text.data;

	if (skipped >= earlier->name->text.len)
		return true;

	size_t len = min_size(earlier->name->text.len - skipped, later->name->text.len);
	return span_equal(span_cut(text_of(plan, earlier), skipped, len),
			  span_cut(text_of(plan, later), 0, len));
}

static const uint8_t *end_of(const struct wanted *w)
{
	return w->name->text.data + w->name->text.len;
}

static bool check_sharing(const struct image_renaming *image, const struct new_names *plan)
{
	const struct wanted *furthest = plan->list.at;

	vec_each(w, &plan->list) {
		if (!agree(plan, furthest, w) &&
		    !image_refuse(image, w->name->place, (w->changes ? w : furthest)->name->text,
				  SHARED))
			return false;
		if (end_of(w) > end_of(furthest))
			furthest = w;
	}
	return true;
}

/* A record gets the alias, so code that keeps the real name is no longer found. */
static bool check_lookups(const struct image_renaming *image, const struct new_names *plan)
{
	vec_each(w, &plan->list) {
		struct span name = w->name->text;
		struct span cut = span_cut(name, 0, min_size(name.len, RECORD_NAME_CUT));

		if (w->changes && (replacements_find(&image->aliases->records, name).len ||
				   replacements_find(&image->aliases->records, cut).len))
			return image_refuse(image, w->name->place, name, LOOKED_UP);
	}
	return true;
}

/* One choice stands for all the names of a table, from `first` to `last`. */
static bool add_table(const struct image_renaming *image, const struct wanted *first,
		      const struct wanted *last)
{
	struct span name = first->name->text;
	struct region region = region_named(first->name->place);
	struct choice table = { .type = CHOICE_NAMES_IN_CODE,
				.offset = name.data - image->part->bytes.data,
				.size = end_of(last) - name.data };

	return image_add_choice(image, &region, table, name);
}

static bool add_edits(const struct image_renaming *image, const struct new_names *plan)
{
	const struct wanted *first = NULL, *last = NULL;

	vec_each(w, &plan->list) {
		if (!w->changes)
			continue;
		if (first && first->name->place != w->name->place) {
			if (!add_table(image, first, last))
				return false;
			first = NULL;
		}
		first = first ? first : w;
		last = w;
		if (!edits_put(&image->found->required,
			       w->name->text.data - image->part->bytes.data, text_of(plan, w),
			       image->d->err))
			return false;
	}
	return !first || add_table(image, first, last);
}

static bool carry_out(const struct image_renaming *image, struct new_names *plan)
{
	struct edits *edits = &image->found->required;
	size_t first = edits->list.len;

	vec_sort(&plan->list, by_address);
	if (image->use == USED_AS_BOTH && !check_lookups(image, plan))
		return false;
	if (!check_sharing(image, plan) || !add_edits(image, plan))
		return false;
	if (image->part->format != CODE_ELF)
		return true;
	return elf_hash_tables_follow(image->part->bytes, image->d->limits, edits, first,
				      image->d->err);
}

bool rename_names(const struct image_renaming *image, bool *any_ret)
{
	struct new_names plan = { 0 };
	bool ok = true;

	vec_each(name, &image->names->list)
		ok = ok && activity_continue(image->d->err) && plan_name(image, name, &plan);
	*any_ret = plan.texts.len != 0;
	if (ok && *any_ret)
		ok = carry_out(image, &plan);
	free(plan.list.at);
	buf_free(&plan.texts);
	return ok;
}
