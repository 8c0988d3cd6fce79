/* Sets of registers. */
#ifndef REGISTERS_H
#define REGISTERS_H

#include "opcode.h"

/* NO_REGISTER has a place too, so that no loop over operands needs a test. */
typedef struct {
    uint64_t bits[3];
} Registers;

static inline bool registers_have(const Registers *set, unsigned r)
{
    return set->bits[r / 64] >> r % 64 & 1;
}

static inline void registers_add(Registers *set, unsigned r)
{
    if (r != NO_REGISTER)
        set->bits[r / 64] |= UINT64_C(1) << r % 64;
}

static inline void registers_drop(Registers *set, unsigned r)
{
    set->bits[r / 64] &= ~(UINT64_C(1) << r % 64);
}

static inline Registers registers_union(Registers a, Registers b)
{
    return (Registers){{a.bits[0] | b.bits[0], a.bits[1] | b.bits[1]}};
}

static inline Registers registers_without(Registers a, Registers b)
{
    return (Registers){{a.bits[0] & ~b.bits[0], a.bits[1] & ~b.bits[1]}};
}

static inline unsigned registers_count(Registers set)
{
    return (unsigned)(__builtin_popcountll(set.bits[0]) + __builtin_popcountll(set.bits[1]));
}

#define NO_REGISTERS ((Registers){{0}})
#define ALL_REGISTERS ((Registers){{UINT64_MAX, UINT64_MAX}})
/* Those that the ABI lets a callee change: $0 and $2 to $79. */
#define VOLATILE_REGISTERS ((Registers){{~UINT64_C(2), (UINT64_C(1) << (FIRST_PRESERVED_REGISTER - 64)) - 1}})

#endif
