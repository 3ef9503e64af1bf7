#include "code/elf/debug.h"

#include "code/paths.h"

#define COMPRESSION_ZSTD 2

static bool is_packed(const struct elf_section *section)
{
	return section->flags & SHF_COMPRESSED ||
	       (strncmp(section->name, ".zdebug", 7) == 0 && span_starts(section->bytes, "ZLIB"));
}

static bool unpack(struct inspection *ins, const struct elf_section *section, struct buf *plain)
{
	struct cursor c = { section->bytes };
	struct stream stream = { METHOD_ZLIB };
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
	return stream_unpack(&ins->work->codec, &stream, &ins->rules->limits, plain, ins->err);
}

static bool may_name_folders(const struct elf_section *section)
{
	struct span name = { (uint8_t *)(uintptr_t)section->name, strnlen(section->name, 64) };

	return span_has(name, "_str") || span_has(name, "_line");
}

static bool gather_folders(struct inspection *ins, struct span strings)
{
	for (size_t at = 0; at < strings.len; at++) {
		struct span text = span_string(span_from(strings, at));

		at += text.len;
		if (text.len < 4 || !path_root(text) || text_run(text, 0).to < text.len)
			continue;
		if (has_source_suffix(text))
			text.len = path_folders(text).to;
		if (!inspection_add_folder(ins, text))
			return false;
	}
	return true;
}

static void retype(const struct elf *elf, const struct elf_section *section)
{
	/* Readers would look for a compression header, and a linker for strings to merge. */
	uint64_t stale = SHF_COMPRESSED | (elf->relocatable ? SHF_MERGE | SHF_STRINGS : 0);

	put_le(section->header + 4, 4, SHT_NOBITS);
	put_le(section->header + 8, 8, section->flags & ~stale);
}

bool elf_debug_strip(struct inspection *ins, const struct elf *elf,
		     const struct elf_section *section, const struct region *whole, enum kind kind)
{
	struct sighting seen = { kind, REMEDY_SAFE, whole->offset, whole->bytes.len };
	bool loaded = section->flags & SHF_ALLOC, edited = false, ok = true;
	struct region content = *whole;
	struct buf plain = { 0 };

	if (span_is_zero(section->bytes))
		return true;
	if (whole->fixed || (!loaded && ranges_overlap(&elf->loaded, section->claimed))) {
		seen.remedy = REMEDY_NONE;
		content.fixed = seen.why = "a segment or another section covers the same bytes";
	} else if (loaded) {
		seen.remedy = REMEDY_ON_REQUEST;
		seen.why = "the section is loaded";
	}
	if (kind != KIND_DEBUG_INFO)
		seen.value = section->bytes;

	bool has_folders = ins->rules->want_folders && may_name_folders(section);
	if (is_packed(section) && (has_folders || ins->rules->patterns.len)) {
		content.decoded = true;
		content.guard = NULL;
		content.fixed = "it is in a compressed debug section";
		if (unpack(ins, section, &plain))
			content.bytes = buf_span(&plain);
		else if (ins->err->status != ST_CORRUPT ||
			 !action_edits(rules_decide(ins->rules, kind, seen.remedy)))
			ok = inspection_unreadable(ins, seen.offset, seen.size);
	}
	ok = ok && (!has_folders || gather_folders(ins, content.bytes)) &&
	     region_strip(ins, &content, seen, 0, &edited);
	if (edited && content.decoded)
		span_fill(section->bytes, 0);
	if (edited && !loaded)
		retype(elf, section);
	buf_free(&plain);
	return ok;
}
