/* A function's registers in static single assignment form: which definition each operand reads.
 * A register is followed only once someone asks about it, at the cost of one pass over the blocks. */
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
    uint32_t input_count;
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

/* A call, and what its callee may write. */
typedef struct {
    uint32_t instruction;
    const Registers *writes;
} Clobber;

typedef struct {
    uint32_t *at_end;              /* by block */
    uint32_t first_made, end_made; /* in `made`, by their blocks' ranks and then by their calls */
} FollowedRegister;

/* Definitions are numbered: first the function's instructions in order, then those in `made`. */
typedef struct {
    Arena arena;
    const Flow *flow;
    SsaOptions options;
    VECTOR(Definition) made; /* by following registers */
    /* The instructions that write register r are writers[first_writer[r]] up to that of r + 1, in order. */
    uint32_t *writers, first_writer[REGISTER_COUNT + 2];
    VECTOR(Clobber) clobbers;
    uint32_t *first_clobber;                    /* by block, and one for the end */
    Registers *loop_writes;                     /* by loop: the registers that need a phi at its header */
    FollowedRegister *followed[REGISTER_COUNT]; /* null until it is */
} Ssa;

void ssa_init(Ssa *ssa, const Flow *flow, SsaOptions options);
void ssa_free(Ssa *ssa);

Definition ssa_definition(const Ssa *ssa, uint32_t definition);
/* The definition that is an input of another. NO_INDEX for no operand, or for an edge that is not open. */
uint32_t ssa_input(Ssa *ssa, Definition user, uint32_t input);
/* Likewise, but only if it comes by a back edge, or only if it does not. */
uint32_t ssa_phi_input(Ssa *ssa, Definition phi, uint32_t input, bool on_back_edges);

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
void ssa_input_tags(Ssa *ssa, const ValueTags *tags, uint32_t definition, ValueTags inputs[3]);

#endif
