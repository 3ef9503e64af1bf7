#include "findings/choice.h"

const struct choice_info choice_table[CHOICE_COUNT] = {
	[CHOICE_PROCESS] = { "a process that --process does not name", KIND_UNUSED },
	[CHOICE_INDEX_ROW] = { "the root index lists a process that --process does not name",
			       KIND_UNUSED },
	[CHOICE_RECORDS] = { "records behind --until", KIND_UNUSED },
	[CHOICE_FILE_OF_RECORDS] = { "only records behind --until name it", KIND_UNUSED },
	[CHOICE_INPUT] = { "an input, which becomes zeros", KIND_BUFFER },
	[CHOICE_DOWNLOAD] = { "an expected download, which replay then does not compare",
			      KIND_BUFFER },
	[CHOICE_UNNAMED_BLOB] = { "a blob that no record names", KIND_BUFFER },
	[CHOICE_BUFFER_HASH] = { "the hash of a buffer", KIND_BUFFER },
	[CHOICE_FAT_BINARY] = { "a fat binary that no launch, graph node or variable needs",
				KIND_UNUSED },
	[CHOICE_TARGET] = { "code for a GPU that the process does not have", KIND_UNUSED },
	[CHOICE_UNNAMED_FILE] = { "a stored file that nothing names or finds by name",
				  KIND_UNUSED },
	[CHOICE_NAME_IN_RECORD] = { "a name that --rename replaces", KIND_MATCH },
	[CHOICE_NAMES_IN_CODE] = { "names that --rename gives an alias", KIND_MATCH },
	[CHOICE_NAME_IN_STRING] = { "a word that --rename gives an alias", KIND_MATCH },
};
