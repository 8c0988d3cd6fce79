/* The checker's own view of the original's control flow: where functions are entered, and which registers are
 * live. */
#ifndef OPTIMIZE_CHECK_REGISTER_USE_H
#define OPTIMIZE_CHECK_REGISTER_USE_H

#include "optimize/check/check.h"

typedef struct {
    uint64_t bits[REGISTER_COUNT / 64];
} LiveSet;

/* What other code may read. */
typedef struct {
    LiveSet at_calls, at_returns;
} VisibleSets;

/* The ways in which code outside a function comes to one of its instructions. */
enum { ENTRY_BY_CALL = 1, ENTRY_BY_JUMP = 2, ENTRY_BY_POINTER = 4 };

typedef struct {
    const Program *program;
    /* By instruction. `next` and `target` are its successors within the function, or NO_INDEX. */
    uint32_t *next, *target;
    uint8_t *entries;
    LiveSet *live_in;
    bool abi;
    VisibleSets *visible; /* by function */
} RegisterUse;

/* A scratch register counts as visible if the program itself passes a value in it from one function to
 * another. */
void register_use_build(RegisterUse *use, Arena *arena, const Program *program, Promises promises);
/* What must be right at the end of a block whose last instruction this is, apart from a branch's operands. */
LiveSet live_at_end(const RegisterUse *use, uint32_t last);

/* abi.c: takes out of each function's `visible` the volatile registers that hold no argument or result. The
 * program itself hands values on in `passed`. */
void hide_volatile_registers(RegisterUse *use, LiveSet passed);

static inline bool is_live(const LiveSet *set, size_t r)
{
    return set->bits[r / 64] >> r % 64 & 1;
}

static inline void set_live(LiveSet *set, size_t r, bool live)
{
    if (r != NO_REGISTER)
        set->bits[r / 64] = (set->bits[r / 64] & ~(UINT64_C(1) << r % 64)) | (uint64_t)live << r % 64;
}

/* Where a jump or a conditional branch goes within its function, or NO_INDEX. */
static inline uint32_t target_in(const Program *program, const Function *function, const Instruction *branch)
{
    bool is_direct = branch->opcode->kind == KIND_JUMP || branch->opcode->kind == KIND_COND;
    return is_direct && branch->immediate.section == function->section
               ? program_instruction_at(program, function, (uint32_t)branch->immediate.value)
               : NO_INDEX;
}

/* A function's last instruction that is no nop, or else its first. */
static inline const Opcode *last_opcode(const Program *program, const Function *function)
{
    const Instruction *code = &program->instructions.items[function->first];
    uint32_t last = function->count - 1;
    while (last && opcode_is_nop(code[last].opcode))
        last--;
    return code[last].opcode;
}

/* Whether other code may run after it. */
static inline bool hands_over(const Instruction *instruction)
{
    return opcode_is_branch(instruction->opcode) || instruction->opcode->kind == KIND_STOP ||
           instruction_may_call_host(instruction);
}

#endif
