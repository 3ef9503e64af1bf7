#include "capture/calls.h"

#include <stdlib.h>

/* clang-format off */

#define FIELD(offset, length, kind) { .at = (offset), .len = (length), .type = (kind) }
#define ID(offset, length) FIELD(offset, length, FIELD_HARDWARE_ID)
#define NAME(offset, purpose) { .at = (offset), .len = 256, .type = FIELD_NAME, .use = (purpose) }
#define HASH(offset, kind, purpose, length_at) \
	{ .at = (offset), .len = 16, .type = (kind), .use = (purpose), .size_at = (length_at) }
#define UPLOAD(offset) HASH(offset, FIELD_DATA, USE_UPLOAD, 0)
#define EXPECTED(offset) HASH(offset, FIELD_DATA, USE_EXPECTED, 0)
#define MODULE(offset) HASH(offset, FIELD_CODE_OBJECT, USE_MODULE, 0)
#define NO_FIELDS { { 0 } }

/* scripts/derive-version writes a row from HRR's hrr_api_args.h. */
static const struct version versions[] = {
	{ 3, 2, 2 },
	{ 4, 2, 2 },
	{ 5, 545, 546 },
	{ 6, 546, 547 },
	{ 7, 547, 549 },
	{ 8, 549, 549 },
	{ 9, 550, 550 },
	{ 10, 550, 550 },
	{ 11, 551, 551 },
	{ 12, 552, 552 },
	{ 13, 552, 552 },
	{ 14, 555, 555 },
	{ 15, 559, 560 },
	{ 16, 560, 560 },
};

/* By id, as numbered from version 5 on. Offsets count from the record's first byte. */
const struct layout call_layouts[] = {
	/* hipChooseDevice: uuid, luid, PCI bus, device and domain, and multiGpuBoardGroupID, which
	 * is a copy of the PCI device number */
	{ 11, 1525, SHAPE_FIXED, { ID(308, 16), ID(324, 8), ID(636, 12), ID(712, 4),
				   FIELD(52, 256, FIELD_DEVICE_NAME), FIELD(1212, 256, FIELD_DEVICE_NAME),
				   FIELD(832, 380, FIELD_RESERVED), FIELD(52, 1472, FIELD_UNREAD) } },
	/* hipChooseDeviceR0000: PCI domain, bus and device */
	{ 12, 845, SHAPE_FIXED, { ID(416, 12), FIELD(52, 256, FIELD_DEVICE_NAME),
				  FIELD(448, 256, FIELD_DEVICE_NAME), FIELD(52, 792, FIELD_UNREAD) } },
	{ 72, 212, SHAPE_FIXED, { UPLOAD(180), EXPECTED(196) } }, /* hipDrvMemcpy2DUnaligned */
	{ 73, 268, SHAPE_FIXED, { UPLOAD(236), EXPECTED(252) } }, /* hipDrvMemcpy3D */
	{ 74, 276, SHAPE_FIXED, { UPLOAD(244), EXPECTED(260) } }, /* hipDrvMemcpy3DAsync */
	{ 124, 274, SHAPE_GRAPH_NODE, NO_FIELDS }, /* hipGraphAddKernelNode */
	{ 130, 253, SHAPE_FIXED, { UPLOAD(237) } }, /* hipGraphAddMemcpyNodeToSymbol */
	{ 147, 125, SHAPE_GRAPH_NODE, NO_FIELDS }, /* hipGraphExecKernelNodeSetParams */
	{ 151, 104, SHAPE_FIXED, { UPLOAD(88) } }, /* hipGraphExecMemcpyNodeSetParamsToSymbol */
	{ 165, 117, SHAPE_GRAPH_NODE, NO_FIELDS }, /* hipGraphKernelNodeSetParams */
	{ 166, 52, SHAPE_SNAPSHOTS, NO_FIELDS }, /* hipGraphLaunch */
	{ 173, 96, SHAPE_FIXED, { UPLOAD(80) } }, /* hipGraphMemcpyNodeSetParamsToSymbol */
	{ 198, 72, SHAPE_FIXED, { UPLOAD(56) } }, /* hipHostRegister */
	{ 205, 117, SHAPE_FIXED, { FIELD(52, 64, FIELD_IPC_HANDLE) } }, /* hipIpcGetMemHandle */
	{ 206, 108, SHAPE_FIXED, { FIELD(44, 64, FIELD_IPC_HANDLE) } }, /* hipIpcOpenEventHandle */
	{ 207, 112, SHAPE_FIXED, { FIELD(44, 64, FIELD_IPC_HANDLE) } }, /* hipIpcOpenMemHandle */
	{ 210, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipLaunchByPtr */
	{ 211, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipLaunchCooperativeKernel */
	{ 214, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipLaunchKernel */
	{ 259, 80, SHAPE_COPY, { UPLOAD(64) } }, /* hipMemcpy */
	{ 260, 120, SHAPE_FIXED, { UPLOAD(88), EXPECTED(104) } }, /* hipMemcpy2D */
	{ 261, 128, SHAPE_FIXED, { UPLOAD(96), EXPECTED(112) } }, /* hipMemcpy2DAsync */
	{ 266, 236, SHAPE_FIXED, { UPLOAD(204), EXPECTED(220) } }, /* hipMemcpy3D */
	{ 267, 244, SHAPE_FIXED, { UPLOAD(212), EXPECTED(228) } }, /* hipMemcpy3DAsync */
	{ 268, 88, SHAPE_COPY, { UPLOAD(72) } }, /* hipMemcpyAsync */
	{ 272, 76, SHAPE_FIXED, { EXPECTED(60) } }, /* hipMemcpyDtoH */
	{ 273, 84, SHAPE_FIXED, { EXPECTED(68) } }, /* hipMemcpyDtoHAsync */
	{ 278, 76, SHAPE_FIXED, { UPLOAD(60) } }, /* hipMemcpyHtoD */
	{ 279, 84, SHAPE_FIXED, { UPLOAD(68) } }, /* hipMemcpyHtoDAsync */
	{ 280, 212, SHAPE_FIXED, { UPLOAD(180), EXPECTED(196) } }, /* hipMemcpyParam2D */
	{ 281, 220, SHAPE_FIXED, { UPLOAD(188), EXPECTED(204) } }, /* hipMemcpyParam2DAsync */
	{ 287, 88, SHAPE_COPY, { UPLOAD(72) } }, /* hipMemcpyWithStream */
	{ 306, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipModuleLaunchCooperativeKernel */
	{ 308, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipModuleLaunchKernel */
	{ 309, 72, SHAPE_FIXED, { MODULE(52) } }, /* hipModuleLoad */
	{ 310, 72, SHAPE_FIXED, { MODULE(52) } }, /* hipModuleLoadData */
	{ 311, 92, SHAPE_FIXED, { MODULE(72) } }, /* hipModuleLoadDataEx */
	{ 329, 321, SHAPE_FIXED, { FIELD(60, 256, FIELD_ARGUMENT) } }, /* hipSetupArgument */
	{ 388, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipExtModuleLaunchKernel */
	{ 395, 236, SHAPE_FIXED, { UPLOAD(204), EXPECTED(220) } }, /* hipMemcpy3D_spt */
	{ 403, 244, SHAPE_FIXED, { UPLOAD(212), EXPECTED(228) } }, /* hipMemcpy3DAsync_spt */
	{ 418, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipLaunchCooperativeKernel_spt */
	{ 419, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipLaunchKernel_spt */
	{ 420, 52, SHAPE_SNAPSHOTS, NO_FIELDS }, /* hipGraphLaunch_spt */
	{ 442, 329, SHAPE_FIXED, { NAME(72, USE_NONE) } }, /* hipGetProcAddress */
	{ 464, 250, SHAPE_OPEN_ENDED, NO_FIELDS }, /* hipGraphAddBatchMemOpNode */
	{ 466, 93, SHAPE_OPEN_ENDED, NO_FIELDS }, /* hipGraphBatchMemOpNodeSetParams */
	{ 467, 101, SHAPE_OPEN_ENDED, NO_FIELDS }, /* hipGraphExecBatchMemOpNodeSetParams */
	{ 468, 759, SHAPE_FIXED, { FIELD(92, 256, FIELD_LABEL), HASH(743, FIELD_CODE_BLOB, USE_LINK_INPUT, 56) } }, /* hipLinkAddData */
	{ 469, 727, SHAPE_FIXED, { FIELD(76, 256, FIELD_FILE_PATH) } }, /* hipLinkAddFile */
	{ 474, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipLaunchKernelExC */
	{ 475, 90, SHAPE_LAUNCH, NO_FIELDS }, /* hipDrvLaunchKernelEx */
	/* One fork stores the code of this call; elsewhere its record is 52 bytes. */
	{ 486, 72, SHAPE_FIXED, { MODULE(52) } }, /* hipModuleLoadFatBinary */
	{ 506, 329, SHAPE_FIXED, { NAME(72, USE_NONE) } }, /* hipGetProcAddress_spt */
};

const struct layout fat_binary_layout =
	{ 0, FAT_BINARY_SIZE, SHAPE_FIXED, { HASH(40, FIELD_CODE_BLOB, USE_FAT_BINARY, 56) } };
const struct layout register_var_layout =
	{ 0, REGISTER_VAR_SIZE, SHAPE_FIXED, { NAME(84, USE_VARIABLE) } };

/* Record lengths of the runtime calls, by id. */
static const uint16_t runtime_sizes[] = {
	/*   0 */ 44, 92, 52, 76, 44, 52, 68, 76, 92, 60,
	/*  10 */ 60, 1525, 845, 76, 52, 68, 56, 44, 44, 48,
	/*  20 */ 52, 44, 44, 44, 44, 44, 44, 44, 40, 44,
	/*  30 */ 40, 36, 44, 44, 44, 44, 52, 60, 40, 44,
	/*  40 */ 48, 52, 52, 44, 48, 52, 52, 48, 56, 56,
	/*  50 */ 52, 44, 52, 52, 40, 60, 44, 44, 52, 48,
	/*  60 */ 36, 40, 52, 52, 48, 40, 36, 52, 44, 48,
	/*  70 */ 48, 402, 212, 268, 276, 64, 44, 48, 44, 60,
	/*  80 */ 44, 52, 44, 60, 112, 52, 56, 56, 56, 60,
	/*  90 */ 44, 44, 52, 44, 44, 56, 52, 52, 48, 48,
	/* 100 */ 60, 52, 44, 44, 44, 48, 48, 44, 44, 36,
	/* 110 */ 56, 52, 52, 52, 52, 52, 52, 52, 209, 334,
	/* 120 */ 201, 209, 209, 76, 294, 330, 209, 370, 229, 253,
	/* 130 */ 253, 258, 52, 52, 48, 56, 44, 44, 52, 52,
	/* 140 */ 52, 52, 60, 44, 60, 60, 60, 145, 221, 80,
	/* 150 */ 88, 104, 109, 68, 68, 60, 60, 52, 52, 76,
	/* 160 */ 60, 52, 56, 52, 121, 137, 52, 52, 52, 52,
	/* 170 */ 213, 72, 80, 96, 52, 101, 60, 60, 60, 60,
	/* 180 */ 52, 56, 56, 68, 60, 52, 52, 56, 56, 60,
	/* 190 */ 60, 56, 44, 56, 44, 56, 52, 56, 72, 44,
	/* 200 */ 52, 52, 40, 44, 52, 117, 108, 112, 48, 56,
	/* 210 */ 98, 98, 52, 60, 98, 52, 68, 80, 72, 60,
	/* 220 */ 68, 52, 56, 84, 68, 52, 76, 60, 52, 72,
	/* 230 */ 101, 64, 78, 60, 92, 52, 52, 56, 76, 56,
	/* 240 */ 140, 44, 52, 60, 60, 64, 60, 60, 72, 64,
	/* 250 */ 52, 64, 52, 72, 84, 44, 52, 80, 52, 80,
	/* 260 */ 120, 128, 96, 104, 96, 104, 236, 244, 88, 68,
	/* 270 */ 76, 84, 76, 84, 80, 72, 80, 68, 76, 84,
	/* 280 */ 212, 220, 68, 76, 80, 72, 80, 88, 56, 72,
	/* 290 */ 80, 96, 104, 64, 60, 68, 56, 64, 60, 68,
	/* 300 */ 56, 44, 56, 60, 68, 60, 98, 52, 98, 72,
	/* 310 */ 72, 92, 64, 68, 72, 76, 44, 64, 68, 72,
	/* 320 */ 36, 56, 52, 56, 36, 36, 44, 40, 40, 321,
	/* 330 */ 64, 64, 64, 48, 44, 48, 52, 44, 52, 60,
	/* 340 */ 84, 52, 52, 52, 52, 44, 44, 64, 56, 64,
	/* 350 */ 72, 60, 64, 68, 44, 52, 52, 52, 52, 56,
	/* 360 */ 52, 52, 60, 52, 52, 52, 52, 60, 68, 68,
	/* 370 */ 56, 56, 52, 52, 48, 52, 48, 52, 48, 52,
	/* 380 */ 56, 44, 44, 68, 48, 48, 64, 72, 98, 116,
	/* 390 */ 64, 72, 72, 88, 96, 236, 56, 64, 72, 80,
	/* 400 */ 104, 96, 72, 244, 96, 80, 80, 80, 96, 104,
	/* 410 */ 104, 44, 44, 52, 56, 52, 64, 52, 98, 98,
	/* 420 */ 52, 48, 52, 52, 60, 84, 60, 44, 266, 76,
	/* 430 */ 76, 52, 52, 52, 52, 60, 60, 76, 60, 36,
	/* 440 */ 52, 52, 329, 346, 52, 48, 68, 68, 76, 76,
	/* 450 */ 76, 104, 209, 253, 117, 52, 52, 60, 60, 52,
	/* 460 */ 237, 56, 86, 833, 250, 52, 93, 101, 759, 727,
	/* 470 */ 60, 458, 44, 56, 98, 98, 72, 52, 76, 84,
	/* 480 */ 76, 84, 72, 80, 56, 120, 52, 1038, 1882, 44,
	/* 490 */ 52, 68, 68, 72, 64, 52, 92, 92, 44, 60,
	/* 500 */ 52, 52, 56, 52, 52, 60, 329, 68, 36, 36,
	/* 510 */ 60, 65, 65, 60, 64, 60, 52, 100, 60, 60,
	/* 520 */ 60, 44, 60, 56, 76, 76, 56, 48, 56, 52,
	/* 530 */ 52, 56, 52, 44, 52, 68, 68, 76, 76, 100,
	/* 540 */ 100, 56, 60, 48, 56, 52, 52, 56, 56, 3748,
};

/* The nine compiler calls come after them; the third is __hipRegisterFatBinary. */
static const uint16_t compiler_sizes[] = { 68, 76, 64, 108, 76, 72, 76, 349, 40 };

/* clang-format on */

const size_t call_layout_count = COUNT_OF(call_layouts);

const struct version *version_find(unsigned number)
{
	for (size_t i = 0; i < COUNT_OF(versions); i++)
		if (versions[i].number == number)
			return &versions[i];
	return NULL;
}

unsigned version_newest(void)
{
	return versions[COUNT_OF(versions) - 1].number;
}

static int by_id(const void *id, const void *layout)
{
	return order_of(*(const unsigned *)id, ((const struct layout *)layout)->id);
}

const struct layout *call_layout(unsigned id)
{
	return bsearch(&id, call_layouts, COUNT_OF(call_layouts), sizeof *call_layouts, by_id);
}

size_t call_size(unsigned id, unsigned fat_id)
{
	if (id <= LAST_STABLE_ID || (id + 2 < fat_id && id < COUNT_OF(runtime_sizes)))
		return runtime_sizes[id];
	return id + 2 - fat_id < COUNT_OF(compiler_sizes) ? compiler_sizes[id + 2 - fat_id] : 0;
}

bool is_some_call_size(size_t size)
{
	for (size_t id = 0; id < COUNT_OF(runtime_sizes); id++)
		if (runtime_sizes[id] == size)
			return true;
	return false;
}
