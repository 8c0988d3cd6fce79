/* The buffers of main memory, by address. */
#include "main_memory.h"

/* They start below 4 GB, so that programs for a 32-bit host can reach them. */
enum { FIRST_ADDRESS = 0x10000000, SPACING = 1024 * 1024 };

uint64_t main_memory_add(MainMemory *memory, const char *name, uint8_t *bytes, size_t size)
{
    uint64_t address = FIRST_ADDRESS;
    if (memory->count) {
        const MainBuffer *last = &memory->items[memory->count - 1];
        address = last->address + (last->size / SPACING + 2) * SPACING;
    }
    MainBuffer buffer = {.name = name, .address = address, .size = size};
    buffer.bytes = bytes;
    VECTOR_PUSH(*memory, buffer);
    return address;
}

const MainBuffer *main_memory_before(const MainMemory *memory, uint64_t address)
{
    for (uint32_t i = memory->count; i-- > 0;)
        if (memory->items[i].address <= address)
            return &memory->items[i];
    return NULL;
}

bool main_buffer_holds(const MainBuffer *buffer, uint64_t address, size_t size)
{
    return size <= buffer->size && address - buffer->address <= buffer->size - size;
}
