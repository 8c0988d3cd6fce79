/* Code of another file may read all the argument registers, so a function that can reach some must keep them
 * at its calls. A caller reads only as many registers as the result's type fills. */
#include "optimize/check/register_use.h"

#include <stdlib.h>
#include <string.h>

/* The function in which execution goes on if the instruction hands over control, or NO_INDEX if that is not
 * known. A return counts as staying. */
static uint32_t function_reached(const Program *program, uint32_t function, const Instruction *at)
{
    if (!hands_over(at))
        return function;
    if (opcode_is_indirect(at->opcode) || !opcode_is_branch(at->opcode))
        return instruction_calls_out(at) || instruction_is_computed_jump(at) ? NO_INDEX : function;
    if (at->immediate.symbol != NO_INDEX && program->symbols.items[at->immediate.symbol].is_weak)
        return NO_INDEX;
    return function_at_address(program, at->immediate);
}

/* By function. It searches backwards from an extra function that stands for all unknown code. */
static bool *reaches_unknown_code(const Program *program)
{
    uint32_t unknown = program->functions.count;
    IndexVector *sources = alloc_zeroed(unknown + 1, sizeof *sources), found = {0};
    for (uint32_t f = 0; f < unknown; f++) {
        const Function *function = &program->functions.items[f];
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            uint32_t to = function_reached(program, f, &program->instructions.items[i]);
            if (to != f)
                VECTOR_PUSH(sources[MINIMUM(to, unknown)], f);
        }
        if (!opcode_ends_flow(last_opcode(program, function)))
            VECTOR_PUSH(sources[unknown], f);
    }
    bool *reaches = alloc_zeroed(unknown, sizeof *reaches);
    VECTOR_PUSH(found, unknown);
    for (uint32_t i = 0; i < found.count; i++) {
        const IndexVector *from = &sources[found.items[i]];
        for (uint32_t k = 0; k < from->count; k++) {
            if (!reaches[from->items[k]])
                VECTOR_PUSH(found, from->items[k]);
            reaches[from->items[k]] = true;
        }
    }
    for (uint32_t f = 0; f <= unknown; f++)
        free(sources[f].items);
    free(sources);
    free(found.items);
    return reaches;
}

static bool may_hold_result(const Function *function, size_t r)
{
    if (r < FIRST_ARGUMENT_REGISTER || r > LAST_ARGUMENT_REGISTER)
        return false;
    if (function->signature)
        return (r - FIRST_ARGUMENT_REGISTER) * QUADWORD_BYTES < function->signature->result_size;
    return r == FIRST_ARGUMENT_REGISTER || strcmp(function->name, "main") != 0;
}

static bool is_interrupt_handler(const Program *program, const Function *function)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++)
        if (program->instructions.items[i].opcode->kind == KIND_IRET)
            return true;
    return false;
}

void hide_volatile_registers(RegisterUse *use, LiveSet passed)
{
    const Program *program = use->program;
    bool *reaches = reaches_unknown_code(program);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        if (is_interrupt_handler(program, function))
            continue;
        for (size_t r = ENVIRONMENT_REGISTER; r < FIRST_PRESERVED_REGISTER; r++) {
            if (!is_live(&passed, r) && !(reaches[f] && r <= LAST_ARGUMENT_REGISTER))
                set_live(&use->visible[f].at_calls, r, false);
            if (!is_live(&passed, r) && !may_hold_result(function, r))
                set_live(&use->visible[f].at_returns, r, false);
        }
    }
    free(reaches);
}
