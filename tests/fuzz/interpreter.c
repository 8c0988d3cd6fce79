/* The libFuzzer target for the interpreter: the input is the words of a program. */
#include <stdlib.h>

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The words are data, which the reader does not look into, and each runs as code that was found by
     * running. */
    VECTOR(char) text = {0};
    static const char head[] = "main: br words\n.data\nwords:\n";
    enum { LINE_SIZE = sizeof ".byte 255\n" };
    VECTOR_RESERVE(text, sizeof head + size * LINE_SIZE);
    text.count = (uint32_t)snprintf(text.items, sizeof head, "%s", head);
    for (size_t i = 0; i < size; i++)
        text.count += (uint32_t)snprintf(text.items + text.count, LINE_SIZE, ".byte %u\n", data[i]);

    /* Values that DMA commands and host calls can be made of. */
    const char *arguments[] = {"0x10000000", "words", "128", "0x40",     "0x20",
                               "0x44",       "0xd0",  "1",   "0x1000000"};
    BufferOption memory = {.name = "far", .content = "random:32K", .is_main = true};
    RunOptions options = {.arguments = {arguments, COUNT_OF(arguments), 0},
                          .mailbox = {arguments, 2, 0},
                          .buffers = {&memory, 1, 0},
                          .wants_trace = size % 2,
                          .trace_last = 200};
    fuzz_run(&(Input){.path = "<stdin>", .bytes = text.items, .size = text.count}, &options);
    free(text.items);
    return 0;
}
