/* Liveness is solved twice. With nothing visible outside a function, it shows which registers the program
 * passes between functions. Those and the ones that are not scratch are then visible in the second solution.
 */
#include "optimize/check/register_use.h"

#include <stdlib.h>
#include <string.h>

static LiveSet joined(LiveSet a, LiveSet b)
{
    return (LiveSet){{a.bits[0] | b.bits[0], a.bits[1] | b.bits[1]}};
}

static void mark_entry(RegisterUse *use, int32_t section, uint32_t address, uint8_t way)
{
    uint32_t index = program_instruction_in(use->program, section, address);
    if (index != NO_INDEX)
        use->entries[index] |= way;
}

static void link_function(RegisterUse *use, const Function *function)
{
    const Program *program = use->program;
    for (uint32_t i = function->first, end = i + function->count; i < end; i++) {
        const Instruction *at = &program->instructions.items[i];
        bool runs_on = !opcode_ends_flow(at->opcode),
             jumps = at->opcode->kind == KIND_JUMP || at->opcode->kind == KIND_COND;
        uint32_t address = (uint32_t)at->immediate.value;
        use->next[i] = runs_on && i + 1 < end && at[1].address == at->address + 4 ? i + 1 : NO_INDEX;
        use->target[i] = target_in(program, function, at);
        if (runs_on && use->next[i] == NO_INDEX && !instruction_calls_out(at) &&
            !(at->flags & INSTRUCTION_PADDING))
            mark_entry(use, function->section, at->address + 4, ENTRY_BY_JUMP);
        if (use->target[i] == NO_INDEX && at->opcode->kind != KIND_HINT)
            mark_entry(use, at->immediate.section, address,
                       jumps                           ? ENTRY_BY_JUMP
                       : at->opcode->kind == KIND_CALL ? ENTRY_BY_CALL
                                                       : ENTRY_BY_POINTER);
    }
}

static void link_handlers(RegisterUse *use, const Statement *statement)
{
    const Program *program = use->program;
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const WrittenOperand *operand = &program->written_operands.items[statement->first_operand + i];
        for (uint32_t m = operand->first_mention; m < operand->first_mention + operand->mention_count; m++) {
            const Mention *label = &program->mentions.items[m];
            if (!mention_bounds_calls(label))
                mark_entry(use, label->value.section, (uint32_t)label->value.value, ENTRY_BY_POINTER);
        }
    }
}

static void link_program(RegisterUse *use)
{
    const Program *program = use->program;
    for (uint32_t f = 0; f < program->functions.count; f++)
        link_function(use, &program->functions.items[f]);
    for (uint32_t i = 0; i < program->code_pointers.count; i++)
        mark_entry(use, program->code_pointers.items[i].target_section,
                   program->code_pointers.items[i].target, ENTRY_BY_POINTER);
    for (uint32_t i = 0; i < program->statements.count; i++) {
        const Statement *statement = &program->statements.items[i];
        if (statement->section >= 0 && section_lists_handlers(&program->sections.items[statement->section]))
            link_handlers(use, statement);
    }
    for (uint32_t i = 0; i < program->symbols.count; i++)
        if (program->symbols.items[i].is_global)
            mark_entry(use, program->symbols.items[i].section, program->symbols.items[i].address,
                       ENTRY_BY_CALL);
}

/* Code that is jumped or run into is both a callee, and returns for this function. */
static LiveSet seen_outside(const RegisterUse *use, uint32_t index)
{
    const Instruction *at = &use->program->instructions.items[index];
    VisibleSets visible = use->visible[program_function_of(use->program, index)];
    if (opcode_ends_flow(at->opcode) || use->next[index] != NO_INDEX) {
        if (instruction_calls_out(at))
            return visible.at_calls;
        if (opcode_is_indirect(at->opcode) && !instruction_is_computed_jump(at))
            return visible.at_returns;
    }
    return joined(visible.at_calls, visible.at_returns);
}

static LiveSet live_after(const RegisterUse *use, uint32_t index, LiveSet seen_by_host)
{
    const Instruction *at = &use->program->instructions.items[index];
    uint32_t next = use->next[index], target = use->target[index];
    bool leaves =
        (hands_over(at) && target == NO_INDEX) || (!opcode_ends_flow(at->opcode) && next == NO_INDEX);
    LiveSet live = instruction_may_call_host(at) ? seen_by_host
                   : leaves                      ? seen_outside(use, index)
                                                 : (LiveSet){0};
    if (next != NO_INDEX)
        live = joined(live, use->live_in[next]);
    return target == NO_INDEX ? live : joined(live, use->live_in[target]);
}

static LiveSet live_before(const RegisterUse *use, uint32_t index, LiveSet seen_by_host)
{
    const Instruction *at = &use->program->instructions.items[index];
    LiveSet live = live_after(use, index, seen_by_host);
    set_live(&live, at->writes, false);
    for (size_t k = 0; at->opcode->kind != KIND_HINT && k < COUNT_OF(at->reads); k++)
        set_live(&live, at->reads[k], true);
    return live;
}

static void solve(RegisterUse *use, LiveSet seen_by_host)
{
    /* The branches to each instruction form a list, in which an index is stored plus one. */
    uint32_t count = use->program->instructions.count;
    uint32_t *first_branch = alloc_zeroed(count, sizeof(uint32_t)),
             *next_branch = alloc_zeroed(count, sizeof(uint32_t));
    IndexVector work = {0};
    for (uint32_t i = 0; i < count; i++) {
        VECTOR_PUSH(work, i);
        if (use->target[i] != NO_INDEX) {
            next_branch[i] = first_branch[use->target[i]];
            first_branch[use->target[i]] = i + 1;
        }
    }
    while (work.count) {
        uint32_t index = work.items[--work.count];
        LiveSet live = live_before(use, index, seen_by_host);
        if (!memcmp(&live, &use->live_in[index], sizeof live))
            continue;
        use->live_in[index] = live;
        for (uint32_t branch = first_branch[index]; branch; branch = next_branch[branch - 1])
            VECTOR_PUSH(work, branch - 1);
        if (index && use->next[index - 1] == index)
            VECTOR_PUSH(work, index - 1);
    }
    free(work.items);
    free(first_branch);
    free(next_branch);
}

static LiveSet passed_between_functions(const RegisterUse *use)
{
    const Program *program = use->program;
    LiveSet passed = {0};
    for (uint32_t f = 0; f < program->functions.count; f++)
        passed = joined(passed, use->live_in[program->functions.items[f].first]);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        if (use->entries[i])
            passed = joined(passed, use->live_in[i]);
        if (instruction_calls_out(&program->instructions.items[i])) {
            LiveSet kept = live_after(use, i, (LiveSet){0});
            set_live(&kept, program->instructions.items[i].writes, false);
            passed = joined(passed, kept);
        }
    }
    return passed;
}

static const LiveSet all_live = {{UINT64_MAX, UINT64_MAX}};

void register_use_build(RegisterUse *use, Arena *arena, const Program *program, Promises promises)
{
    uint32_t count = program->instructions.count;
    *use = (RegisterUse){.program = program,
                         .abi = promises.abi,
                         .next = ARENA_NEW(arena, uint32_t, count),
                         .target = ARENA_NEW(arena, uint32_t, count),
                         .entries = ARENA_NEW(arena, uint8_t, count),
                         .live_in = ARENA_NEW(arena, LiveSet, count),
                         .visible = ARENA_NEW(arena, VisibleSets, program->functions.count)};
    link_program(use);
    solve(use, (LiveSet){0});
    LiveSet passed = passed_between_functions(use), visible = passed;
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        if (!promises.scratch[r] || r == LINK_REGISTER || r == STACK_REGISTER)
            set_live(&visible, r, true);
    for (uint32_t f = 0; f < program->functions.count; f++)
        use->visible[f] = (VisibleSets){visible, visible};
    if (promises.abi)
        hide_volatile_registers(use, passed);
    solve(use, all_live);
}

LiveSet live_at_end(const RegisterUse *use, uint32_t last)
{
    const Instruction *at = &use->program->instructions.items[last];
    LiveSet live = live_after(use, last, all_live);
    if (hands_over(at))
        set_live(&live, at->writes, false);
    return live;
}
