/* The libFuzzer target for loading: any file that can be read, with its last comment as an argument or a
 * buffer. */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = alloc_zeroed(size + 1, 1);
    Input input = {.path = "<stdin>", .bytes = size ? memcpy(bytes, data, size) : bytes, .size = size};
    const char *comment = strrchr(bytes, '#');
    const char *arguments[] = {comment && size % 2 ? comment + 1 : "far", "near", "near+64"};
    BufferOption buffers[] = {
        {.name = "near", .content = comment && size % 2 == 0 ? comment + 1 : "floats:256"},
        {.name = "far", .content = "random:1K", .is_main = true}};
    RunOptions options = {.arguments = {arguments, COUNT_OF(arguments), 0},
                          .buffers = {buffers, COUNT_OF(buffers), 0}};
    fuzz_run(&input, &options);
    free(bytes);
    return 0;
}
