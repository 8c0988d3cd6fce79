/* The ways that branches go: those that the user forced, and what they leave of a function's flow. */
#ifndef SCHED_FORCED_H
#define SCHED_FORCED_H

#include "sched/context.h"
#include "sched/paths/guess.h"
#include "value_tracker.h"

/* Whether an instruction is a branch that is taken, where no route decides it: as forced, or else as guessed.
 */
bool is_likely_taken(const ProgramContext *whole, const Pipeline *pipeline, uint32_t index);

/* Issues an instruction of the program. A branch goes its likely way. */
static inline void issue_likely(const ProgramContext *whole, Pipeline *pipeline, uint32_t index, Slot *slot)
{
    static const Outcome none;
    const Instruction *code = whole->program->instructions.items, *instruction = &code[index];
    if (opcode_is_branch(instruction->opcode) || instruction->opcode->kind == KIND_HINT)
        guess_issue_in(code, pipeline, index, is_likely_taken(whole, pipeline, index),
                       guess_target(instruction), slot);
    else
        pipeline_issue(pipeline, instruction, index, &none, slot);
}

/* Whether the branch that ends a block is not forced to go the other way. */
bool edge_is_allowed(const FunctionContext *context, uint32_t block, const Edge *edge);

/* Fills `is_open`: a block is open if allowed edges lead to it from an entry. */
void find_open_blocks(FunctionContext *context);
/* The first allowed edge between two blocks, or null. Any edge will do if `to` is not open. */
const Edge *open_edge(const FunctionContext *context, uint32_t from, uint32_t to);
/* Whether a predecessor counts as a way into a block. A closed block counts only for other closed ones. */
bool way_is_open(const FunctionContext *context, uint32_t from, uint32_t to);

/* Starts a tracker of the values along the open ways, unless that was done. One that is {0} can be freed too.
 */
ValueTracker *open_tracker(const FunctionContext *context, ValueTracker *tracker);

#endif
