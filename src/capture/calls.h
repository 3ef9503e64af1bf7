/* What is known of the calls in events.bin: each one's sizes, its effect on replay, and the roles
 * of its fields. call_table.c has the rows. Other code asks for effects and roles, not ids. */
#ifndef CAPTURE_CALLS_H
#define CAPTURE_CALLS_H

#include "base/span.h"

enum effect {
	EFFECT_IGNORED, /* replay does nothing */
	EFFECT_QUERY,   /* changes nothing, but can fail */
	EFFECT_REFUSED, /* replay stops with an error */
	EFFECT_SETTING, /* changes a device, context, pool, stream or thread for later calls */
	EFFECT_SET_DEVICE,
	EFFECT_ALLOCATE,
	EFFECT_FREE,
	EFFECT_MAP, /* maps, unmaps or aliases memory that is already allocated */
	EFFECT_UPLOAD,
	EFFECT_DOWNLOAD,
	EFFECT_DEVICE_COPY,
	EFFECT_COPY, /* one of those three, as its parameters say */
	EFFECT_MEMSET,
	EFFECT_WRITE_VALUE,
	EFFECT_LAUNCH,
	EFFECT_CREATE_STREAM,
	EFFECT_DESTROY_STREAM,
	EFFECT_CREATE_EVENT,
	EFFECT_DESTROY_EVENT,
	EFFECT_CREATE_HANDLE, /* of a pool, an array, a context or a linker's state */
	EFFECT_DESTROY_HANDLE,
	EFFECT_RECORD_EVENT,
	EFFECT_WAIT,        /* the replayer waits */
	EFFECT_STREAM_WAIT, /* a stream waits for an event */
	EFFECT_BEGIN_CAPTURE,
	EFFECT_END_CAPTURE,
	EFFECT_GRAPH_BUILD,
	EFFECT_GRAPH_INSTANTIATE,
	EFFECT_GRAPH_LAUNCH,
	EFFECT_LOAD_MODULE,
	EFFECT_UNLOAD_MODULE,
	EFFECT_REGISTER, /* ties a variable's recorded addresses to the loaded one */
	EFFECT_OTHER,    /* runs, and may fail on an address of the recorded process */
};

enum field_type {
	FIELD_NONE,

	/* Content, which a scrub searches, follows or edits. */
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
	FIELD_DEVICE_NAME, /* a string in the properties; stack bytes if left unset */
	FIELD_RESERVED,    /* unused bytes of the properties: zeros, or stack bytes */

	/* Numbers. An address, a length or a handle that is longer than 8 bytes is an array. */
	FIELD_NEW_POINTER, /* addresses: one that is handed out or registered */
	FIELD_FREES,
	FIELD_READS,
	FIELD_WRITES,
	FIELD_POINTER, /* of memory that the call only names */
	FIELD_SYMBOL,  /* of a device variable, on the host */
	FIELD_LENGTH,  /* in bytes */
	FIELD_ELEMENTS,
	FIELD_PITCH,
	FIELD_WIDTH,
	FIELD_HEIGHT,
	FIELD_DEPTH,
	FIELD_KIND, /* a copy's direction */
	FIELD_DEVICE,
	FIELD_VALUE,     /* what a memset or a stream operation writes or waits for */
	FIELD_STRUCTURE, /* copied whole, padding included; other fields may lie in it */
	/* Handles that the call uses or creates. Stream 0 is the null stream. */
	FIELD_STREAM,
	FIELD_NEW_STREAM,
	FIELD_EVENT,
	FIELD_NEW_EVENT,
	FIELD_MODULE,
	FIELD_NEW_MODULE,
	FIELD_POOL,
	FIELD_NEW_POOL,
	FIELD_ARRAY,
	FIELD_NEW_ARRAY,
	FIELD_CONTEXT,
	FIELD_NEW_CONTEXT,
	FIELD_LINK,
	FIELD_NEW_LINK,
	FIELD_PHYSICAL,
	FIELD_NEW_PHYSICAL,
	FIELD_GRAPH,
	FIELD_NEW_GRAPH,
	FIELD_EXEC,
	FIELD_NEW_EXEC,
	FIELD_NODE,
	FIELD_NEW_NODE,
};

/* Which of HIP's types a FIELD_STRUCTURE is, where that has padding or a union. structures.c has
 * their layouts. */
enum structure {
	STRUCTURE_PLAIN,          /* each byte belongs to a member */
	STRUCTURE_ARRAY_3D,       /* HIP_ARRAY3D_DESCRIPTOR */
	STRUCTURE_DRIVER_COPY_2D, /* hip_Memcpy2D */
	STRUCTURE_DRIVER_COPY_3D, /* HIP_MEMCPY3D */
	STRUCTURE_COPY_3D,        /* hipMemcpy3DParms */
	STRUCTURE_COPY_BATCH,     /* an array of hipMemcpy3DBatchOp */
	STRUCTURE_KERNEL_NODE,    /* hipKernelNodeParams */
	STRUCTURE_MEMSET,         /* hipMemsetParams */
	STRUCTURE_POOL,           /* hipMemPoolProps, and what starts with one */
	STRUCTURE_ALLOCATION,     /* hipMemAllocationProp */
	STRUCTURE_ATTRIBUTE,      /* hipLaunchAttributeValue */
	STRUCTURE_OPERATION_NODE, /* hipBatchMemOpNodeParams */
	STRUCTURE_OPERATIONS,     /* an array of hipStreamBatchMemOpParams */
	STRUCTURE_UNKNOWN,
	STRUCTURE_COUNT,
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
/* The runtime loads the file, and takes only what it is asked for. */
#define USES_OF_LOADER (USE_BIT(USE_FAT_BINARY) | USE_BIT(USE_MODULE) | USES_OF_KERNELS)
#define USES_OF_CODE (USES_OF_LOADER | USE_BIT(USE_LINK_INPUT))
#define USES_OF_INPUT (USE_BIT(USE_UPLOAD) | USE_BIT(USE_SNAPSHOT))
#define USES_OF_DATA (USES_OF_INPUT | USE_BIT(USE_EXPECTED))

/* From version 6 on, records hold copies of what their pointers point to, and some fields are
 * narrower. About 90 calls therefore have two layouts. */
enum layout {
	LAYOUT_OLD = 1,
	LAYOUT_NEW,
};

struct field {
	uint32_t at, len;
	uint8_t type, use;
	uint8_t only_in; /* a layout, or 0 for both */
	uint8_t structure;
	uint16_t size_at; /* of the u64 that holds a named file's length, or 0 */
};

static inline bool field_is_content(const struct field *field)
{
	return field->type && field->type <= FIELD_RESERVED;
}

static inline bool field_is_hash(const struct field *field)
{
	return field->type == FIELD_CODE_OBJECT || field->type == FIELD_CODE_BLOB ||
	       field->type == FIELD_DATA;
}

/* Whether it can hold a finding that no search of its bytes would show. */
static inline bool field_is_private(const struct field *field)
{
	return field->type == FIELD_HARDWARE_ID || field->type == FIELD_IPC_HANDLE ||
	       field->type == FIELD_LABEL || field->type == FIELD_FILE_PATH;
}

/* In the old layout, only copies and launches are not fixed. */
enum shape {
	SHAPE_FIXED,
	SHAPE_COPY,       /* fixed; its kind says whether its one buffer is an upload */
	SHAPE_LAUNCH,     /* `size` is that of one with no name and no arguments */
	SHAPE_GRAPH_NODE, /* `size` is that of the part before the kernel's name */
	SHAPE_SNAPSHOTS,  /* `size` is that of the part before them */
	SHAPE_OPEN_ENDED, /* numbers only, `size` or more */
};

#define NO_OLD_ID UINT16_MAX

struct call {
	const char *name;           /* NULL for an id that is not known */
	uint16_t old_id;            /* in the last table of version 4 */
	uint16_t size, old_size;    /* of its record in each layout; 0 if that is not known */
	uint16_t other_size;        /* a size that some writers give it instead, or 0 */
	uint8_t effect, old_effect; /* `old_effect` on the replayer of version 4 */
	uint8_t shape;
	uint8_t first_version;      /* in earlier versions its id is another call's; may be 0 */
	const struct field *fields; /* NULL, or ended by one of no type */
};

/* The call's fields, ended by one with no type. Never NULL. */
static inline const struct field *call_fields(const struct call *call)
{
	static const struct field none;

	return call && call->fields ? call->fields : &none;
}

#define COMPILER_CALL_COUNT 9
#define FAT_BINARY_PLACE 2 /* the index of __hipRegisterFatBinary among them */

/* Indexed by id, as numbered from version 5 on. The ids of the compiler's calls follow that of a
 * version's last runtime call. */
extern const struct call runtime_calls[];
extern const size_t runtime_call_count;
extern const struct call compiler_calls[COMPILER_CALL_COUNT];

/* The rows that tell one numbering from another. */
extern const struct call *const fat_binary_call, *const register_variable_call, *const launch_call;
/* The call that a scrub writes. */
extern const struct call *const stream_wait_call;
/* The one setting that matters only to stream captures. */
extern const struct call *const capture_mode_call;

#endif
