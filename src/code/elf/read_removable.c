#include "code/elf/read_removable.h"

#include "code/elf/sections.h"

#define COMPRESSION_ZSTD 2
#define SECTION_TYPE_AT 4

/* A build section that is SHT_NOBITS already. What is still where it was is of its kind. */
struct stripped_section {
	struct range range;
	enum kind kind;
};

struct gap_reader {
	struct reading *reading;
	VEC(struct stripped_section) stripped; /* by offset */
	size_t next;                           /* the first that ends after the gaps so far */
};

static bool is_packed(const struct elf_section *section)
{
	return section->flags & SHF_COMPRESSED ||
	       (strncmp(section->name, ".zdebug", 7) == 0 && span_starts(section->bytes, "ZLIB"));
}

static bool unpack(struct reading *r, const struct elf_section *section, struct buf *plain_ret)
{
	struct cursor c = { .rest = section->bytes };
	struct stream stream = { .method = METHOD_ZLIB };
	uint64_t type = cursor_le(&c, 4);

	if (section->flags & SHF_COMPRESSED) {
		stream.method = type == COMPRESSION_ZSTD ? METHOD_ZSTD : METHOD_ZLIB;
		cursor_take(&c, 4);
		stream.claimed = cursor_le(&c, 8);
		cursor_take(&c, 8);
	} else {
		stream.claimed = __builtin_bswap64(cursor_le(&c, 8));
	}
	stream.bytes = c.rest;
	return stream_unpack(&r->memory->codec, &stream, r->limits, plain_ret, r->err);
}

static bool read_packed(struct reading *r, const struct elf_section *section,
			const struct region *stored)
{
	struct buf plain = { 0 };
	bool ok = unpack(r, section, &plain);

	if (ok) {
		struct decoded decoded = reading_decode(r, buf_span(&plain), stored->offset);
		struct region content = *stored;

		content.bytes = decoded.text;
		content.offset = decoded.offset;
		content.decoded = &decoded;
		content.with = NULL;
		content.looked_up = "it is in a compressed debug section";
		ok = reading_region(r, &content);
	} else {
		ok = reading_unreadable(r, stored);
	}
	buf_free(&plain);
	return ok;
}

static bool retype(const struct elf *elf, const struct elf_section *section, struct edits *edits,
		   struct error *err)
{
	/* Readers would look for a compression header, and a linker for strings to merge. */
	uint64_t stale = SHF_COMPRESSED | (elf->relocatable ? SHF_MERGE | SHF_STRINGS : 0);
	uint8_t type_and_flags[4 + 8];

	put_le(type_and_flags, 4, SHT_NOBITS);
	put_le(type_and_flags + 4, 8, section->flags & ~stale);
	return edits_put(edits, section->header + SECTION_TYPE_AT - elf->bytes.data,
			 SPAN_OF_OBJECT(type_and_flags), err);
}

bool elf_read_removable(struct reading *r, const struct elf *elf, const struct elf_section *section,
			enum kind kind)
{
	struct region region = elf_section_region(elf, section);
	struct edits header = { 0 };

	if (span_is_zero(section->bytes))
		return true;
	region.role = REGION_BUILD_INFO;
	region.kind = kind;
	region.with = &header;
	if (region.fixed || (region.loaded && !(section->flags & SHF_ALLOC)))
		region.fixed = "a segment or another section covers the same bytes";
	else if (region.loaded)
		region.why = "the section is loaded";

	bool ok = (region.loaded || retype(elf, section, &header, r->err)) &&
		  reading_region(r, &region);
	if (ok && is_packed(section) && r->visitor->wants_debug_text)
		ok = read_packed(r, section, &region);
	edits_free(&header);
	return ok;
}

static bool read_gap(struct gap_reader *g, struct range gap)
{
	while (gap.from < gap.to) {
		struct region region = { .offset = gap.from,
					 .role = REGION_PADDING,
					 .kind = KIND_LEFTOVER };
		size_t end = gap.to;

		while (g->next < g->stripped.len && g->stripped.at[g->next].range.to <= gap.from)
			g->next++;
		if (g->next < g->stripped.len) {
			struct stripped_section next = g->stripped.at[g->next];
			bool inside = next.range.from <= gap.from;

			end = min_size(end, inside ? next.range.to : next.range.from);
			if (inside)
				region.kind = next.kind;
		}
		region.bytes = span_cut(g->reading->part.bytes, gap.from, end - gap.from);
		if (!reading_region(g->reading, &region))
			return false;
		gap.from = end;
	}
	return true;
}

static int by_start(const void *a, const void *b)
{
	return order_of(((const struct stripped_section *)a)->range.from,
			((const struct stripped_section *)b)->range.from);
}

bool elf_read_gaps(struct reading *r, const struct elf *elf)
{
	struct gap_reader g = { .reading = r };
	bool ok = true;

	vec_each(s, &elf->sections) {
		struct stripped_section stripped = { .range = s->claimed };

		if (ok && s->type == SHT_NOBITS && elf_name_is_build_info(s->name, &stripped.kind))
			ok = vec_push(&g.stripped, r->err, stripped);
	}
	vec_sort(&g.stripped, by_start);
	for (size_t at = 0, end; ok && at < elf->bytes.len; at = end) {
		bool owned, loaded;

		end = min_size(ranges_around(&elf->owned, at, &owned).to, elf->bytes.len);
		if (owned)
			continue;
		end = min_size(end, ranges_around(&elf->loaded, at, &loaded).to);

		struct region region = { .bytes = span_cut(elf->bytes, at, end - at),
					 .offset = at,
					 .role = REGION_NUMBERS,
					 .loaded = true,
					 .fixed = "it is loaded, but in no section" };
		ok = loaded ? reading_region(r, &region)
			    : read_gap(&g, (struct range){ .from = at, .to = end });
	}
	free(g.stripped.at);
	return ok;
}
