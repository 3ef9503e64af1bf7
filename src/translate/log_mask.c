#include "translate/log_mask.h"

#include "base/word.h"
#include "detect/hits.h"
#include "detect/mask.h"
#include "translate/log_paths.h"
#include "translate/log_syntax.h"

#define LONGEST_NUMBER 32
#define HEX "[0-9A-Fa-f]"

static const char *const gpu_identifiers[] = {
	/* A PCI address. A time of day can end like one that lacks its domain. */
	"(?<!" HEX ")" HEX "{4,8}:" HEX "{2}:" HEX "{2}(?:\\.[0-7])?(?![0-9A-Za-z])",
	"(?:(?<![\\w:])|(?<=\\\\[nt]))" HEX "{2}:[01]" HEX "\\.[0-7](?!\\w)",
	/* The same in RCCL's "1[c6000]" and "GPU/0-C6000", and as ROCclr prints it. */
	"(?<=[0-9]\\[)" HEX "{1,6}00[0-7](?=\\])",
	"(?:GPU|PCI|NIC)/(?:[0-9]{1,4}-)?\\K" HEX "{1,6}[01]" HEX "[0-7](?!\\w)",
	"PCI\\[ ?B#\\K[0-9]{1,3}, ?D#[0-9]{1,2}, ?F#[0-7]",
	/* A UUID, as ROCm and as other tools print it. */
	"(?<=GPU-)" HEX "{8}[0-9A-Fa-f-]{0,64}",
	HEX "{8}(?:-" HEX "{4}){3}-" HEX "{12}",
	/* Whatever follows the name of one, if it has a digit. */
	"(?i)(?<![a-z])(?:[ul]uid|unique[ _]?id|serial(?:[ _]?number)?|bdf(?:[ _]?id)?|"
	"(?:bus|location)[ _]?id|pci(?:[ _]?(?:bus|device|domain)(?:[ _]?id)?)?)"
	"[\\\\\"' \\t]{0,40}[:= ][\\\\\"' \\t]{0,40}"
	"(?:GPU-)?\\K[a-f]{0,64}[0-9][0-9a-fx:.-]{0,128}(?![a-z])",
};

bool log_mask_open(struct log_mask *mask, const struct rules *rules, struct error *err)
{
	mask->rules = rules;
	for (size_t i = 0; i < COUNT_OF(gpu_identifiers); i++)
		if (!patterns_add(&mask->identifiers, gpu_identifiers[i], true, err))
			return false;
	return true;
}

void log_mask_free(struct log_mask *mask)
{
	patterns_free(&mask->identifiers);
	matcher_free(&mask->matcher);
	free(mask->hits.at);
	detections_free(&mask->detections);
}

/* Whether `at` lies in a number that is the value of a key in JSON, or in a short list there. */
static bool is_in_number(struct span text, size_t at)
{
	size_t floor = at - min_size(at, LONGEST_NUMBER);

	if (!is_digit(text.data[at]))
		return false;
	while (at > floor && is_one_of(text.data[at - 1], "0123456789.- [,"))
		at--;
	return span_ends(span_cut(text, 0, at), "\":");
}

/* The bytes in `spared` stay. An escape is masked whole, and a number gets digits. */
static void mask_range(struct log_line *line, struct range r, const char *spared)
{
	struct span text = line->original;

	for (size_t back = min_size(r.from, LONGEST_ESCAPE - 1); back; back--) {
		if (escape_length(text, r.from - back) > back) {
			r.from -= back;
			break;
		}
	}
	/* JSON within JSON doubles them. */
	while (r.from && text.data[r.from - 1] == '\\' && !line_is_settled(line, r.from - 1))
		r.from--;
	for (size_t at = r.from, len; at < r.to; at += len) {
		len = max_size(escape_length(text, at), 1);
		if (is_one_of(text.data[at], spared))
			continue;
		line_fill(line, (struct range){ .from = at, .to = at + len },
			  is_in_number(text, at) ? '9' : MASK);
	}
}

bool mask_paths_and_gpus(struct log_mask *mask, struct log_line *line, struct error *err)
{
	struct range folders;

	for (size_t at = 0; log_next_folders(line->original, &at, &folders);)
		line_fill(line, folders, MASK);
	if (!patterns_search(&mask->identifiers, &mask->matcher, &mask->rules->limits,
			     (struct haystack){ .bytes = line->original }, &mask->hits, err))
		return false;
	vec_each(hit, &mask->hits)
		mask_range(line, hit->where, ":.-,# ");
	return true;
}

/* Of "acme::gemm", with aliases for both words, only the colons are left. */
static bool is_gone(const struct log_line *line, struct range r)
{
	bool has_changed = false;

	for (size_t at = r.from; at < r.to; at++) {
		if (!line_is_settled(line, at) && is_word_byte(line->original.data[at]))
			return false;
		has_changed |= line_is_settled(line, at);
	}
	return has_changed;
}

static void mask_hit(struct log_mask *mask, struct log_line *line, struct pattern_hit hit)
{
	if (is_gone(line, hit.where))
		return;
	mask->denied += !mask->rules->patterns.at[hit.pattern].redact;
	/* With a quote, it may span several strings of JSON. */
	mask_range(line, hit.where,
		   span_has(span_range(line->original, hit.where), "\"") ? "\":,{}[] " : "");
}

/* The second search finds what shows only in the demangled form of a name that stays. */
bool mask_hits(struct log_mask *mask, struct log_line *line, struct error *err)
{
	const struct rules *rules = mask->rules;
	struct detector d = { .patterns = &rules->patterns,
			      .limits = &rules->limits,
			      .matcher = &mask->matcher,
			      .err = err };
	struct region changed = { .bytes = buf_span(&line->changed),
				  .role = REGION_TEXT,
				  .was_masked = true,
				  .fixed = "" };

	if (!patterns_search(d.patterns, d.matcher, d.limits,
			     (struct haystack){ .bytes = line->original }, &mask->hits, err))
		return false;
	vec_each(hit, &mask->hits)
		mask_hit(mask, line, *hit);
	detections_clear(&mask->detections);
	if (!detect_patterns(&d, &changed, &mask->detections))
		return false;
	vec_each(found, &mask->detections.list)
		mask_hit(mask, line,
			 (struct pattern_hit){
				 .where = { found->offset, found->offset + found->size },
				 .pattern = found->pattern - 1 });
	return true;
}
