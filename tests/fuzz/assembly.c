/* The libFuzzer target for assembly. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_input(FUZZ_ASSEMBLY, data, size);
}
