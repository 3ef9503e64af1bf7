#include "names/log_mask.h"

#include "base/text.h"
#include "detect/paths.h"

#define HEX "[0-9A-Fa-f]"

static const char *const gpu_identifiers[] = {
	/* A PCI address. A time of day can end like one that lacks its domain. */
	"(?<!" HEX ")" HEX "{4,8}:" HEX "{2}:" HEX "{2}(?:\\.[0-7])?(?![0-9A-Za-z])",
	"(?<![\\w:])" HEX "{2}:[01]" HEX "\\.[0-7](?!\\w)",
	/* A UUID, as ROCm and as other tools print it. */
	"(?<=GPU-)" HEX "{8}[0-9A-Fa-f-]{0,64}",
	HEX "{8}(?:-" HEX "{4}){3}-" HEX "{12}",
	/* Whatever follows the name of one, if it has a digit. */
	"(?i)(?<![a-z])(?:[ul]uid|unique[ _]?id|serial(?:[ _]?number)?|bdf(?:[ _]?id)?|"
	"pci(?:[ _]?(?:bus|device|domain)(?:[ _]?id)?)?)[\"' \\t]{0,40}[:= ][\"' \\t]{0,40}"
	"(?:GPU-)?\\K[a-f]{0,64}[0-9][0-9a-fx:.-]{0,128}(?![a-z])",
};

bool log_mask_open(struct log_mask *mask, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(gpu_identifiers); i++)
		if (!patterns_add(&mask->identifiers, gpu_identifiers[i], true, err))
			return false;
	return true;
}

struct path_notes {
	struct ranges *paths;
	struct error *err;
};

static bool note_path(void *context, struct path path)
{
	struct path_notes *notes = context;

	return ranges_add(notes->paths, path.secret.from, path.secret.to - path.secret.from,
			  notes->err);
}

bool log_mask_line(struct log_mask *mask, const struct limits *limits, struct mut_span line,
		   struct error *err)
{
	struct path_notes notes = { .paths = &mask->paths, .err = err };

	mask->paths.len = 0;
	if (!paths_in_text(mut_view(line), note_path, &notes) ||
	    !patterns_search(&mask->identifiers, &mask->matcher, limits,
			     (struct haystack){ .bytes = mut_view(line) }, &mask->hits, err))
		return false;
	vec_each(path, &mask->paths)
		mut_fill(mut_range(line, *path), MASK);
	vec_each(hit, &mask->hits)
		for (size_t at = hit->where.from; at < hit->where.to; at++)
			if (is_alnum(line.data[at]))
				line.data[at] = MASK;
	return true;
}

void log_mask_free(struct log_mask *mask)
{
	patterns_free(&mask->identifiers);
	matcher_free(&mask->matcher);
	free(mask->hits.at);
	free(mask->paths.at);
}
