/* Looks at how a section's last function ends. */
#include "optimize/legality/section_ends.h"

bool section_is_open_ended(const Program *program, int32_t section)
{
    uint32_t position = program_first_function(program, section + 1, 0);
    const Function *function = &program->functions.items[program->functions_by_address.items[position - 1]];
    const Instruction *first = &program->instructions.items[function->first],
                      *last = first + function->count - 1;
    while (last > first && opcode_is_nop(last->opcode))
        last--;
    /* A function with a .size is whole, so a call or a stop at its end does not come back. */
    const Symbol *name = program_label_at(program, section, function->address);
    bool may_not_return = opcode_links(last->opcode) || last->opcode->kind == KIND_STOP;
    return !opcode_ends_flow(last->opcode) && !(may_not_return && name && name->size);
}
