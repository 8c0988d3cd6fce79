/* By the ABI, only the running function keeps anything below the stack pointer. */
#include "optimize/branches/idle_slot.h"

int32_t find_idle_slot(const Plan *plan)
{
    const Function *function = plan->body.function;
    int32_t lowest = 0;
    bool has_frame = false, is_copied = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *code = &plan->body.program->instructions.items[i];
        bool has_offset = code->immediate.section == SECTION_CONSTANT &&
                          (code->opcode->operands[1] == OPERAND_S14 || instruction_is(code, OP_AI)) &&
                          code->reads[instruction_base_operand(code)] == STACK_REGISTER;
        if (!has_frame && code->writes == STACK_REGISTER &&
            !memchr(code->reads, STACK_REGISTER, sizeof code->reads))
            return 0; /* start-up code, which has no stack before this */
        has_frame |= code->writes == STACK_REGISTER;
        is_copied |= memchr(code->reads, STACK_REGISTER, sizeof code->reads) &&
                     !(has_offset && instruction_accesses_memory(code));
        if (has_offset && code->writes != STACK_REGISTER)
            lowest = MINIMUM(lowest, code->immediate.value);
    }
    int32_t slot = (lowest & -QUADWORD_BYTES) - QUADWORD_BYTES;
    return plan->options->abi && (has_frame || !is_copied) && slot >= operand_fields[OPERAND_S10].low ? slot
                                                                                                      : 0;
}
