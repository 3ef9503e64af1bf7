#include "engine/select/targets.h"

#include "base/text.h"
#include "findings/finding.h"

#define PREFIX "gfx"

/* From LLVM's AMDGPU documentation. A `?` stands for any stepping. */
static const struct {
	const char *name, *members[6];
} families[] = {
	{ "gfx9-generic", { "gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c" } },
	{ "gfx9-4-generic", { "gfx94?", "gfx95?" } },
	{ "gfx10-1-generic", { "gfx101?" } },
	{ "gfx10-3-generic", { "gfx103?" } },
	{ "gfx11-generic", { "gfx11??" } },
	{ "gfx12-generic", { "gfx120?" } },
	{ "gfx12-5-generic", { "gfx125?" } },
};

static struct span processor_of(struct span target)
{
	return span_cut(target, 0, span_find_byte(target, ':'));
}

/* gfx, a major version, and a digit each for the minor version and the stepping. */
static bool is_plain_processor(struct span name)
{
	size_t digits = strlen(PREFIX);

	while (digits < name.len && hex_value(name.data[digits]) >= 0)
		digits++;
	return span_starts(name, PREFIX) && digits == name.len && name.len >= strlen("gfx900");
}

static bool is_like(struct span processor, const char *pattern)
{
	if (!pattern || strlen(pattern) != processor.len)
		return false;
	for (size_t i = 0; i < processor.len; i++)
		if (pattern[i] != '?' && pattern[i] != (char)processor.data[i])
			return false;
	return true;
}

static bool processor_fits(struct span code, struct span gpu)
{
	if (!is_plain_processor(gpu))
		return true;
	if (is_plain_processor(code))
		return span_equal(code, gpu);
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		bool is_member = false;

		for (size_t k = 0; k < COUNT_OF(families[i].members); k++)
			is_member |= is_like(gpu, families[i].members[k]);
		if (span_is(code, families[i].name))
			return is_member;
	}
	return true;
}

/* Code that does not mention a feature runs either way. */
static bool features_fit(struct span code, struct span gpu)
{
	static const char *const opposites[][2] = { { ":xnack+", ":xnack-" },
						    { ":sramecc+", ":sramecc-" } };

	for (size_t i = 0; i < COUNT_OF(opposites); i++)
		for (size_t side = 0; side < 2; side++)
			if (span_has(code, opposites[i][side]) &&
			    span_has(gpu, opposites[i][!side]))
				return false;
	return true;
}

bool target_fits(struct span entry, const struct strings *gpus)
{
	struct span code = span_from(entry, span_find(entry, span_of(PREFIX)));

	vec_each(name, gpus) {
		struct span gpu = span_of(*name);

		if (processor_fits(processor_of(code), processor_of(gpu)) &&
		    features_fit(code, gpu))
			return true;
	}
	return !gpus->len;
}

uint64_t gpus_class(const struct strings *gpus)
{
	struct digest digest = { { 0 } };

	for (size_t i = 0; gpus && i < gpus->len; i++)
		digest_add(&digest, span_of(gpus->at[i]));
	return le64(digest.bytes);
}
