/* An instruction as the optimizer moves and edits it. */
#ifndef OPTIMIZE_OP_H
#define OPTIMIZE_OP_H

#include <string.h>

#include "pipeline.h"
#include "registers.h"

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
    bool has_probability;
    double probability; /* of being taken, in the estimate; without one, its way is certain */
} Op;

typedef VECTOR(Op) Ops;

Op op_copy_of(const Instruction *instruction, uint32_t origin);
/* With no operands. */
Op op_make(OpcodeId id);
/* `a`, `b` and `c` are what it reads, in the order of Instruction.reads, and then NO_REGISTER. */
Op op_on_registers(OpcodeId id, uint8_t writes, uint8_t a, uint8_t b, uint8_t c);
/* Such as `ai $3,$4,16`; or `il $3,16`, with NO_REGISTER for `a`. */
Op op_with_number(OpcodeId id, uint8_t writes, uint8_t a, int32_t number);
Op op_move(uint8_t to, uint8_t from);
Op op_jump(uint32_t piece);
/* Makes it read one register in place of another. */
void op_rename_reads(Op *op, uint8_t from, uint8_t to);
/* Makes a conditional branch go to a piece just when it used to run on. */
void op_negate(Op *test, uint32_t piece);
void ops_insert(Ops *ops, uint32_t at, Op op);
void ops_remove(Ops *ops, uint32_t at, uint32_t count);
Ops ops_copy(const Ops *ops);
/* Whether it has its cycle to itself. */
bool ops_is_single(const Ops *ops, uint32_t at);
/* Whether an op is alone in its cycle and could take a partner. Double precision never pairs. */
bool ops_can_pair(const Ops *ops, uint32_t at);
uint32_t ops_count(const Ops *ops, OpcodeKind kind);
bool ops_access_status(const Ops *ops);
Registers ops_written(const Ops *ops);
/* The registers that they read or write. */
Registers ops_named(const Ops *ops);
/* Fills the empty cycles after a channel access, so that the next cannot come early and be retried (C1). */
void ops_space_channels(Ops *ops, bool more_follow);

/* Other code runs after it, and may look at every register. */
static inline bool ends_region(const Instruction *instruction)
{
    return opcode_is_branch(instruction->opcode) || instruction->opcode->kind == KIND_STOP ||
           instruction_may_call_host(instruction);
}

/* It reads its first operand, and writes the same register. */
static inline bool is_tied(const Instruction *instruction)
{
    return instruction->opcode->writes == OPERAND_RT && instruction->opcode->reads[0] == OPERAND_RT;
}

/* It copies its first operand. */
static inline bool is_copy(const Instruction *instruction)
{
    return instruction->immediate.section == SECTION_CONSTANT && !instruction->immediate.value &&
           (instruction_is(instruction, OP_LR) || instruction_is(instruction, OP_ORI) ||
            instruction_is(instruction, OP_SHLQBYI) || instruction_is(instruction, OP_ROTQBYI));
}

/* The register that an indirect branch takes its target from. */
static inline uint8_t target_register(const Instruction *branch)
{
    return branch->reads[branch->opcode->kind == KIND_COND_IND];
}

/* No instruction may pass it, since it sees or shows the time at which it runs, or changes what later
 * instructions do. Code between two reads of the decrementer is being measured, for example. */
bool is_barrier(const Instruction *instruction);

/* The link register and the stack pointer never hold another register's value. */
#define LENDABLE_REGISTERS ((Registers){{~UINT64_C(3), UINT64_MAX}})

/* Those that may hold a new value where these are in use. */
static inline Registers lendable_besides(Registers in_use, Registers more)
{
    return registers_without(LENDABLE_REGISTERS, registers_union(in_use, more));
}

#endif
