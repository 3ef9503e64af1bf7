#include "code/elf/target.h"

#include "code/elf/elf.h"

#include <stdio.h>

#define FLAGS_AT offsetof(Elf64_Ehdr, e_flags)
#define OS_ABI_HSA 64
#define ABI_OF_CODE_OBJECT_V4 2 /* before it, a feature was one bit and could not be "any" */
#define XNACK_SHIFT 8
#define SRAMECC_SHIFT 10

/* clang-format off */

/* By the lowest byte of the flags, from LLVM's AMDGPU documentation. */
static const char *const processors[UINT8_MAX + 1] = {
	[0x20] = "gfx600", [0x21] = "gfx601", [0x3a] = "gfx602", [0x22] = "gfx700",
	[0x23] = "gfx701", [0x24] = "gfx702", [0x25] = "gfx703", [0x26] = "gfx704",
	[0x3b] = "gfx705", [0x28] = "gfx801", [0x29] = "gfx802", [0x2a] = "gfx803",
	[0x3c] = "gfx805", [0x2b] = "gfx810", [0x2c] = "gfx900", [0x2d] = "gfx902",
	[0x2e] = "gfx904", [0x2f] = "gfx906", [0x30] = "gfx908", [0x31] = "gfx909",
	[0x3f] = "gfx90a", [0x32] = "gfx90c", [0x40] = "gfx940", [0x4b] = "gfx941",
	[0x4c] = "gfx942", [0x4f] = "gfx950", [0x33] = "gfx1010", [0x34] = "gfx1011",
	[0x35] = "gfx1012", [0x42] = "gfx1013", [0x36] = "gfx1030", [0x37] = "gfx1031",
	[0x38] = "gfx1032", [0x39] = "gfx1033", [0x3e] = "gfx1034", [0x3d] = "gfx1035",
	[0x45] = "gfx1036", [0x41] = "gfx1100", [0x46] = "gfx1101", [0x47] = "gfx1102",
	[0x44] = "gfx1103", [0x43] = "gfx1150", [0x4a] = "gfx1151", [0x55] = "gfx1152",
	[0x58] = "gfx1153", [0x48] = "gfx1200", [0x4e] = "gfx1201", [0x49] = "gfx1250",
	[0x5a] = "gfx1251",
	[0x51] = "gfx9-generic", [0x52] = "gfx10-1-generic", [0x53] = "gfx10-3-generic",
	[0x54] = "gfx11-generic", [0x59] = "gfx12-generic", [0x5f] = "gfx9-4-generic",
};

/* clang-format on */

struct elf_target elf_target_of(struct span head)
{
	/* Two bits each: not supported, any, off, on. */
	static const char *const xnack[] = { "", "", ":xnack-", ":xnack+" };
	static const char *const sramecc[] = { "", "", ":sramecc-", ":sramecc+" };
	struct elf_target target = { 0 };

	if (head.len < sizeof(Elf64_Ehdr) || !elf_probe(head) || !elf_is_for_gpu(head) ||
	    !processors[head.data[FLAGS_AT]])
		return target;

	const char *processor = processors[head.data[FLAGS_AT]];
	bool has_features = head.data[EI_OSABI] == OS_ABI_HSA &&
			    head.data[EI_ABIVERSION] >= ABI_OF_CODE_OBJECT_V4;
	uint32_t flags = has_features ? le32(head.data + FLAGS_AT) : 0;

	snprintf(target.text, sizeof target.text, "%s%s%s", processor,
		 sramecc[flags >> SRAMECC_SHIFT & 3], xnack[flags >> XNACK_SHIFT & 3]);
	target.is_one_gpu = !strstr(processor, "generic");
	return target;
}
