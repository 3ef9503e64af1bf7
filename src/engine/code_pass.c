#include "engine/code_pass.h"

#include "base/spill.h"
#include "code/bundle/repack.h"
#include "code/encode.h"
#include "engine/image_summary.h"
#include "engine/image_trimming.h"
#include "engine/resolve.h"

/* A part that has been entered and not yet left. */
struct level {
	struct mut_span bytes;
	struct detections detections;
	struct trim trim;
	uint32_t image;  /* its place in the findings, or NO_IMAGE */
	bool changed;    /* it, or a part within it */
	uint64_t zeroed; /* bytes, likewise */
	size_t len;      /* what is left of a fat binary, or of a compressed bundle's payload */
};

struct pass {
	const struct code_request *request;
	struct code_scratch *scratch;
	struct code_outcome *outcome;
	struct detector detector;
	VEC(struct level) levels; /* the first is no part: it stands for the whole file */
	struct edits edits;
	bool new_tail; /* scratch->packed follows what is left of the file */
	struct error *err;
};

static struct level *innermost(const struct pass *p)
{
	return &p->levels.at[p->levels.len - 1];
}

static bool resolve(struct pass *p, struct detections *detections, struct edits *edits)
{
	detections->are_in_buffer = p->request->use != USED_AS_CODE;
	return resolve_detections(p->request->policy, &p->scratch->matcher, detections,
				  innermost(p)->image, &p->outcome->found, edits, p->err);
}

static bool report_misfit(struct pass *p, const struct code_part *part)
{
	struct detections found = { 0 };
	bool ok = detect_misfit(&p->detector, part, &found) && resolve(p, &found, &p->edits);

	detections_free(&found);
	return ok;
}

static bool run_hook(struct pass *p, const struct image_hook *hook, const struct code_part *part)
{
	struct level *level = innermost(p);
	struct detections *found = &level->detections;

	if (!hook->detect(hook->context, &p->detector, part, p->request->use, found))
		return false;
	level->changed = found->required.list.len != 0;
	if (p->request->use == USED_AS_CODE)
		edits_apply(&found->required, level->bytes, 0);
	edits_clear(&found->required);
	return true;
}

static bool plan_trim(struct pass *p, const struct code_part *part)
{
	struct level *level = innermost(p);

	return trim_plan(part, p->request->roots, p->detector.limits, &level->trim, p->err) &&
	       trimming_report(&p->detector, &level->trim, &level->detections, &p->outcome->found);
}

static bool prepare(void *context, const struct code_part *part)
{
	struct pass *p = context;
	struct level level = { .image = NO_IMAGE, .len = part->bytes.len };

	level.bytes = part->copy.len ? part->copy : mut_part(innermost(p)->bytes, part->bytes);
	if (part->bundle && part->bundle->ccob)
		level.len = part->bundle->payload.len;
	if (!vec_push(&p->levels, p->err, level))
		return false;
	/* The roots have their real names, so this comes before the hook gives any an alias. */
	if (p->request->roots && part->is_image && !plan_trim(p, part))
		return false;
	return !p->request->hook || run_hook(p, p->request->hook, part);
}

/* The id of an entry that goes is zeroed, so that a pattern hit in the id counts as removed. */
static bool detect_unused(struct pass *p, const struct code_part *bundle)
{
	struct detections *found = &innermost(p)->detections;

	vec_each(entry, &bundle->bundle->entries) {
		struct choice target = { .type = CHOICE_TARGET,
					 .offset = entry->offset,
					 .size = entry->size };

		if (!entry->skipped)
			continue;
		if (!detections_add_choice(&p->detector, NULL, target, entry->id, found) ||
		    !edits_fill(&found->required, (size_t)(entry->id.data - bundle->bytes.data),
				entry->id.len, 0, p->err))
			return false;
		innermost(p)->changed = true;
	}
	return true;
}

static bool enter(void *context, const struct code_part *part)
{
	struct pass *p = context;

	if (part->parent && part->parent->is_host)
		p->outcome->found.host_bytes -=
			min_size(part->bytes.len, p->outcome->found.host_bytes);
	if (part->is_host)
		p->outcome->found.host_bytes += part->bytes.len;
	if (part->bundle)
		return detect_unused(p, part);
	if (!part->is_image)
		return true;
	innermost(p)->image = (uint32_t)p->outcome->found.images.len;
	return image_begin(&p->detector, part, &p->outcome->found);
}

static bool take_region(void *context, const struct region *region)
{
	struct pass *p = context;

	return detect_region(&p->detector, region, &innermost(p)->detections);
}

static bool take_symbol(void *context, enum symbol_type type, struct span name)
{
	struct pass *p = context;

	if (type != SYMBOL_KERNEL || innermost(p)->image == NO_IMAGE)
		return true;
	return image_add_kernel(&p->detector, name, innermost(p)->image, &p->outcome->found);
}

static bool decide_and_edit(struct pass *p, const struct code_part *part)
{
	struct level *level = innermost(p);

	if (level->image != NO_IMAGE) {
		struct image_facts facts = part->facts;

		facts.debug_names += level->detections.debug_names_left;
		if (!image_finish(&p->detector, &facts, level->image, &p->outcome->found))
			return false;
	}
	edits_clear(&p->edits);
	if (!resolve(p, &level->detections, &p->edits))
		return false;
	if (!code_encode(part, p->detector.limits, &p->scratch->walk.codec, &p->edits, p->err) &&
	    !report_misfit(p, part))
		return false;
	level->changed |= p->edits.list.len != 0;
	vec_each(edit, &p->edits.list)
		level->zeroed += edit->offset < part->bytes.len ? edit->len : 0;
	if (p->request->edit)
		edits_apply(&p->edits, level->bytes, 0);
	return true;
}

static bool carry_out_trim(struct pass *p)
{
	struct level *level = innermost(p);

	if (!trim_changes(&level->trim))
		return true;

	struct image *image = &p->outcome->found.images.at[level->image];
	level->changed = true;
	vec_each(range, &level->trim.zeroed)
		level->zeroed += range->to - range->from;
	return !p->request->edit || trimming_apply(&p->detector, &level->trim, image, level->bytes);
}

static void level_free(struct level *level)
{
	detections_free(&level->detections);
	trim_free(&level->trim);
}

static bool repack(struct pass *p, const struct code_part *part)
{
	struct level *level = innermost(p), *fat_binary = level - 1;
	struct repack_request request = { .fat_binary = fat_binary->bytes,
					  .payload_len = level->len,
					  .much_zeroed = level->zeroed > level->len / 8 };
	struct repacked result;

	if (!bundle_repack(part, &request, &p->scratch->walk.codec, &p->scratch->packed, &result,
			   p->err))
		return report_misfit(p, part);
	fat_binary->len = result.fat_binary_len;
	p->new_tail = result.new_tail;
	return true;
}

static bool leave(void *context, const struct code_part *part)
{
	struct pass *p = context;
	struct level *level = innermost(p), *outer = level - 1;

	if (!decide_and_edit(p, part) || !carry_out_trim(p))
		return false;
	if (level->changed && p->request->edit) {
		if (part->bundle && !repack(p, part))
			return false;
		/* The part was decoded from its parent, which must now encode the edited bytes. */
		if (part->decoded && !edits_put(&outer->detections.required, part->decoded->offset,
						part->bytes, p->err))
			return false;
	}
	if (fat_binary_may_shrink(part))
		outer->len = level->len;
	outer->changed |= level->changed;
	outer->zeroed += level->zeroed;
	level_free(level);
	p->levels.len--;
	return true;
}

static bool wants_entry(void *context, struct span id)
{
	const struct code_request *request = ((struct pass *)context)->request;

	return request->entry_is_needed(request->entry_context, id);
}

static bool finish_file(struct pass *p, struct buf *file)
{
	struct span tail = p->new_tail ? buf_span(&p->scratch->packed) : (struct span){ 0 };
	size_t head_len = p->levels.at[0].len;

	p->outcome->changed = p->levels.at[0].changed;
	file->len = head_len;
	if (!buf_resize_large(file, head_len + tail.len, p->err))
		return false;
	spill_put(mut_from(buf_mut(file), head_len), tail);
	return true;
}

bool code_pass(const struct code_request *request, struct code_scratch *scratch, struct buf *file,
	       struct code_outcome *outcome_ret, struct error *err)
{
	const struct rules *rules = &request->policy->rules;
	struct pass p = { .request = request,
			  .scratch = scratch,
			  .outcome = outcome_ret,
			  .detector = detector_for(rules, &scratch->matcher, err),
			  .err = err };
	struct code_visitor visitor = {
		.prepare = prepare,
		.enter = enter,
		.region = take_region,
		.symbol = take_symbol,
		.leave = leave,
		.wants_entry = request->entry_is_needed ? wants_entry : NULL,
		.context = &p,
		.wants_debug_text = rules->patterns.len || rules->want_folders || request->hook,
		.skips_host_code = request->skips_host_code
	};

	*outcome_ret = (struct code_outcome){ 0 };
	p.detector.renamed = request->hook ? request->hook->renamed : NULL;

	bool ok = vec_push(&p.levels, err,
			   (struct level){ .bytes = buf_mut(file), .len = file->len }) &&
		  code_walk(buf_span(file), &visitor, &rules->limits, &scratch->walk, err) &&
		  finish_file(&p, file);

	vec_each(level, &p.levels)
		level_free(level);
	free(p.levels.at);
	edits_free(&p.edits);
	if (!ok)
		findings_free(&outcome_ret->found);
	return ok;
}

void code_scratch_free(struct code_scratch *scratch)
{
	code_memory_free(&scratch->walk);
	matcher_free(&scratch->matcher);
	buf_free(&scratch->packed);
}
