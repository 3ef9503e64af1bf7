#include "code/code.h"

#include "code/bitcode/bitcode.h"
#include "code/bundle/fat_binary.h"
#include "code/bundle/members.h"
#include "code/elf/inspect.h"
#include "code/inspect_region.h"
#include "code/spirv/spirv.h"

struct format {
	bool (*probe)(struct span head);
	/* Fails with ST_CORRUPT before its first edit, or not at all. */
	bool (*inspect)(struct inspection *ins, struct span bytes);
};

static const struct format formats[] = {
	[CODE_ELF] = { elf_probe, elf_inspect },
	[CODE_BUNDLES] = { bundles_probe, bundles_inspect },
	[CODE_BITCODE] = { bitcode_probe, bitcode_inspect },
	[CODE_SPIRV] = { spirv_probe, spirv_inspect },
	[CODE_STATIC_ARCHIVE] = { static_archive_probe, static_archive_inspect },
	[CODE_OFFLOAD_BINARY] = { offload_binary_probe, offload_binary_inspect },
};

/* Becomes an image of its own, so that it has a fingerprint and a line in `list`. */
static bool unreadable(struct inspection *ins, struct span bytes)
{
	struct error cause = *ins->err;
	struct region region = { bytes, .fixed = "it is in unreadable code" };
	struct hits hits = { 0 };

	if (cause.status != ST_CORRUPT || !inspection_begin_image(ins, "unknown", bytes.len))
		return false;
	inspection_image(ins)->code_hash = digest_of(bytes);
	*ins->err = cause;
	return inspection_unreadable(ins, 0, bytes.len) &&
	       hits_settle(ins, &region, &hits, hits_gather(ins, bytes, &hits));
}

bool code_inspect_member(struct inspection *ins, struct span bytes, const char *container,
			 const char *entry)
{
	const struct inspection outer = *ins;
	enum code_format format = code_format_of(bytes);

	if (!limit_check(&ins->rules->limits, LIMIT_NESTING, ++ins->depth, ins->err))
		return false;
	ins->container = container;
	ins->entry = entry ? entry : outer.entry;
	ins->image = NO_IMAGE;
	ins->image_bytes = bytes;
	ins->last_counter = ins->counter_searches = 0;
	ins->section = NULL;

	bool ok = format ? formats[format].inspect(ins, bytes)
			 : fail(ins->err, ST_CORRUPT, "code of an unknown format");
	ok = ok || unreadable(ins, bytes);
	ins->container = outer.container;
	ins->entry = outer.entry;
	ins->section = outer.section;
	ins->image = outer.image;
	ins->image_bytes = outer.image_bytes;
	ins->counter_searches = outer.counter_searches;
	ins->depth = outer.depth;
	return ok;
}

bool code_inspect_file(struct inspection *ins, struct buf *file)
{
	if (!bundles_probe(buf_span(file)))
		return code_inspect_member(ins, buf_span(file), "none", NULL);
	return bundles_inspect_file(ins, file) || unreadable(ins, buf_span(file));
}

bool code_inspect_host_program(struct inspection *ins, struct span file)
{
	return elf_inspect_embedded(ins, file) || unreadable(ins, file);
}
