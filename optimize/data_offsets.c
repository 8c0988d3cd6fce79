#include "optimize/data_offsets.h"

#include "optimize/code_addresses.h"

static const char crossed[] = "data in its section is reached by an offset across code";

static bool is_in_code_section(const Program *program, Immediate address)
{
    return address.section >= 0 && program->sections.items[address.section].is_code;
}

static bool code_lies_between(const Program *program, Immediate from, Immediate to)
{
    uint32_t low = (uint32_t)MAXIMUM(0, MINIMUM(from.value, to.value));
    uint32_t high = (uint32_t)MAXIMUM(0, MAXIMUM(from.value, to.value));
    return low != high &&
           (instruction_holding(program, (Immediate){(int32_t)low, from.section, NO_INDEX}) != NO_INDEX ||
            program_first_function(program, from.section, low) !=
                program_first_function(program, from.section, high));
}

/* The checker follows data by the label before it. */
static void check_named(const Program *program, Immediate data, const char **reasons)
{
    if (!is_in_code_section(program, data) || instruction_holding(program, data) != NO_INDEX)
        return;
    uint32_t position = program_first_label(program, data.section, (uint32_t)data.value + 1);
    const Symbol *label = position ? &program->symbols.items[program->labels.items[position - 1]] : NULL;
    int32_t anchor = label && label->section == data.section ? (int32_t)label->address : 0;
    if (code_lies_between(program, (Immediate){anchor, data.section, NO_INDEX}, data))
        reasons[data.section] = crossed;
}

/* Constant offsets are followed down the text of a function. */
static void check_function(const Program *program, const Function *function, const char **reasons)
{
    Immediate held[REGISTER_COUNT + 1], nothing = {0, SECTION_CONSTANT, NO_INDEX};
    for (size_t r = 0; r < COUNT_OF(held); r++)
        held[r] = nothing;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *at = &program->instructions.items[i];
        if (opcode_is_branch(at->opcode) || at->opcode->kind == KIND_HINT)
            continue;
        check_named(program, at->immediate, reasons);
        bool adds = is_named(at, "ai") || is_named(at, "lr") || (is_named(at, "ori") && !at->immediate.value);
        Immediate base = held[at->reads[at->opcode->kind == KIND_STORE]], result = at->immediate;
        if ((adds || is_memory(at)) && is_in_code_section(program, base)) {
            result = (Immediate){(int32_t)((uint32_t)base.value + (uint32_t)at->immediate.value),
                                 base.section, NO_INDEX};
            if (code_lies_between(program, base, result))
                reasons[base.section] = crossed;
        }
        bool is_data = !is_memory(at) && instruction_holding(program, result) == NO_INDEX;
        held[at->writes] = is_data && at->writes != NO_REGISTER ? result : nothing;
    }
}

void forbid_crossed_sections(const Program *program, const char **section_reasons)
{
    for (uint32_t f = 0; f < program->functions.count; f++)
        check_function(program, &program->functions.items[f], section_reasons);
    for (uint32_t i = 0; i < program->code_pointers.count; i++) {
        const CodePointer *pointer = &program->code_pointers.items[i];
        check_named(program, (Immediate){(int32_t)pointer->target, pointer->target_section, NO_INDEX},
                    section_reasons);
    }
}
