#include "base/limit.h"

#include "base/text.h"

#include <strings.h>

const struct limit_info limit_table[LIMIT_COUNT] = {
	[LIMIT_BUNDLE_SIZE] = { .option = "max-bundle-size",
				.what = "bytes in a code file, stored or decompressed",
				.by_default = 16 * GIB },
	[LIMIT_ENTRIES] = { .option = "max-entries",
			    .what = "entries in a bundle or static archive",
			    .by_default = 65536 },
	[LIMIT_NESTING] = { .option = "max-nesting",
			    .what = "levels of code in code, or archives in archives",
			    .by_default = 8 },
	[LIMIT_SECTIONS] = { .option = "max-sections",
			     .what = "sections or segments in an ELF file",
			     .by_default = MIB },
	[LIMIT_MEMBERS] = { .option = "max-members",
			    .what = "files and folders in a capture",
			    .by_default = 4 * MIB },
	[LIMIT_UNPACKED_SIZE] = { .option = "max-unpacked-size",
				  .what = "bytes in an unpacked tar or zip",
				  .by_default = 4096 * GIB },
	[LIMIT_MANIFEST_SIZE] = { .option = "max-manifest-size",
				  .what = "bytes in a manifest",
				  .by_default = 16 * MIB },
	[LIMIT_MATCH_STEPS] = { .option = "max-match-steps",
				.what = "steps for one pattern match",
				.by_default = 10000000 },
};

bool parse_size(const char *text, uint64_t *value_ret)
{
	static const char units[] = "kmgt";
	size_t digits = strspn(text, "0123456789");
	const char *unit = text[digits] ? strchr(units, text[digits] | 0x20) : NULL,
		   *rest = text + digits + (unit != NULL);
	unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;

	if (!parse_decimal(span_cut(span_of(text), 0, digits), value_ret) ||
	    *value_ret >> (62 - shift))
		return false;
	*value_ret <<= shift;
	return !*rest || strcasecmp(rest, "B") == 0 || (unit && strcasecmp(rest, "iB") == 0);
}

struct limits limits_default(void)
{
	struct limits limits;

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		limits.most[limit] = limit_table[limit].by_default;
	return limits;
}

bool limit_check(const struct limits *limits, enum limit limit, uint64_t amount, struct error *err)
{
	return amount <= limits->most[limit] ||
	       fail(err, ST_LIMIT, "more than %s %s; raise --%s if that is right",
		    label_count(limits->most[limit]).text, limit_table[limit].what,
		    limit_table[limit].option);
}
