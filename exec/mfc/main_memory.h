/* Main memory: the buffers that the user named, and nothing between them. {0} is an empty one. */
#ifndef EXEC_MAIN_MEMORY_H
#define EXEC_MAIN_MEMORY_H

#include <stdbool.h>

#include "alloc.h"

typedef struct {
    const char *name;
    uint64_t address;
    size_t size;
    uint8_t *bytes;
} MainBuffer;

typedef VECTOR(MainBuffer) MainMemory;

/* Gives a buffer its address, well past the last one so that an overrun meets nothing. */
uint64_t main_memory_add(MainMemory *memory, const char *name, uint8_t *bytes, size_t size);

/* The last buffer that begins at or before an address, or null. */
const MainBuffer *main_memory_before(const MainMemory *memory, uint64_t address);
bool main_buffer_holds(const MainBuffer *buffer, uint64_t address, size_t size);

#endif
