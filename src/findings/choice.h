/* A choice is something that the owner of a capture gives up on request: records, data, times, code
 * or names. It is no finding, so --keep, --accept and acceptances have no say in it. */
#ifndef FINDINGS_CHOICE_H
#define FINDINGS_CHOICE_H

#include "findings/kind.h"

enum choice_type {
	CHOICE_PROCESS,
	CHOICE_INDEX_ROW,
	CHOICE_RECORDS,
	CHOICE_FILE_OF_RECORDS,
	CHOICE_ARGUMENTS,
	CHOICE_TIMING,

	CHOICE_INPUT,
	CHOICE_DOWNLOAD,
	CHOICE_UNNAMED_BLOB,
	CHOICE_BUFFER_HASH,

	CHOICE_FAT_BINARY,
	CHOICE_TARGET,
	CHOICE_UNNAMED_FILE,
	CHOICE_KERNELS,
	CHOICE_FUNCTIONS,
	CHOICE_DATA,
	CHOICE_VARIABLE_NAME,

	CHOICE_NAME_IN_RECORD,
	CHOICE_NAMES_IN_CODE,
	CHOICE_NAME_IN_STRING,
	CHOICE_COUNT,
};

struct choice_info {
	const char *meaning;
	/* The JSON and SARIF formats have one list for findings and choices. A choice has this kind
	 * there, and users' programs rely on it. */
	enum kind listed_as;
};

extern const struct choice_info choice_table[CHOICE_COUNT];

/* One place where something is given up. The fields are as in struct finding. */
struct choice {
	enum choice_type type;
	uint64_t offset, size;
	const char *section, *value, *symbol;
	uint32_t image, count;
};

#endif
