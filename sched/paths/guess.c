/* What a static figure guesses where only a run could tell the pipeline. */
#include "sched/paths/guess.h"

/* An address in a register. */
static const Immediate unknown_target = {0, SECTION_EXTERNAL, NO_INDEX};

bool guess_taken(const Pipeline *pipeline, const Instruction *branch)
{
    return !opcode_is_conditional(branch->opcode) || pipeline_serving_hint(pipeline, branch) ||
           (branch->immediate.section == pipeline->section &&
            branch->immediate.value <= (int32_t)branch->address);
}

Immediate guess_target(const Instruction *instruction)
{
    bool is_in_register = instruction->opcode->kind == KIND_HINT ? instruction->reads[0] != NO_REGISTER
                                                                 : opcode_is_indirect(instruction->opcode);
    return is_in_register ? unknown_target : instruction->immediate;
}

void guess_issue(Pipeline *pipeline, const Instruction *instruction, uint32_t id, bool taken,
                 Immediate target, Slot *slot)
{
    /* H5: where the hint's target or the branch's is not known, the hint is taken to be right. */
    const Hint *hint =
        opcode_is_branch(instruction->opcode) ? pipeline_serving_hint(pipeline, instruction) : NULL;
    if (hint && (immediate_equal(hint->target, unknown_target) || immediate_equal(target, unknown_target)))
        target = hint->target;
    pipeline_issue(pipeline, instruction, id, &(Outcome){.target = target, .taken = taken}, slot);

    /* H2: a callee is not followed, and is taken to leave no hint. */
    if (taken && instruction_is_call(instruction, pipeline->section))
        pipeline_clear_hints(pipeline);
}

/* Whether the hint that serves a conditional branch holds a target that was selected, as for __builtin_expect
 * of a variable. It is taken to be the way that the branch goes. */
static bool hint_is_selected(const Instruction *code, const Pipeline *pipeline, const Instruction *branch)
{
    const Hint *serving = branch->opcode->kind == KIND_COND ? pipeline_serving_hint(pipeline, branch) : NULL;
    if (!serving)
        return false;
    uint8_t held = code[serving->id].reads[0];
    for (uint32_t i = serving->id; held != NO_REGISTER && i-- && serving->id - i <= HINT_RANGE;)
        if (code[i].writes == held)
            return instruction_is(&code[i], OP_SELB);
    return false;
}

void guess_issue_in(const Instruction *code, Pipeline *pipeline, uint32_t index, bool taken, Immediate target,
                    Slot *slot)
{
    bool is_foreseen = hint_is_selected(code, pipeline, &code[index]);
    guess_issue(pipeline, &code[index], index, taken || is_foreseen, target, slot);
    if (is_foreseen) {
        slot->taken = taken;
        slot->miss_if_not_taken = 0;
    }
}
