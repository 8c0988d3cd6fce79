/* The libFuzzer target for ELF files and archives. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_input(FUZZ_ELF, data, size);
}
