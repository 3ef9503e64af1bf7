#include "store/texts.h"

#define TEXTS_SIZE_MOST (64 * MIB)

bool texts_have_room(const struct texts *texts, uint64_t len, struct error *err)
{
	return len <= TEXTS_SIZE_MOST - texts->total_bytes ||
	       fail(err, ST_UNOPENED,
		    "over 64 MiB of comments and attributes cannot be read; unpack it with `bsdtar "
		    "xf FILE`, and name what comes out");
}

bool texts_add(struct texts *texts, enum text_type type, struct span bytes, struct error *err)
{
	size_t known = texts->known.keys.len, number;

	if (span_is_zero(bytes))
		return true;
	if (!table_add(&texts->known, bytes, &number, err))
		return false;
	/* The top folder is listed even if an earlier text, such as an owner's name, is equal. */
	if (number < known && type != TEXT_TOP_FOLDER)
		return true;
	if (!texts_have_room(texts, bytes.len, err))
		return false;
	texts->total_bytes += bytes.len;
	return vec_push(
		texts, err,
		(struct container_text){ .type = type, .bytes = texts->known.keys.at[number] });
}

void texts_free(struct texts *texts)
{
	free(texts->at);
	table_free(&texts->known);
}

const char *text_description(enum text_type type)
{
	static const char *const descriptions[] = {
		[TEXT_TOP_FOLDER] = "the name of the archive's top folder",
		[TEXT_FOLDERS_ABOVE] = "the archive's folders above the capture",
		[TEXT_OWNER] = "an owner's or group's name in the archive",
		[TEXT_COMMENT] = "a comment in the archive",
		[TEXT_GZIP_HEADER] = "the name or comment in the gzip header",
		[TEXT_ATTRIBUTE] = "an extended attribute or pax record in the archive",
		[TEXT_HEADER_BYTES] = "other bytes in the archive's headers or padding",
		[TEXT_SKIPPED_FRAME] = "a skippable frame of the compressed stream",
	};

	return descriptions[type];
}
