/* The place at which the next byte goes: the end of the current subsection. */
#include "lexer/asm/layout/layout.h"

Expr emit_location(const Assembler *as)
{
    Place place = emit_place(as);
    if (is_in_struct(as))
        return expr_constant(wrapping_sum(as->layout->struct_start, place.offset));
    return (Expr){place.offset, place.fragment, EXPR_PLACE};
}

/* The error belongs to the instruction before it if that falls through to here, and otherwise to the next. */
void emit_fault(Assembler *as)
{
    if (!(as->layout->flags & SECTION_IS_CODE))
        return;
    const Subsection *subsection = current_subsection(as);
    const InstructionVector *instructions = &subsection->instructions;
    const Opcode *last = instructions->count ? instructions->items[instructions->count - 1].opcode : NULL;
    Place place = emit_place(as);
    if (last && !opcode_ends_flow(last) && !subsection->is_after_label)
        place.offset -= 4;
    VECTOR_PUSH(as->layout->faults, place);
}
