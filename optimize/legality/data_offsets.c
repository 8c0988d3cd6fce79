/* What is added to an address of data is not followed. So once code has one, no function may change that
 * lies before the last data of its section, if there is code to cross. */
#include "optimize/legality/data_offsets.h"

#include <stdlib.h>

#include "code_addresses.h"

typedef enum {
    REACH_NONE,
    REACH_FROM_DATA, /* other data may be reached from some */
    REACH_FROM_CODE, /* data is named by its distance from code */
} Reach;

static bool code_lies_between(const Program *program, int32_t section, uint32_t low, uint32_t high)
{
    return low < high &&
           (instruction_holding(program, (Immediate){(int32_t)low, section, NO_INDEX}) != NO_INDEX ||
            program_first_function(program, section, low) != program_first_function(program, section, high));
}

/* Data within a function, such as a jump table, keeps that function as it is. */
static bool is_outside_functions(const Program *program, Immediate address)
{
    return address.section >= 0 && program->sections.items[address.section].is_code &&
           program_function_at(program, address.section, (uint32_t)address.value & ~3U) == NO_INDEX;
}

/* The checker follows data by the label before it. */
static void note_use(const Program *program, Immediate data, Reach reach, uint8_t *reaches)
{
    if (!is_outside_functions(program, data))
        return;
    uint32_t position = program_first_label(program, data.section, (uint32_t)data.value + 1);
    const Symbol *label = position ? &program->symbols.items[program->labels.items[position - 1]] : NULL;
    uint32_t anchor = label && label->section == data.section ? label->address : 0;
    if (code_lies_between(program, data.section, anchor, (uint32_t)data.value))
        reach = REACH_FROM_CODE;
    reaches[data.section] = MAXIMUM(reaches[data.section], (uint8_t)reach);
}

static uint8_t *find_reaches(const Program *program)
{
    uint8_t *reaches = alloc_zeroed(program->sections.count, sizeof *reaches);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const Instruction *at = &program->instructions.items[i];
        if (!opcode_is_branch(at->opcode) && at->opcode->kind != KIND_HINT)
            note_use(program, at->immediate, instruction_accesses_memory(at) ? REACH_NONE : REACH_FROM_DATA,
                     reaches);
    }
    for (uint32_t i = 0; i < program->code_pointers.count; i++) {
        const CodePointer *pointer = &program->code_pointers.items[i];
        note_use(program, (Immediate){(int32_t)pointer->target, pointer->target_section, NO_INDEX},
                 REACH_FROM_DATA, reaches);
    }
    for (uint32_t i = 0; i < program->labels.count; i++) {
        const Symbol *label = &program->symbols.items[program->labels.items[i]];
        if (label->is_assigned)
            note_use(program, (Immediate){(int32_t)label->address, label->section, NO_INDEX}, REACH_FROM_CODE,
                     reaches);
    }
    return reaches;
}

void forbid_crossed_functions(const Program *program, const char **reasons)
{
    uint8_t *reaches = find_reaches(program);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        const Section *section = &program->sections.items[function->section];
        Reach reach = reaches[function->section];
        if (!reasons[f] && reach && function->address < section->data_end &&
            (reach == REACH_FROM_CODE ||
             code_lies_between(program, function->section, section->data_start, section->data_end)))
            reasons[f] = "data after it may be reached by an offset across code; move the data to .rodata";
    }
    free(reaches);
}
