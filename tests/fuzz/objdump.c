/* The libFuzzer target for objdump's text. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_input(FUZZ_OBJDUMP, data, size);
}
