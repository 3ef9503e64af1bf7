/* The name tables of coverage and profile builds, which are usually zlib-compressed. */
#ifndef CODE_COVERAGE_H
#define CODE_COVERAGE_H

#include "code/compress.h"
#include "code/elf/elf.h"

#define COVERAGE_FILES_SECTION "__llvm_covmap"
#define COVERAGE_NAMES_SECTION "__llvm_prf_names"

enum coverage_table {
	COVERAGE_FILES, /* a count, two lengths, then strings with their lengths before them */
	COVERAGE_NAMES, /* two lengths, then function names with \1 between them */
};

struct name_table {
	enum coverage_table type;
	struct span whole; /* as stored */
	struct span content;
	uint64_t count, plain_len;
	bool packed, has_folder;
};

/* Takes the next table off a section, with the header and padding around it. */
bool coverage_next_table(struct cursor *section, enum coverage_table type,
			 struct name_table *table_ret, struct error *err);
/* A table of files without that header, as a constant in bitcode or SPIR-V holds it. */
bool coverage_parse_files(struct span bytes, struct name_table *table_ret, struct error *err);
/* The content, decompressed or copied. */
bool coverage_unpack(struct codec *codec, const struct name_table *table,
		     const struct limits *limits, struct buf *plain_ret, struct error *err);
/* Takes the next name off the content. */
struct span coverage_next_name(struct cursor *content, enum coverage_table type);

/* Other records refer to a file table or a function by the MD5 of its name. These follow an
 * edit, so that llvm-cov still works and no hash of the old path stays. */
struct rehash {
	uint64_t from, to;
};
struct rehashes {
	struct rehash *at;
	size_t len, cap;
};

bool coverage_holds_hashes(const struct elf_section *section);
void rehashes_sort(struct rehashes *rehashes);
/* Needs them sorted. */
const struct rehash *rehashes_find(const struct rehashes *rehashes, uint64_t from);

#endif
