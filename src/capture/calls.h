/* What is known of the calls in events.bin: the versions, and the layouts that matter. */
#ifndef CAPTURE_CALLS_H
#define CAPTURE_CALLS_H

#include "base/span.h"

#define OLDEST_VERSION 3
#define FIRST_RENUMBERED_VERSION 5 /* before it, ids moved with every new call */
#define FIRST_COPYING_VERSION 6    /* copies what pointers point to into the record */
#define LAST_STABLE_ID 542         /* from version 5 on, ids up to this one never move */
#define OLD_FAT_BINARY_ID 2
#define FAT_BINARY_SIZE 64
#define REGISTER_VAR_SIZE 349

struct version {
	uint16_t number;
	/* The ids that __hipRegisterFatBinary has had. The other compiler calls stand around it. */
	uint16_t first_fat_id, last_fat_id;
};

/* NULL if it is not in the table. */
const struct version *version_find(unsigned number);
unsigned version_newest(void);

enum field_type {
	FIELD_NONE,
	FIELD_CODE_OBJECT, /* hashes: of a file in code_objects/ */
	FIELD_CODE_BLOB,   /* of code in blobs/ */
	FIELD_DATA,        /* of a buffer in blobs/ */
	FIELD_HARDWARE_ID,
	FIELD_IPC_HANDLE,
	FIELD_LABEL,       /* a path that replay only passes on */
	FIELD_FILE_PATH,   /* a path that replay may open */
	FIELD_NAME,        /* replay looks it up */
	FIELD_ARGUMENT,    /* the program's own data */
	FIELD_UNREAD,      /* device properties, of which the runtime compares only some numbers */
	FIELD_DEVICE_NAME, /* a string among those; stack bytes if the program left it unset */
	FIELD_RESERVED,    /* among those too: zeros, or stack bytes */
};

/* What a record wants of the file or the name in a field. */
enum use {
	USE_NONE,
	USE_FAT_BINARY,
	USE_MODULE,
	USE_LINK_INPUT,
	USE_LAUNCH,
	USE_GRAPH_NODE,
	USE_VARIABLE,
	USE_UPLOAD, /* any input but a snapshot */
	USE_SNAPSHOT,
	USE_EXPECTED, /* a download is compared with it */
	USE_UNKNOWN,  /* a file's hash stands in a field of unknown meaning */
	USE_IN_TAIL,  /* or behind the last whole record */
};

typedef uint16_t use_set;
#define USE_BIT(use) ((use_set)(1 << (use)))
#define USES_OF_KERNELS (USE_BIT(USE_LAUNCH) | USE_BIT(USE_GRAPH_NODE))
#define USES_OF_CODE \
	(USE_BIT(USE_FAT_BINARY) | USE_BIT(USE_MODULE) | USE_BIT(USE_LINK_INPUT) | USES_OF_KERNELS)
#define USES_OF_INPUT (USE_BIT(USE_UPLOAD) | USE_BIT(USE_SNAPSHOT))
#define USES_OF_DATA (USES_OF_INPUT | USE_BIT(USE_EXPECTED))

struct field {
	uint32_t at, len;
	uint8_t type, use;
	uint16_t size_at; /* of the u64 that holds a named file's length, or 0 */
};

enum shape {
	SHAPE_FIXED,
	SHAPE_COPY, /* fixed; a parameter says whether its buffer is an upload */
	SHAPE_LAUNCH,
	SHAPE_GRAPH_NODE, /* `size` is that of the part before the kernel's name */
	SHAPE_SNAPSHOTS,  /* `size` is that of the part before them */
	SHAPE_OPEN_ENDED, /* numbers only, `size` or more */
};

#define LAYOUT_FIELDS 10

struct layout {
	uint16_t id, size;
	uint8_t shape;
	struct field fields[LAYOUT_FIELDS];
};

extern const struct layout call_layouts[];
extern const size_t call_layout_count;
extern const struct layout fat_binary_layout, register_var_layout;

/* NULL for a call that holds only numbers and addresses. */
const struct layout *call_layout(unsigned id);
/* The length of a fixed record, or the least of another; 0 if it is not known. `fat_id` is 0 if
 * it is not known. */
size_t call_size(unsigned id, unsigned fat_id);
bool is_some_call_size(size_t size);

#endif
