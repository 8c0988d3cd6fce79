/* An instruction as the optimizer moves and edits it, and sets of registers. */
#ifndef OPTIMIZE_OP_H
#define OPTIMIZE_OP_H

#include <string.h>

#include "pipeline.h"

typedef struct {
    /* The opcode, registers and immediate that will be written. `code.word` is not updated, and a branch
     * keeps the original's address until it is laid out. */
    Instruction code;
    uint32_t origin; /* the instruction that it is a copy of, or NO_INDEX */
    /* For a hint, the piece whose branch it names. For a branch within the function, the piece that it goes
     * to. Otherwise NO_INDEX. */
    uint32_t piece;
    uint8_t stalls; /* the empty cycles that are planned before it */
    bool pairs;     /* it is meant to issue together with the next */
    bool padded;    /* it gets a nop or lnop as its partner */
    bool anchored;  /* of a hint: the original has it on the far side of a barrier, where it stays */
    bool taken;     /* of a conditional branch: its way on the timed path */
} Op;

typedef VECTOR(Op) Ops;

Op op_copy_of(const Instruction *instruction, uint32_t origin);
/* With no operands. */
Op op_make(OpcodeId id);
void ops_insert(Ops *ops, uint32_t at, Op op);
void ops_remove(Ops *ops, uint32_t at, uint32_t count);
Ops ops_copy(const Ops *ops);
/* Whether it has its cycle to itself. */
bool ops_is_single(const Ops *ops, uint32_t at);
/* Whether an op is alone in its cycle and could take a partner. Double precision never pairs. */
bool ops_can_pair(const Ops *ops, uint32_t at);
uint32_t ops_count_channels(const Ops *ops);
/* Fills the empty cycles after a channel access, so that the next cannot come early and be retried (C1). */
void ops_space_channels(Ops *ops, bool more_follow);

static inline bool is_named(const Instruction *instruction, const char *mnemonic)
{
    return !strcmp(instruction->opcode->mnemonic, mnemonic);
}

static inline bool is_memory(const Instruction *instruction)
{
    return instruction->opcode->kind == KIND_LOAD || instruction->opcode->kind == KIND_STORE;
}

/* A simulator's syscall has the opcode of mtspr, and may read and write anything. */
static inline bool may_call_host(const Instruction *instruction)
{
    return instruction_is(instruction, OP_SYSCALL) || instruction_is(instruction, OP_MTSPR);
}

/* Other code runs after it, and may look at every register. */
static inline bool ends_region(const Instruction *instruction)
{
    return opcode_is_branch(instruction->opcode) || instruction->opcode->kind == KIND_STOP ||
           may_call_host(instruction);
}

/* Other code runs, and then the next instruction. */
static inline bool calls_out(const Instruction *instruction)
{
    return ends_region(instruction) &&
           (instruction->writes != NO_REGISTER || !opcode_is_branch(instruction->opcode));
}

/* It reads its first operand, and writes the same register. */
static inline bool is_tied(const Instruction *instruction)
{
    return instruction->opcode->writes == OPERAND_RT && instruction->opcode->reads[0] == OPERAND_RT;
}

/* The register that an indirect branch takes its target from. */
static inline uint8_t target_register(const Instruction *branch)
{
    return branch->reads[branch->opcode->kind == KIND_COND_IND];
}

/* No instruction may pass it, since it sees or shows the time at which it runs, or changes what later
 * instructions do. Code between two reads of the decrementer is being measured, for example. */
bool is_barrier(const Instruction *instruction);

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
/* The link register and the stack pointer never hold another register's value. */
#define LENDABLE_REGISTERS ((Registers){{~UINT64_C(3), UINT64_MAX}})

#endif
