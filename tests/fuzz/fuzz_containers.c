/* Plain and compressed bundles, static archives and offload binaries. */
#include "properties.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_code(data, size,
			 1 << CODE_BUNDLES | 1 << CODE_STATIC_ARCHIVE | 1 << CODE_OFFLOAD_BINARY);
}
