/* Usage: chance [FOLDER]
 *
 * Counts how often numbers come near to being taken for a path: random numbers of several kinds, or
 * the instructions and data of the code files below FOLDER. */
#include "code/region.h"
#include "detect/instructions/path_search.h"
#include "detect/instructions/stored_text.h"
#include "detect/path_evidence.h"
#include "detect/path_syntax.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#define RANDOM_BYTES GIB
#define STEP_BITS 8

struct counts {
	struct span bytes;
	uint64_t searched, with_bits[CONVINCING_BITS / STEP_BITS + 1], reported;
	long most;
};

static struct counts instructions, data;
static uint64_t stored_as_bytes, stored_otherwise;

static bool count_candidate(void *context, struct path path)
{
	struct counts *c = context;
	long bits = path_evidence(c->bytes, path.whole);

	if (c == &instructions && may_be_operands(c->bytes, path))
		return true;
	for (size_t i = 0; i < COUNT_OF(c->with_bits); i++)
		c->with_bits[i] += bits >= (long)i * STEP_BITS;
	c->most = bits > c->most ? bits : c->most;
	return true;
}

static bool count_report(void *context, struct path path)
{
	(void)path;
	((struct counts *)context)->reported++;
	return true;
}

static bool count_literal_report(void *context, const struct literal_path *path)
{
	(void)path;
	return count_report(context, (struct path){ 0 });
}

static bool count_stored(void *context, const struct stored_text *stored)
{
	(void)context;
	if (next_separator(stored->text, 0) < stored->text.len)
		*(stored->as_bytes ? &stored_as_bytes : &stored_otherwise) += stored->text.len;
	return true;
}

static void count(struct counts *c, struct span bytes)
{
	c->bytes = bytes;
	c->searched += bytes.len;
	for (struct range run = { 0 }; (run = next_candidate_run(bytes, run.to)).from < bytes.len;)
		path_shapes_in_run(bytes, run, count_candidate, c);
	if (c == &instructions)
		paths_in_instructions(
			&(struct instruction_search){ .code = bytes,
						      .in_text = count_report,
						      .in_literals = count_literal_report,
						      .in_stores = count_literal_report,
						      .context = c });
	else
		paths_in_numbers(bytes, count_report, c);
}

static void print(const char *what, const struct counts *c)
{
	printf("%s, %ju MB:", what, (uintmax_t)c->searched / 1000000);
	for (size_t i = 0; i < COUNT_OF(c->with_bits); i++)
		printf(" %ju with %zu bits,", (uintmax_t)c->with_bits[i], i * STEP_BITS);
	printf(" at most %ld; %ju reported\n", c->most, (uintmax_t)c->reported);
}

/* Each eight bytes are `fixed`, and random in the bits of `varying`. */
static bool count_random(const char *what, uint64_t fixed, uint64_t varying)
{
	static uint8_t block[MIB];
	struct counts c = { 0 };
	uint64_t state = 1;

	while (c.searched < RANDOM_BYTES) {
		for (size_t at = 0; at < sizeof block; at += sizeof state) {
			state ^= state << 13;
			state ^= state >> 7;
			state ^= state << 17;
			put_le(block + at, sizeof state, fixed | (state & varying));
		}
		count(&c, SPAN_OF_OBJECT(block));
	}
	print(what, &c);
	return !c.reported;
}

static bool count_region(void *context, const struct region *region)
{
	(void)context;
	if (region->role == REGION_INSTRUCTIONS) {
		count(&instructions, region->bytes);
		return each_stored_text(region->bytes, region->gpu, count_stored, NULL);
	}
	if (region->role == REGION_NUMBERS || region->role == REGION_DATA)
		count(&data, region->bytes);
	return true;
}

static int count_file(const char *path, const struct stat *status, int type)
{
	if (type != FTW_F)
		return 0;

	struct code_visitor visitor = { .region = count_region };
	struct code_memory memory = { 0 };
	struct limits limits = limits_default();
	struct buf content = { 0 };
	struct error err;
	FILE *file = fopen(path, "rb");
	bool ok = file && buf_reset(&content, status->st_size, &err) &&
		  fread(content.data, 1, content.len, file) == content.len &&
		  code_walk(buf_span(&content), &visitor, &limits, &memory, &err);

	if (!ok)
		fprintf(stderr, "cannot read %s\n", path);
	if (file)
		fclose(file);
	buf_free(&content);
	code_memory_free(&memory);
	return !ok;
}

int main(int argc, char **argv)
{
	bool ok = true;

	if (argc < 2) {
		ok &= count_random("8-bit numbers", 0, UINT64_MAX);
		ok &= count_random("7-bit numbers", 0, 0x7f7f7f7f7f7f7f7f);
		ok &= count_random("pointers", 0x7a2f00000000, 0xffffffff);
		return !ok;
	}
	ok = ftw(argv[1], count_file, 16) == 0;
	print("instructions", &instructions);
	printf("characters stored near a separator, in all readings: %ju as bytes, %ju otherwise\n",
	       (uintmax_t)stored_as_bytes, (uintmax_t)stored_otherwise);
	print("data and metadata", &data);
	return !ok || instructions.reported || data.reported;
}
