#include "detect/hex_names.h"

#include "base/text.h"
#include "detect/paths.h"

#define LONGEST_SPELLED 256

struct hex_name {
	const struct detector *detector;
	const struct region *region;
	struct detections *found;
	size_t digits_at;
	struct span text;
};

static bool add_mask(const struct hex_name *name, struct range secret)
{
	uint8_t masked[LONGEST_SPELLED];
	char digits[sizeof "78"];
	uint64_t offset = name->region->offset + name->digits_at;

	memcpy(masked, name->text.data, name->text.len);
	mask_text(mut_range(MUT_OF_ARRAY(masked), secret));
	for (size_t at = secret.from; at < secret.to; at++) {
		hex_encode((struct span){ .data = masked + at, .len = 1 }, digits);
		if (masked[at] != name->text.data[at] &&
		    !edits_put(&name->found->edits, offset + 2 * at, span_of(digits),
			       name->detector->err))
			return false;
	}
	return true;
}

static bool add_path(void *context, struct path path)
{
	const struct hex_name *name = context;
	const struct region *region = name->region;
	struct range digits = { .from = name->digits_at + 2 * path.whole.from,
				.to = name->digits_at + 2 * path.whole.to };
	bool is_source = path.source && path.proven;
	struct detection seen =
		detection_in(region, is_source ? KIND_SOURCE_PATH : KIND_OTHER_PATH, digits);
	struct span value = span_range(name->text, path.whole);

	/* Nothing looks such a symbol up, but the loader's tables hold a hash of its name. */
	if (is_source && !region->loaded && !region->fixed)
		seen.remedy = REMEDY_SAFE;
	seen.why = "a symbol's name spells it in hex";
	return detections_add_folder(name->detector, span_range(value, path_folders(value)),
				     name->found) &&
	       detections_add(name->detector, region, seen, value, name->found) &&
	       (seen.remedy == REMEDY_NONE || add_mask(name, path.secret));
}

/* A longer string is named by its MD5, whose digits are lowercase. */
static struct span spelled_digits(struct span text)
{
	size_t len = 0;

	while (len < min_size(text.len, (size_t)2 * LONGEST_SPELLED) &&
	       is_one_of(text.data[len], "0123456789ABCDEF"))
		len++;
	return span_cut(text, 0, len - len % 2);
}

bool detect_hex_names(const struct detector *d, const struct region *region,
		      struct detections *found)
{
	struct span names = region->bytes;

	/* Few names have a Q, and one byte is the quickest to search for. */
	for (size_t at = 0; (at += span_find_byte(span_from(names, at), 'Q')) < names.len; at++) {
		uint8_t text[LONGEST_SPELLED];

		if (!span_starts(span_from(names, at), "QQclX") &&
		    !span_starts(span_from(names, at), "QQcl."))
			continue;

		size_t digits_at = at + strlen("QQclX");
		struct span digits = spelled_digits(span_from(names, digits_at));
		struct hex_name name = { .detector = d,
					 .region = region,
					 .found = found,
					 .digits_at = digits_at,
					 .text = { .data = text, .len = digits.len / 2 } };
		if (hex_decode(digits, text) && !paths_in_text(name.text, add_path, &name))
			return false;
	}
	return true;
}
