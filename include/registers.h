/* Sets of registers. */
#ifndef REGISTERS_H
#define REGISTERS_H

#include "instruction.h"

/* NO_REGISTER is in no set, so no loop over operands needs a test. */
typedef struct {
    uint64_t bits[2];
} Registers;

static inline bool registers_have(const Registers *set, unsigned r)
{
    return r != NO_REGISTER && (set->bits[r / 64] >> r % 64 & 1);
}

static inline void registers_add(Registers *set, unsigned r)
{
    if (r != NO_REGISTER)
        set->bits[r / 64] |= UINT64_C(1) << r % 64;
}

static inline void registers_drop(Registers *set, unsigned r)
{
    if (r != NO_REGISTER)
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

static inline Registers registers_common(Registers a, Registers b)
{
    return (Registers){{a.bits[0] & b.bits[0], a.bits[1] & b.bits[1]}};
}

static inline Registers registers_of(unsigned r)
{
    uint64_t bit = UINT64_C(1) << r % 64;
    return (Registers){{r / 64 == 0 ? bit : 0, r / 64 == 1 ? bit : 0}};
}

static inline Registers registers_read_by(const Instruction *instruction)
{
    Registers read = {{0}};
    for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
        registers_add(&read, instruction->reads[k]);
    return read;
}

/* Those that it reads or writes. */
static inline Registers registers_named_by(const Instruction *instruction)
{
    return registers_union(registers_read_by(instruction), registers_of(instruction->writes));
}

static inline bool registers_equal(Registers a, Registers b)
{
    return a.bits[0] == b.bits[0] && a.bits[1] == b.bits[1];
}

static inline bool registers_are_none(Registers set)
{
    return !set.bits[0] && !set.bits[1];
}

/* Drops the lowest register from a set that has one, and gives it. */
static inline unsigned registers_take_first(Registers *set)
{
    unsigned r =
        (unsigned)(set->bits[0] ? __builtin_ctzll(set->bits[0]) : 64 + __builtin_ctzll(set->bits[1]));
    registers_drop(set, r);
    return r;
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
