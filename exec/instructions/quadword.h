/* A register's 128 bits, and their order in memory. */
#ifndef EXEC_QUADWORD_H
#define EXEC_QUADWORD_H

#include <stddef.h>
#include <stdint.h>

#include "bytes.h"
#include "instruction.h"

/* word[0] is the most significant, the preferred slot. The narrower views are in the host's order within each
 * word, so they serve only where every lane is treated alike. */
typedef union {
    uint32_t word[4];
    uint16_t half[8];
    uint8_t byte[QUADWORD_BYTES];
} Quadword;

static inline Quadword quadword_load(const uint8_t *bytes)
{
    return (Quadword){{load_big_endian(bytes), load_big_endian(bytes + 4), load_big_endian(bytes + 8),
                       load_big_endian(bytes + 12)}};
}

static inline void quadword_store(uint8_t *bytes, Quadword value)
{
    for (size_t i = 0; i < 4; i++)
        store_big_endian(bytes + 4 * i, value.word[i]);
}

static inline Quadword quadword_splat(uint32_t word)
{
    return (Quadword){{word, word, word, word}};
}

static inline uint64_t quadword_doubleword(const Quadword *value, size_t lane)
{
    return (uint64_t)value->word[2 * lane] << 32 | value->word[2 * lane + 1];
}

static inline Quadword quadword_of_doublewords(uint64_t high, uint64_t low)
{
    return (Quadword){{(uint32_t)(high >> 32), (uint32_t)high, (uint32_t)(low >> 32), (uint32_t)low}};
}

#endif
