/* An address counts as a target only if its own function can jump to a computed one, or only hints use it. */
#include "optimize/legality/entries.h"

#include <stdlib.h>
#include <string.h>

#include "optimize/legality/load_offset.h"

/* Bounds the search for the readers of an address. */
enum { LONGEST_SEARCHED = 4096 };

void entries_start(Entries *entries, const Program *program, bool *is_entered)
{
    *entries = (Entries){.program = program,
                         .has_computed_jump = alloc_zeroed(program->functions.count, sizeof(bool)),
                         .is_load_offset = find_load_offsets(program)};
    entries->is_entered = is_entered;
    for (uint32_t i = 0; i < program->instructions.count; i++)
        if (instruction_is_computed_jump(&program->instructions.items[i]))
            entries->has_computed_jump[program_function_of(program, i)] = true;
}

void entries_finish(Entries *entries)
{
    free(entries->has_computed_jump);
    free(entries->is_load_offset);
}

bool is_in_jump_table(const Entries *entries, Immediate address)
{
    const Program *program = entries->program;
    const Relocation *word = program_table_word(program, address.section, (uint32_t)address.value);
    if (!word)
        return false;
    uint32_t f = program_function_at(program, address.section, (uint32_t)word->target.value);
    uint32_t position = program_first_function(program, address.section, (uint32_t)address.value);
    return f != NO_INDEX && entries->has_computed_jump[f] && position &&
           program->functions_by_address.items[position - 1] == f;
}

static bool feeds_only_hints(const Program *program, const Function *function, const Instruction *taker)
{
    const Instruction *first = &program->instructions.items[function->first], *end = first + function->count;
    if (!taker || taker < first || taker >= end || function->count > LONGEST_SEARCHED)
        return false;
    bool is_read = false;
    for (const Instruction *at = first; at < end; at++) {
        bool reads = instruction_reads(at, taker->writes);
        if (instruction_calls_out(at) || (reads && at->opcode->kind != KIND_HINT))
            return false;
        is_read |= reads;
    }
    return is_read;
}

bool admit_inner_address(Entries *entries, Immediate address, const Instruction *taker)
{
    const Program *program = entries->program;
    uint32_t target = instruction_at_address(program, address);
    if (target == NO_INDEX)
        return is_in_jump_table(entries, address);
    uint32_t f = program_function_of(program, target);
    bool is_target =
        entries->has_computed_jump[f] || feeds_only_hints(program, &program->functions.items[f], taker);
    entries->is_entered[target] |= is_target;
    return is_target;
}

void admit_exception_label(Entries *entries, const Mention *label)
{
    const Program *program = entries->program;
    uint32_t target = instruction_at_address(program, label->value);
    if (target != NO_INDEX && !mention_bounds_calls(label) &&
        program->functions.items[program_function_of(program, target)].first != target)
        entries->is_entered[target] = true;
}
