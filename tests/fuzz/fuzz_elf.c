/* ELF files, with their symbols, notes, debug sections and coverage tables. */
#include "properties.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_code(data, size, 1 << CODE_ELF);
}
