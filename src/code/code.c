#include "code/code.h"

#include "base/activity.h"
#include "base/spill.h"
#include "code/bitcode/bitcode.h"
#include "code/bundle/fat_binary.h"
#include "code/bundle/members.h"
#include "code/code_names.h"
#include "code/elf/elf.h"
#include "code/encode.h"
#include "code/reading.h"
#include "code/spirv/spirv.h"

struct format {
	const char *name;
	bool is_image;
	bool (*probe)(struct span head);
	bool (*is_likely)(struct span head); /* NULL if the probe is proof enough */
	reader_fn *read;
	names_reader *read_names; /* NULL if it has none of its own */
	encoder *encode;          /* NULL if its reader decodes no text */
};

static bool unknown_read(struct reading *r)
{
	return fail(r->err, ST_CORRUPT, "code of an unknown format");
}

static const struct format formats[] = {
	[CODE_UNKNOWN] = { .name = "unknown", .is_image = true, .read = unknown_read },
	[CODE_ELF] = { .name = "elf",
		       .is_image = true,
		       .probe = elf_probe,
		       .is_likely = elf_is_for_gpu,
		       .read = elf_read,
		       .read_names = elf_names,
		       .encode = elf_encode },
	[CODE_BUNDLES] = { .name = "fat binary",
			   .probe = bundles_probe,
			   .is_likely = bundles_are_likely,
			   .read = bundles_read },
	[CODE_BITCODE] = { .name = "bitcode",
			   .is_image = true,
			   .probe = bitcode_probe,
			   .is_likely = bitcode_is_likely,
			   .read = bitcode_read,
			   .read_names = bitcode_names,
			   .encode = bitcode_encode },
	[CODE_SPIRV] = { .name = "spirv",
			 .is_image = true,
			 .probe = spirv_probe,
			 .is_likely = spirv_is_likely,
			 .read = spirv_read,
			 .read_names = spirv_names,
			 .encode = spirv_encode },
	[CODE_STATIC_ARCHIVE] = { .name = "static archive",
				  .probe = static_archive_probe,
				  .read = static_archive_read,
				  .read_names = static_archive_names },
	[CODE_OFFLOAD_BINARY] = { .name = "offload binary",
				  .probe = offload_binary_probe,
				  .read = offload_binary_read },
};

enum code_format code_format_of(struct span head)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (formats[i].probe && formats[i].probe(head))
			return (enum code_format)i;
	return CODE_UNKNOWN;
}

const char *code_format_name(enum code_format format)
{
	return formats[format].name;
}

bool code_is_likely(struct span head)
{
	const struct format *format = &formats[code_format_of(head)];

	return format->is_likely ? format->is_likely(head) : format->probe != NULL;
}

bool code_names_read(const struct code_part *part, const struct limits *limits,
		     struct code_names *names_ret, struct error *err)
{
	names_reader *read = formats[part->format].read_names;

	return !read || read(part->bytes, limits, names_ret, err);
}

encoder *code_encoder(enum code_format format)
{
	return formats[format].encode;
}

bool code_is_host_program(struct span head)
{
	return elf_probe(head) && !elf_is_for_gpu(head);
}

static bool prepare(struct reading *r)
{
	const struct code_visitor *visitor = r->visitor;

	if (!activity_continue(r->err))
		return false;
	return !visitor->prepare || visitor->prepare(visitor->context, &r->part);
}

static bool leave(struct reading *r)
{
	if (!r->begun && !reading_begin(r))
		return false;
	return !r->visitor->leave || r->visitor->leave(r->visitor->context, &r->part);
}

/* It becomes an image of its own, so that it has a fingerprint and a line in `list`. */
static bool read_as_unknown(struct reading *r, struct error cause)
{
	if (!r->begun) {
		r->part.format = CODE_UNKNOWN;
		r->part.is_image = true;
		r->part.facts = (struct image_facts){ .code_hash = digest_of(r->part.bytes) };
		if (!reading_begin(r))
			return false;
	}
	*r->err = cause;
	return reading_unreadable(r, &(struct region){ .bytes = r->part.bytes }) && leave(r);
}

bool reading_run(struct reading *r, reader_fn *read)
{
	if (!prepare(r))
		return false;

	bool ok = read(r) ? leave(r) : r->err->status == ST_CORRUPT && read_as_unknown(r, *r->err);
	spill_release(r->part.bytes);
	free(r->part.texts.list.at);
	arena_free(&r->part.texts.tables);
	return ok;
}

bool reading_damaged(struct reading *r, struct span bytes)
{
	struct reading inner = reading_within(
		r, (struct code_part){ .bytes = bytes, .container = r->part.container });
	struct error cause = *r->err;

	return cause.status == ST_CORRUPT && prepare(&inner) && read_as_unknown(&inner, cause);
}

static bool dispatch(struct reading *r)
{
	r->part.format = code_format_of(r->part.bytes);

	const struct format *format = &formats[r->part.format];
	bool is_file = !r->part.parent;

	r->part.is_image = format->is_image;
	if (!is_file || r->part.format != CODE_BUNDLES)
		r->depth++;
	return limit_check(r->limits, LIMIT_NESTING, r->depth, r->err) &&
	       reading_run(r, format->read);
}

bool reading_member(struct reading *r, struct code_part member)
{
	struct reading inner = reading_within(r, member);

	return (r->begun || reading_begin(r)) && dispatch(&inner);
}

bool reading_decoded_member(struct reading *r, struct code_part member)
{
	struct buf copy = { 0 };
	bool ok = buf_append(&copy, member.bytes, r->err);

	member.bytes = buf_span(&copy);
	member.copy = buf_mut(&copy);
	ok = ok && reading_member(r, member);
	buf_free(&copy);
	return ok;
}

bool code_walk(struct span file, const struct code_visitor *visitor, const struct limits *limits,
	       struct code_memory *memory, struct error *err)
{
	uint64_t unpacked = 0;
	struct reading r = { .part = { .bytes = file, .container = "none" },
			     .visitor = visitor,
			     .limits = limits,
			     .memory = memory,
			     .err = err,
			     .unpacked = &unpacked };

	return dispatch(&r);
}

void code_memory_free(struct code_memory *memory)
{
	codec_free(&memory->codec);
	buf_free(&memory->payload);
}
