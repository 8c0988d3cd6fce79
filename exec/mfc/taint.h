/* Taint tracking through the registers, to find out whether the program acts on a value. A value's taint is
 * the bits of each register that would be different if the value had been different. */
#ifndef EXEC_MFC_TAINT_H
#define EXEC_MFC_TAINT_H

#include "exec/instructions/operation.h"

enum { MAX_TAINTS = 64 };

typedef uint64_t TaintSet;

typedef struct {
    Quadword bits[REGISTER_COUNT]; /* where `holders` has this taint */
    uint32_t register_count;       /* that hold any of it */
} Taint;

typedef struct {
    const Quadword *registers;
    Taint items[MAX_TAINTS];
    TaintSet holders[REGISTER_COUNT + 1]; /* NO_REGISTER has none */
    /* Those whose other value is known, so that exactly their bits would flip. */
    TaintSet exact;
    /* These began in part of a quadword. Arithmetic on a scalar carries the rest of its quadword along. */
    TaintSet partial;
    bool may_be_scalar[REGISTER_COUNT];
} Taints;

/* What an instruction does with the taints in its operands. */
typedef struct {
    TaintSet used;    /* they decide a branch, or get out of the registers */
    TaintSet ignored; /* it takes only the bits beside them */
} TaintUse;

static inline TaintSet taint_set_of(unsigned taint)
{
    return UINT64_C(1) << taint;
}

/* Takes the first taint out of a set, which must have one. */
static inline unsigned taint_set_take(TaintSet *set)
{
    unsigned taint = (unsigned)__builtin_ctzll(*set);
    *set &= *set - 1;
    return taint;
}

static inline bool taints_meet(const Taints *taints, const Instruction *instruction)
{
    const TaintSet *holders = taints->holders;
    return holders[instruction->reads[0]] | holders[instruction->reads[1]] | holders[instruction->reads[2]] |
           holders[instruction->writes];
}

/* Gives a taint these bits of a register, which may be none. */
void taints_mark(Taints *taints, unsigned taint, unsigned number, Quadword bits);
void taints_erase(Taints *taints, unsigned taint);

/* Moves the taints over an instruction that is about to run. */
TaintUse taints_step(Taints *taints, const Instruction *instruction, const Operation *operation);
/* For a register whose preferred slot is all that counts. */
TaintUse taints_use_scalar(const Taints *taints, unsigned number);

#endif
