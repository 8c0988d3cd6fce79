/* A function's registers in static single assignment form: which definition each operand reads.
 * A register is followed only once someone asks about it, at the cost of one pass over the function. */
#ifndef SSA_H
#define SSA_H

#include "flow.h"
#include "registers.h"

typedef enum {
    DEFINED_BY_INSTRUCTION, /* its inputs are its three operands */
    DEFINED_ON_ENTRY,       /* by the caller in block 0; by unknown code in any other entry block */
    DEFINED_BY_CALL,        /* the callee may have written it; its input is the register before the call */
    DEFINED_BY_PHI,         /* its inputs come from the block's predecessors in order, then from outside */
} DefinitionKind;

typedef struct {
    uint8_t kind; /* DefinitionKind */
    uint8_t reg;
    uint32_t block;
    uint32_t instruction; /* or the call; otherwise NO_INDEX */
    uint32_t first_input, input_count;
} Definition;

typedef struct {
    /* Calls write only the ABI's volatile registers. Otherwise all that calls out may write any register. */
    bool trusts_abi;
    /* Whether execution may go from a block to one of its successors; null if it always may. */
    bool (*is_open)(const void *context, uint32_t from, uint32_t to);
    const void *context;
    /* By function: what a direct call of it writes, in place of what the ABI allows. May be null. */
    const Registers *callee_writes;
} SsaOptions;

typedef struct {
    Arena arena;
    const Flow *flow;
    SsaOptions options;
    VECTOR(Definition) definitions;   /* the first are the function's instructions, in order */
    IndexVector inputs;               /* definitions; NO_INDEX for no operand, or an edge that is not open */
    const Registers **clobbers;       /* by instruction: what a callee may write there, or null */
    Registers *loop_writes;           /* by loop: the registers that need a phi at its header */
    uint32_t *at_end[REGISTER_COUNT]; /* by block; null until the register is followed */
    /* Those that following a register made, which come in the order of their blocks' ranks and their calls.
     */
    uint32_t first_made[REGISTER_COUNT], end_made[REGISTER_COUNT];
} Ssa;

void ssa_init(Ssa *ssa, const Flow *flow, SsaOptions options);
void ssa_free(Ssa *ssa);

/* The definition that an instruction's reads[operand] sees, or NO_INDEX if it has no such operand. */
uint32_t ssa_operand(Ssa *ssa, uint32_t instruction, unsigned operand);
/* The definition that a register holds just before an instruction, and when the function is called. */
uint32_t ssa_before(Ssa *ssa, uint32_t instruction, uint8_t reg);
uint32_t ssa_on_entry(Ssa *ssa, uint8_t reg);
/* The definition that a register holds at the end of a block. */
uint32_t ssa_at_end(Ssa *ssa, uint32_t block, uint8_t reg);

/* Null unless an instruction makes the definition. */
static inline const Instruction *ssa_instruction(const Ssa *ssa, uint32_t definition)
{
    return definition < ssa->flow->function->count
               ? &ssa->flow->instructions[ssa->flow->function->first + definition]
               : NULL;
}

/* Sets of things that may be true of a value. Each analysis gives the sets and their bits its own meaning. */
typedef struct {
    uint64_t sets[3];
} ValueTags;

/* Gives the tags of a definition that is no phi from those of its inputs. */
typedef ValueTags TagRule(void *context, const Definition *definition, const ValueTags inputs[3]);

/* Spreads tags from definitions to their uses until nothing changes; a phi has all its inputs' tags. It
 * follows `extra` and every register that is read. The result is by definition, and lives as long as `ssa`.
 */
const ValueTags *ssa_propagate(Ssa *ssa, Registers extra, TagRule *rule, void *context);
/* Copies the tags of the inputs of a definition that is no phi. A missing input has none. */
void ssa_input_tags(const Ssa *ssa, const ValueTags *tags, uint32_t definition, ValueTags inputs[3]);

#endif
