/* Runs of bytes, and the big-endian numbers in them. */
#ifndef BYTES_H
#define BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *start;
    size_t size;
} Bytes;

/* The bytes of a string literal, without the zero that ends it. */
#define LITERAL_BYTES(literal)                                                                               \
    {                                                                                                        \
        (const uint8_t *)(literal), sizeof(literal) - 1                                                      \
    }

static inline bool bytes_start_with(Bytes bytes, Bytes prefix)
{
    return bytes.size >= prefix.size && memcmp(bytes.start, prefix.start, prefix.size) == 0;
}

static inline Bytes bytes_from(Bytes bytes, size_t offset)
{
    return (Bytes){bytes.start + offset, bytes.size - offset};
}

static inline uint32_t load_big_endian(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static inline void store_big_endian(uint8_t *bytes, uint32_t value)
{
    const uint8_t parts[] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16), (uint8_t)(value >> 8),
                             (uint8_t)value};
    memcpy(bytes, parts, sizeof parts);
}

#endif
