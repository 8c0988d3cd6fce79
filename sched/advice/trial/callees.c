/* The static figures take every call to clear the hint. A cure is held against a run, in which a hint
 * outlasts a callee that has none. */
#include "sched/advice/trial/copy.h"

enum { LONGEST_HINTLESS = 200 };

bool is_hintless(const Program *program, const Function *function)
{
    if (function->count > LONGEST_HINTLESS)
        return false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *code = &program->instructions.items[i];
        const Opcode *opcode = code->opcode;
        bool leaves =
            opcode_is_branch(opcode) && !opcode_is_indirect(opcode) &&
            (code->immediate.section != function->section ||
             program_instruction_at(program, function, (uint32_t)code->immediate.value) == NO_INDEX);
        if (opcode->kind == KIND_HINT || opcode->kind == KIND_SYNC || opcode_links(opcode) || leaves)
            return false;
    }
    return true;
}

uint32_t straight_length(const Program *program, const Function *function)
{
    uint32_t length = 0;
    while (length < function->count &&
           !opcode_is_branch(program->instructions.items[function->first + length].opcode))
        length++;
    return length;
}

/* Whether the hint before a call is for a branch after it, or the hint after it is too near its branch to
 * serve before the next iteration. */
static bool is_under_hint(const Program *program, const Call *call)
{
    const Instruction *code = program->instructions.items;
    const Function *caller = &program->functions.items[call->caller];
    uint32_t at = call->instruction, end = MINIMUM(caller->first + caller->count, at + HINT_RANGE);
    for (uint32_t i = at; i < end; i++)
        if (code[i].opcode->kind == KIND_HINT && code[i].hinted_branch - code[i].address < 4 * HINT_LEAD)
            return true;
    for (uint32_t i = at; i-- > caller->first && at - i < HINT_RANGE;)
        if (code[i].opcode->kind == KIND_HINT)
            return code[i].hinted_branch > code[at].address;
    return false;
}

bool callers_keep_hints(const Program *program, const Profile *profile, uint32_t function)
{
    if (!is_hintless(program, &program->functions.items[function]))
        return false;
    for (uint32_t i = 0; i < profile->calls.count; i++)
        if (profile->calls.items[i].callee == function && is_under_hint(program, &profile->calls.items[i]))
            return true;
    return false;
}
