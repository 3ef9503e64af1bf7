#include "code/inspect_region.h"

#include "code/paths.h"

/* Zeroing less than this is cheaper than asking whether it matters. */
#define LARGE_EDIT (4 * KIB)
#define CUTS_CONVERSION "it cuts into a printf conversion"

static struct sighting sighting_in(const struct region *region, enum kind kind, struct range r)
{
	return (struct sighting){ .kind = kind,
				  .offset = region->offset + (region->decoded ? 0 : r.from),
				  .size = r.to - r.from,
				  .value = span_range(region->bytes, r) };
}

static bool why_protected(const struct region *region, struct range r, const char **why_ret)
{
	*why_ret = NULL;
	if (region->guard && !region->guard->protects(region->guard->context, r, why_ret))
		return false;
	if (!*why_ret)
		*why_ret = region->fixed;
	return true;
}

static bool object_around(const struct region *region, size_t at, struct range *object_ret)
{
	*object_ret = (struct range){ 0, region->bytes.len };
	return !region->guard || !region->guard->object ||
	       region->guard->object(region->guard->context, at, object_ret);
}

/* Reports `seen`, and masks `secret` if that is both possible and wanted. */
static bool offer_mask(struct inspection *ins, const struct region *region, struct sighting seen,
		       struct range secret)
{
	const char *why;
	bool edit;

	if (!why_protected(region, secret, &why))
		return false;
	if (why) {
		seen.remedy = REMEDY_NONE;
		seen.why = why;
	}
	if (!inspection_report(ins, seen, &edit))
		return false;
	if (edit)
		mask_text(span_range(region->bytes, secret));
	return true;
}

struct path_search {
	struct inspection *ins;
	const struct region *region;
	size_t base;
	size_t staying[KIND_COUNT];
};

static struct sighting sighting_of(const struct path_search *search, struct path path)
{
	struct range whole = { search->base + path.whole.from, search->base + path.whole.to };
	enum kind kind = path.source ? KIND_SOURCE_PATH : KIND_OTHER_PATH;

	return sighting_in(search->region, search->region->host ? KIND_EVENT_PATH : kind, whole);
}

static bool on_path(void *context, struct path path)
{
	struct path_search *search = context;
	const struct region *region = search->region;
	struct range secret = { search->base + path.secret.from, search->base + path.secret.to };
	struct sighting seen = sighting_of(search, path);
	size_t edits = search->ins->edits;

	seen.remedy = seen.kind == KIND_OTHER_PATH || (region->host && region->loaded)
			      ? REMEDY_ON_REQUEST
			      : REMEDY_SAFE;
	if (seen.remedy == REMEDY_ON_REQUEST)
		seen.why = "the program may use it";

	bool ok = inspection_add_folder(search->ins,
					span_cut(seen.value, 0, path_folders(seen.value).to)) &&
		  offer_mask(search->ins, region, seen, secret);
	search->staying[seen.kind] += search->ins->edits == edits;
	return ok;
}

/* A mask can join odd text into something that now reads as a path. Masking that as well could
 * eat into numbers, so it is left for the user to judge. */
static bool on_path_after_masking(void *context, struct path path)
{
	struct path_search *search = context;
	struct sighting seen = sighting_of(search, path);

	if (search->staying[seen.kind]) {
		search->staying[seen.kind]--;
		return true;
	}
	seen.why = "it reads as a path only once the one beside it is masked";
	return inspection_report_fixed(search->ins, seen);
}

static bool inspect_run(struct path_search *search, struct span bytes, struct range run)
{
	size_t edits = search->ins->edits;

	return paths_in_run(bytes, run, on_path, search) &&
	       (search->ins->edits == edits ||
		paths_in_run(bytes, run, on_path_after_masking, search));
}

bool region_paths(struct inspection *ins, const struct region *region)
{
	for (size_t at = 0; (at = paths_candidate(region->bytes, at)) < region->bytes.len;) {
		struct range object;

		if (!object_around(region, at, &object))
			return false;

		struct span bytes = span_range(region->bytes, object);
		struct range run = text_run(bytes, at - object.from);

		if (run.to - run.from >= SHORTEST_PATH &&
		    !inspect_run(&(struct path_search){ ins, region, object.from }, bytes, run))
			return false;
		at = object.from + run.to;
	}
	return true;
}

bool region_folders(struct inspection *ins, const struct region *region, enum kind kind,
		    enum remedy remedy)
{
	struct range folders = path_folders(region->bytes);
	struct sighting seen = sighting_in(region, kind, (struct range){ 0, region->bytes.len });

	if (is_masked(span_range(region->bytes, folders)))
		return true;
	seen.remedy = remedy;
	seen.why = remedy == REMEDY_ON_REQUEST ? "replay may open it" : NULL;
	if (span_string(region->bytes).len < folders.to) {
		seen.why = "it has a NUL among its folders, so it is no file name";
		return inspection_report_fixed(ins, seen);
	}
	return inspection_add_folder(ins, span_cut(region->bytes, 0, folders.to)) &&
	       offer_mask(ins, region, seen, folders);
}

static bool cuts_conversion(struct span bytes, struct range r)
{
	struct range maskable = outside_conversions(bytes, r);

	return maskable.from != r.from || maskable.to != r.to;
}

static bool compiler_strings(struct inspection *ins, const struct region *region)
{
	struct span needle = span_of("clang version ");

	for (size_t at = 0;
	     (at += span_find(span_from(region->bytes, at), needle)) < region->bytes.len;) {
		struct range object, text = { at, at + needle.len };

		if (!object_around(region, at, &object))
			return false;
		while (text.to < object.to && region->bytes.data[text.to] - 0x20u < 0x5f)
			text.to++;

		struct sighting seen = sighting_in(region, KIND_COMPILER_ID, text);
		seen.remedy = region->loaded ? REMEDY_ON_REQUEST : REMEDY_SAFE;
		seen.why = region->loaded ? "it is in loaded data" : NULL;

		bool cuts = cuts_conversion(region->bytes, text);
		if (cuts)
			seen.why = CUTS_CONVERSION;
		if (!(cuts ? inspection_report_fixed(ins, seen)
			   : offer_mask(ins, region, seen, text)))
			return false;
		at = text.to;
	}
	return true;
}

bool hits_gather(struct inspection *ins, struct span bytes, struct hits *hits)
{
	vec_each(pattern, &ins->rules->patterns) {
		for (struct range hit = { 0, 0 };;) {
			if (!pattern_find(pattern, &ins->work->matcher, &ins->rules->limits, bytes,
					  hit.to, 0, &hit, ins->err))
				return false;
			if (hit.from == bytes.len)
				break;

			struct span value = span_range(bytes, hit);
			/* What an earlier scrub masked stays masked, whatever the pattern. */
			if (is_masked(value) && (pattern->redact || span_has(value, "x")))
				continue;
			struct hit found = { hit, hits->values.len, pattern->redact };
			if (!buf_append(&hits->values, value, ins->err) ||
			    !vec_push(&hits->list, ins->err, found))
				return false;
		}
	}
	return true;
}

static bool settle(struct inspection *ins, const struct region *region, const struct hit *hit,
		   struct span original, bool region_gone)
{
	struct sighting seen = sighting_in(region, KIND_MATCH, hit->where);
	struct range object;
	bool edit;

	seen.remedy = REMEDY_SAFE;
	if (region_gone || !span_equal(seen.value, original)) {
		seen.value = original;
		seen.why = "goes with what holds it";
		return inspection_report(ins, seen, &edit);
	}
	if (!why_protected(region, hit->where, &seen.why) ||
	    !object_around(region, hit->where.from, &object))
		return false;
	if (!seen.why)
		seen.why = region->looked_up;

	struct range within = { hit->where.from - object.from, hit->where.to - object.from };
	if (!seen.why && region->loaded &&
	    (hit->where.to > object.to ||
	     !is_inside_string(span_range(region->bytes, object), within)))
		seen.why = "it is in data that is no string";
	if (!seen.why && region->loaded && cuts_conversion(region->bytes, hit->where))
		seen.why = CUTS_CONVERSION;
	if (!seen.why && !hit->redact)
		seen.why = "a --deny pattern hits it; --redact would mask it";
	return seen.why ? inspection_report_fixed(ins, seen)
			: offer_mask(ins, region, seen, hit->where);
}

static bool settle_all(struct inspection *ins, const struct region *region, struct hits *hits,
		       bool ok, bool region_gone)
{
	/* Redactions first: a --deny hit that one of them covers is then gone too. */
	for (int redact = 1; redact >= 0; redact--) {
		vec_each(hit, &hits->list) {
			struct span original = span_cut(buf_span(&hits->values), hit->value_at,
							hit->where.to - hit->where.from);

			if (ok && hit->redact == redact)
				ok = settle(ins, region, hit, original, region_gone);
		}
	}
	free(hits->list.at);
	buf_free(&hits->values);
	return ok;
}

bool hits_settle(struct inspection *ins, const struct region *region, struct hits *hits, bool ok)
{
	return settle_all(ins, region, hits, ok, false);
}

bool region_inspect(struct inspection *ins, const struct region *region)
{
	struct hits hits = { 0 };
	bool ok = hits_gather(ins, region->bytes, &hits) &&
		  (region->no_compiler_strings || compiler_strings(ins, region)) &&
		  region_paths(ins, region);

	return hits_settle(ins, region, &hits, ok);
}

bool region_inspect_name(struct inspection *ins, const struct region *region, enum kind kind,
			 enum remedy remedy)
{
	struct hits hits = { 0 };
	bool ok =
		hits_gather(ins, region->bytes, &hits) && region_folders(ins, region, kind, remedy);

	return hits_settle(ins, region, &hits, ok);
}

bool region_strip(struct inspection *ins, const struct region *region, struct sighting seen,
		  uint8_t fill, bool *edited_ret)
{
	struct hits hits = { 0 };
	bool edit = false;
	bool ok = hits_gather(ins, region->bytes, &hits) && inspection_report(ins, seen, &edit);

	if (edit && (!ins->dry || region->bytes.len < LARGE_EDIT))
		span_fill(region->bytes, fill);
	if (edit)
		ins->zeroed += seen.size;
	if (edited_ret)
		*edited_ret = edit;
	return settle_all(ins, region, &hits, ok, edit);
}

bool region_unowned(struct inspection *ins, struct span bytes, uint64_t offset, enum kind kind)
{
	size_t zeros = span_zeros(bytes);

	if (zeros == bytes.len)
		return true;

	struct region region = { span_from(bytes, zeros), offset + zeros };
	struct sighting seen = { kind,
				 REMEDY_SAFE,
				 region.offset,
				 region.bytes.len,
				 span_string(region.bytes),
				 "bytes that nothing owns" };
	return region_strip(ins, &region, seen, 0, NULL);
}
