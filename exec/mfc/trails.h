/* Follows values through the registers, to find out whether the program acts on them. A trail is the bits of
 * each register that would be different if its value had been. */
#ifndef EXEC_MFC_TRAILS_H
#define EXEC_MFC_TRAILS_H

#include "exec/instructions/operation.h"

enum { MAX_TRAILS = 64 };

typedef uint64_t TrailSet;

typedef struct {
    Quadword bits[REGISTER_COUNT]; /* where `holders` has this trail */
    uint32_t register_count;       /* 0: it has run out */
} Trail;

typedef struct {
    const Quadword *registers;
    Trail items[MAX_TRAILS];
    TrailSet holders[REGISTER_COUNT + 1]; /* NO_REGISTER has none */
    /* These compare with one other value, and flip exactly their bits. The rest compare with any value. */
    TrailSet exact;
    /* These began in part of a quadword. Arithmetic on a scalar carries the rest of its quadword along. */
    TrailSet partial;
    bool may_be_scalar[REGISTER_COUNT];
} Trails;

/* What an instruction does with the trails in its operands. */
typedef struct {
    TrailSet used;    /* they decide a branch, or get out of the registers */
    TrailSet ignored; /* it takes only the bits beside them */
} TrailUse;

static inline TrailSet trail_set_of(unsigned trail)
{
    return UINT64_C(1) << trail;
}

/* Takes the first trail out of a set, which must have one. */
static inline unsigned trail_set_take(TrailSet *set)
{
    unsigned trail = (unsigned)__builtin_ctzll(*set);
    *set &= *set - 1;
    return trail;
}

static inline bool trails_meet(const Trails *trails, const Instruction *instruction)
{
    const TrailSet *holders = trails->holders;
    return holders[instruction->reads[0]] | holders[instruction->reads[1]] | holders[instruction->reads[2]] |
           holders[instruction->writes];
}

/* Gives a trail these bits of a register, which may be none. */
void trails_mark(Trails *trails, unsigned trail, unsigned number, Quadword bits);
void trails_erase(Trails *trails, unsigned trail);

/* Moves the trails over an instruction that is about to run. */
TrailUse trails_step(Trails *trails, const Instruction *instruction, const Operation *operation);
/* For a register whose preferred slot is all that counts. */
TrailUse trails_use_scalar(const Trails *trails, unsigned number);

#endif
