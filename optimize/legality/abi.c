/* Arguments and results lie in $3 to $74, and a function can hand one on without naming its register. So
 * these are dead only where the callee's code, or the type of the result, shows that they are. */
#include "optimize/legality/legality.h"

#include <stdlib.h>
#include <string.h>

static Registers registers_between(unsigned first, unsigned last)
{
    Registers set = NO_REGISTERS;
    for (unsigned r = first; r <= last; r++)
        registers_add(&set, r);
    return set;
}

static Registers result_registers(const Function *function)
{
    uint32_t size = function->signature                   ? function->signature->result_size
                    : strcmp(function->name, "main") == 0 ? 4
                                                          : UINT32_MAX;
    uint32_t more = size ? (size - 1) / QUADWORD_BYTES : 0;
    return registers_between(FIRST_ARGUMENT_REGISTER,
                             MINIMUM(FIRST_ARGUMENT_REGISTER + more, LAST_ARGUMENT_REGISTER));
}

/* The function that a direct branch goes to, or NO_INDEX. The linker may replace a weak one. */
static uint32_t callee_of(const Program *program, const Instruction *branch)
{
    Immediate target = branch->immediate;
    if (target.symbol != NO_INDEX && program->symbols.items[target.symbol].is_weak)
        return NO_INDEX;
    return function_at_address(program, target);
}

/* Adds the function to the `callers` of those that it goes to. Says whether it goes to other code too. */
static bool note_callees(const Program *program, uint32_t index, IndexVector *callers)
{
    const Function *function = &program->functions.items[index];
    bool leaves = !opcode_ends_flow(last_before_nops(program, function)->opcode);
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *at = &program->instructions.items[i];
        if (opcode_is_branch(at->opcode) && !opcode_is_indirect(at->opcode)) {
            uint32_t callee = callee_of(program, at);
            leaves |= callee == NO_INDEX;
            if (callee != NO_INDEX && callee != index)
                VECTOR_PUSH(callers[callee], index);
        } else {
            leaves |= instruction_calls_out(at) || instruction_is_computed_jump(at);
        }
    }
    return leaves;
}

/* By function: whether it, or what it calls, may run code that is not in the file. */
static bool *find_open_functions(const Program *program)
{
    uint32_t count = program->functions.count;
    bool *is_open = alloc_zeroed(count, sizeof *is_open);
    IndexVector *callers = alloc_zeroed(count, sizeof *callers), due = {0};
    for (uint32_t f = 0; f < count; f++)
        if (note_callees(program, f, callers))
            VECTOR_PUSH(due, f);
    while (due.count) {
        uint32_t f = due.items[--due.count];
        for (uint32_t i = 0; !is_open[f] && i < callers[f].count; i++)
            VECTOR_PUSH(due, callers[f].items[i]);
        is_open[f] = true;
    }
    for (uint32_t f = 0; f < count; f++)
        free(callers[f].items);
    free(callers);
    free(due.items);
    return is_open;
}

/* A call of a function in the file, by one that makes no frame and keeps something below the stack pointer.
 */
static const Instruction *frameless_call(const Program *program, const Function *function)
{
    const Instruction *call = NULL;
    bool keeps_below = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *at = &program->instructions.items[i];
        if (at->writes == STACK_REGISTER)
            return NULL;
        keeps_below |= at->immediate.value < 0 && instruction_reads(at, STACK_REGISTER);
        if (instruction_is_call(at, function->section) && at->immediate.section >= 0)
            call = at;
    }
    return keeps_below ? call : NULL;
}

static bool refuse_abi(Optimized *result, const char *reason, const Instruction *at)
{
    add_warning(result, at->line,
                arena_printf(&result->arena, "%s; --abi is not applied to this file", reason));
    return false;
}

/* An interrupt handler breaks the ABI: it saves only the registers that it and its callees use, and it runs
 * on the stack of the code that it interrupts. */
bool may_follow_abi(const Program *program, Optimized *result)
{
    for (uint32_t i = 0; i < program->instructions.count; i++)
        if (program->instructions.items[i].opcode->kind == KIND_IRET)
            return refuse_abi(result, "an interrupt handler returns here", &program->instructions.items[i]);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Instruction *call = frameless_call(program, &program->functions.items[f]);
        if (call)
            return refuse_abi(result, "data lies below the stack pointer at this call", call);
    }
    return true;
}

void find_visible_by_abi(const Program *program, Registers passed, VisibleRegisters *visible)
{
    Registers kept = registers_without(
        ALL_REGISTERS,
        registers_without(registers_between(ENVIRONMENT_REGISTER, FIRST_PRESERVED_REGISTER - 1), passed));
    Registers arguments = registers_between(ENVIRONMENT_REGISTER, LAST_ARGUMENT_REGISTER);
    bool *is_open = find_open_functions(program);
    for (uint32_t f = 0; f < program->functions.count; f++)
        visible[f] =
            (VisibleRegisters){registers_union(kept, is_open[f] ? arguments : NO_REGISTERS),
                               registers_union(kept, result_registers(&program->functions.items[f]))};
    free(is_open);
}
