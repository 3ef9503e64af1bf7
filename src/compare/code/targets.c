/* Which bundle entries a GPU can load. In doubt, it can. */
#include "compare/code/formats.h"

#define GENERIC "-generic"

static const struct {
	const char *generic, *start; /* of the processors that it covers, but for the last digit */
} families[] = {
	{ "gfx9-generic", "gfx90" },     { "gfx9-4-generic", "gfx94" },
	{ "gfx9-4-generic", "gfx95" },   { "gfx10-1-generic", "gfx101" },
	{ "gfx10-3-generic", "gfx103" }, { "gfx11-generic", "gfx110" },
	{ "gfx11-generic", "gfx115" },   { "gfx12-generic", "gfx120" },
	{ "gfx12-5-generic", "gfx125" },
};

static struct span processor_of(struct span target)
{
	return span_cut(target, 0, span_find_byte(target, ':'));
}

static bool covers(struct span generic, struct span processor)
{
	bool is_known = false;

	/* These two lack instructions of the rest of their family. */
	if (span_is(generic, "gfx9-generic") &&
	    (span_is(processor, "gfx908") || span_is(processor, "gfx90a")))
		return false;
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		if (!span_is(generic, families[i].generic))
			continue;
		if (span_starts(processor, families[i].start))
			return true;
		is_known = true;
	}
	return !is_known;
}

static bool features_clash(struct span a, struct span b)
{
	static const char *const settings[][2] = { { ":xnack+", ":xnack-" },
						   { ":sramecc+", ":sramecc-" } };

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		for (size_t side = 0; side < 2; side++)
			if (span_has(a, settings[i][side]) && span_has(b, settings[i][!side]))
				return true;
	return false;
}

bool entry_fits(struct span id, const struct strings *gpus)
{
	struct span target = span_from(id, span_find(id, span_of("gfx")));
	struct span processor = processor_of(target);

	if (!gpus || !target.len)
		return true;
	vec_each(name, gpus) {
		struct span gpu = span_of(*name);
		bool is_for_it = span_ends(processor, GENERIC)
					 ? covers(processor, processor_of(gpu))
					 : span_equal(processor, processor_of(gpu));

		if (is_for_it && !features_clash(target, gpu))
			return true;
	}
	return false;
}
