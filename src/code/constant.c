#include "code/constant.h"

#include "code/bounds.h"
#include "code/bundle/fat_binary.h"
#include "code/coverage_read.h"

enum constant_use constant_use_by_section(struct span section)
{
	if (span_is(section, ".llvmcmd"))
		return CONSTANT_ARGUMENTS;
	if (span_is(section, COVERAGE_FILES_SECTION))
		return CONSTANT_COVERAGE_FILES;
	if (span_is(section, COVERAGE_NAMES_SECTION))
		return CONSTANT_COVERAGE_NAMES;
	if (span_is(section, ".llvmbc") || span_is(section, ".llvm.lto") ||
	    span_is(section, ".llvm.offloading") || span_is(section, ".hip_fatbin"))
		return CONSTANT_CODE;
	return CONSTANT_VARIABLE;
}

/* A linker makes the names of private variables unique by a dot and a number. */
static bool is_named(struct span name, const char *stem)
{
	return span_starts(name, stem) &&
	       (name.len == strlen(stem) || name.data[strlen(stem)] == '.');
}

enum constant_use constant_use_by_name(struct span name)
{
	static const struct {
		const char *stem;
		enum constant_use use;
	} reserved[] = {
		{ .stem = ".str", .use = CONSTANT_LITERAL },
		{ .stem = "__PRETTY_FUNCTION__", .use = CONSTANT_LITERAL },
		{ .stem = "__FUNCTION__", .use = CONSTANT_LITERAL },
		{ .stem = "__func__", .use = CONSTANT_LITERAL },
		{ .stem = "llvm.cmdline", .use = CONSTANT_ARGUMENTS },
		{ .stem = "llvm.embedded.module", .use = CONSTANT_CODE },
		{ .stem = "llvm.embedded.object", .use = CONSTANT_CODE },
		{ .stem = "__llvm_coverage_mapping", .use = CONSTANT_COVERAGE_FILES },
		{ .stem = "__llvm_prf_nm", .use = CONSTANT_COVERAGE_NAMES },
	};

	for (size_t i = 0; i < COUNT_OF(reserved); i++)
		if (is_named(name, reserved[i].stem))
			return reserved[i].use;
	return CONSTANT_VARIABLE;
}

bool constant_is_text(enum constant_use use)
{
	return use != CONSTANT_CODE && use != CONSTANT_COVERAGE_FILES &&
	       use != CONSTANT_COVERAGE_NAMES;
}

/* For the answers of an array's region map. */
struct array_facts {
	size_t len;
	struct module_array id;
	struct error *err;
};

static bool literal_bounds(void *context, size_t at, struct bounds *bounds_ret)
{
	const struct array_facts *array = context;

	(void)at;
	*bounds_ret = (struct bounds){ .range = { .to = array->len }, .kind = BOUNDS_LITERALS };
	return true;
}

/* Only a linker stores one string as the end of another, so each use counts as one of the start. */
static bool array_addresses(void *context, struct range r, struct taken_addresses *list)
{
	const struct array_facts *array = context;
	struct users_of_array users = { 0 };

	if (!r.from && !array_users_of(array->id, &users, array->err))
		return false;
	vec_each(user, &users)
		if (!vec_push(list, array->err,
			      (struct taken_address){ .function = user->function }))
			return false;
	return true;
}

static bool read_coverage(struct reading *r, const struct region *region, enum coverage_table type)
{
	struct coverage coverage = { 0 };
	struct name_table table;

	if (type == COVERAGE_NAMES)
		return coverage_read_section(r, &coverage, region, type);
	return coverage_parse_files(region->bytes, &table, r->err)
		       ? coverage_read_table(r, &coverage, region, &table)
		       : reading_unreadable(r, region);
}

bool constant_read(struct reading *r, const struct decoded *array, enum constant_use use,
		   struct span variable, struct module_array id)
{
	struct region region = region_of_decoded(array);
	struct array_facts facts = { .len = array->text.len, .id = id, .err = r->err };
	struct region_map map = { .addresses = array_addresses, .context = &facts };
	struct span bytes = array->text;

	region.loaded = true;
	region.symbol = variable;
	switch (use) {
	case CONSTANT_MEMBER:
		break;
	case CONSTANT_VARIABLE:
	case CONSTANT_READ_ONLY:
		region.role = REGION_OBJECT;
		region.variable = use == CONSTANT_VARIABLE;
		region.map = &map;
		break;
	case CONSTANT_LITERAL:
		/* With a NUL inside, it is a table that was written as a literal. */
		region.role = span_string(bytes).len + 1 == bytes.len ? REGION_DATA : REGION_OBJECT;
		map.bounds = literal_bounds;
		region.map = &map;
		break;
	case CONSTANT_ARGUMENTS:
		region.role = REGION_ARGUMENTS;
		region.looked_up = "it is in a switch that the code is compiled with";
		break;
	case CONSTANT_CODE:
		return span_is_zero(bytes) ||
		       reading_decoded_member(r, (struct code_part){ .bytes = bytes,
								     .container = "constant",
								     .decoded = array });
	case CONSTANT_COVERAGE_FILES:
		return read_coverage(r, &region, COVERAGE_FILES);
	case CONSTANT_COVERAGE_NAMES:
		return read_coverage(r, &region, COVERAGE_NAMES);
	}
	return reading_region(r, &region) && bundles_read_data(r, &region);
}

bool constant_read_stores(struct reading *r, struct span stored, uint64_t offset)
{
	struct decoded text = reading_decode(r, stored, offset);
	struct region region = region_of_decoded(&text);

	region.role = REGION_TEXT;
	region.fixed = IN_PRINTF_LITERALS;
	return reading_region(r, &region);
}

bool stored_characters_add(struct stored_characters *stored, struct span integer, struct error *err)
{
	if (integer.data[0] < ' ' || !span_is_zero(span_from(integer, 1)))
		return true;
	return buf_append(integer.len == 1 ? &stored->bytes : &stored->numbers,
			  span_cut(integer, 0, 1), err);
}

void stored_characters_free(struct stored_characters *stored)
{
	buf_free(&stored->bytes);
	buf_free(&stored->numbers);
}

static bool read_characters(struct reading *r, struct span characters, bool as_bytes,
			    uint64_t offset)
{
	/* Without a separator, they are far more likely numbers than text. */
	if (!span_has(characters, "/") && !span_has(characters, "\\"))
		return true;

	struct decoded text = reading_decode(r, characters, offset);
	struct region region = region_of_decoded(&text);

	region.role = REGION_NUMBERS;
	region.stored = as_bytes;
	region.fixed = COPIED_INTO_CODE;
	return reading_region(r, &region);
}

bool constant_read_characters(struct reading *r, const struct stored_characters *stored,
			      uint64_t offset)
{
	return read_characters(r, buf_span(&stored->bytes), true, offset) &&
	       read_characters(r, buf_span(&stored->numbers), false, offset);
}
