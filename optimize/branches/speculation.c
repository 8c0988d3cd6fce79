#include "optimize/branches/speculation.h"

MergedBlock merged_block(Registers busy)
{
    return (MergedBlock){.free = registers_without(LENDABLE_REGISTERS, busy)};
}

uint8_t merged_add(MergedBlock *block, Op op)
{
    block->has_failed |= registers_are_none(block->free);
    op.code.writes = (uint8_t)(block->has_failed ? REGISTER_COUNT - 1 : registers_take_first(&block->free));
    registers_add(&block->taken, op.code.writes);
    VECTOR_PUSH(block->ops, op);
    return op.code.writes;
}

uint8_t merged_copy(MergedBlock *block, uint8_t from)
{
    return merged_add(block, op_move(NO_REGISTER, from));
}

uint8_t merged_flag(MergedBlock *block, const Op *test, uint8_t tested, bool taken)
{
    if (instruction_has(&test->code, OPCODE_ON_HALFWORD))
        tested = merged_add(block, op_on_registers(OP_XSHW, NO_REGISTER, tested, NO_REGISTER, NO_REGISTER));
    if (instruction_has(&test->code, OPCODE_ON_NONZERO) != taken)
        tested = merged_add(block, op_with_number(OP_CEQI, NO_REGISTER, tested, 0));
    return tested;
}

bool may_speculate(const Plan *plan, const Op *op)
{
    const Instruction *code = &op->code;
    return (code->opcode->kind == KIND_PLAIN || code->opcode->kind == KIND_LOAD) && !is_barrier(code) &&
           code->writes > STACK_REGISTER && code->writes != NO_REGISTER &&
           !instruction_has(code, OPCODE_SPECIAL_REGISTER | (plan->reads_flags ? OPCODE_FLOATING : 0));
}

uint32_t issue_cycle(const IssueModel *model, const Op *op)
{
    uint32_t cycle = instruction_accesses_memory(&op->code) ? model->last_store : 0;
    for (size_t k = 0; k < COUNT_OF(op->code.reads); k++)
        cycle = MAXIMUM(cycle, model->ready[op->code.reads[k]]);
    return cycle;
}

void issue_op(IssueModel *model, const Op *op)
{
    const Opcode *opcode = op->code.opcode;
    uint32_t cycle = issue_cycle(model, op);
    if (op->code.writes != NO_REGISTER)
        model->ready[op->code.writes] = cycle + opcode->latency[model->machine.march];
    if (opcode->kind == KIND_STORE)
        model->last_store = cycle + 1;
    model->load[opcode_pipe(opcode)] += machine_issue_cycles(model->machine, opcode);
}

double cycles_of(const Plan *plan, const Op *ops, uint32_t count)
{
    IssueModel model = {.machine = plan->machine};
    uint32_t longest = 0;
    for (uint32_t i = 0; i < count; i++) {
        longest = MAXIMUM(longest, issue_cycle(&model, &ops[i]) + 1);
        issue_op(&model, &ops[i]);
        longest = MAXIMUM(longest, model.ready[ops[i].code.writes]);
    }
    return MAXIMUM(longest, MAXIMUM(model.load[0], model.load[1]));
}
