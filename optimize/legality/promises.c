/* Narrows the user's promises where the file itself contradicts them, or where they cannot have been meant. A
 * scratch register is dead at every entry and after every call. Liveness shows where one is not. */
#include "optimize/legality/legality.h"

#include <stdlib.h>

#include "named_place.h"

/* As "$2, $37-$39". */
static const char *register_list(Arena *arena, Registers set)
{
    const char *list = "";
    for (unsigned r = 0; r < REGISTER_COUNT; r++) {
        if (!registers_have(&set, r))
            continue;
        bool follows = r && registers_have(&set, r - 1);
        if (!follows || !registers_have(&set, r + 1))
            list = arena_printf(arena, "%s%s$%u", list, follows ? "-" : *list ? ", " : "", r);
    }
    return list;
}

static Registers promised_scratch(const OptimizeOptions *options, Optimized *result)
{
    Registers given = NO_REGISTERS;
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        if (options->scratch[r])
            registers_add(&given, r);
    Registers reserved =
        registers_common(given, registers_union(registers_of(LINK_REGISTER), registers_of(STACK_REGISTER)));
    Registers scratch = registers_without(given, reserved),
              preserved = registers_without(scratch, VOLATILE_REGISTERS);
    Arena *arena = &result->arena;
    if (!registers_are_none(reserved))
        add_warning(
            result, 0,
            arena_printf(
                arena,
                "--scratch holds %s, but the link register and the stack pointer are never used as scratch",
                register_list(arena, reserved)));
    if (!registers_are_none(preserved))
        add_warning(result, 0,
                    arena_printf(arena,
                                 "--scratch holds %s, which the ABI makes a function preserve; compiled "
                                 "callers keep values there",
                                 register_list(arena, preserved)));
    return scratch;
}

/* Returns the registers that the function takes from other code. */
static Registers check_function(Registers *scratch, const Flow *flow, Optimized *result)
{
    const Instruction *code = flow->program->instructions.items;
    LiveRegisters *live = find_live_registers(flow, (VisibleRegisters){0});
    /* To liveness, a call of the host reads every register. Only those that are named matter here. */
    Registers read = NO_REGISTERS, passed = NO_REGISTERS;
    for (uint32_t i = 0; i < flow->function->count; i++)
        read = registers_union(read, registers_read_by(&code[flow->function->first + i]));
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        const Instruction *last = &code[block_last(block)];
        const struct {
            bool applies;
            Registers live;
            const char *verb, *place;
            uint32_t line;
        } uses[] = {
            {block->is_entry, live[b].in, "takes", "from the code that comes here", code[block->first].line},
            {instruction_calls_out(last), live[b].out, "keeps", "across this call", last->line}};
        for (size_t i = 0; i < COUNT_OF(uses); i++) {
            Registers taken = uses[i].applies ? registers_common(uses[i].live, read) : NO_REGISTERS;
            Registers withheld = registers_common(*scratch, taken);
            *scratch = registers_without(*scratch, taken);
            passed = registers_union(passed, taken);
            if (registers_count(withheld))
                add_warning(result, uses[i].line,
                            arena_printf(&result->arena, "'%.80s' %s %s %s; left out of --scratch",
                                         flow->function->display_name, uses[i].verb,
                                         register_list(&result->arena, withheld), uses[i].place));
        }
    }
    free(live);
    return passed;
}

VisibleRegisters *find_visible_registers(const Program *program, const OptimizeOptions *options,
                                         const bool *is_entered, Optimized *result)
{
    Registers scratch = promised_scratch(options, result), passed = NO_REGISTERS;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        Flow flow;
        flow_build_with(&flow, program, &program->functions.items[f],
                        (FlowCuts){.after_calls = true, .is_entered = is_entered});
        passed = registers_union(passed, check_function(&scratch, &flow, result));
        flow_free(&flow);
    }
    VisibleRegisters *visible = alloc_zeroed(program->functions.count, sizeof *visible);
    if (options->abi)
        find_visible_by_abi(program, passed, visible);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        VisibleRegisters seen = options->abi ? visible[f] : (VisibleRegisters){ALL_REGISTERS, ALL_REGISTERS};
        visible[f] = (VisibleRegisters){registers_without(seen.to_callees, scratch),
                                        registers_without(seen.to_callers, scratch)};
    }
    return visible;
}

bool promises_no_alias(const OptimizeOptions *options, const Function *function)
{
    for (uint32_t i = 0; i < options->no_alias.count; i++)
        if (function_matches(function, options->no_alias.items[i]))
            return true;
    return false;
}

void warn_of_idle_promises(const OptimizeOptions *options, const Program *program, Optimized *result)
{
    for (uint32_t i = 0; i < options->no_alias.count; i++) {
        const char *glob = options->no_alias.items[i];
        bool matches = !program->functions.count;
        for (uint32_t f = 0; f < program->functions.count && !matches; f++)
            matches = function_matches(&program->functions.items[f], glob);
        if (!matches)
            add_warning(result, 0,
                        arena_printf(&result->arena, "--no-alias: no function matches '%.200s'", glob));
    }
}

/* The ways in which other functions come to one. */
enum { COMES_BY_CALL = 1, COMES_BY_JUMP = 2, COMES_MIDWAY = 4 };

static void note_arrival(const Program *program, uint32_t from, Immediate address, uint8_t way, uint8_t *ways)
{
    uint32_t to = function_at_address(program, address);
    if (to != NO_INDEX && to != from && program->functions.items[to].address == (uint32_t)address.value)
        ways[to] |= way;
}

bool *find_function_parts(const Program *program)
{
    uint8_t *ways = alloc_zeroed(program->functions.count, sizeof *ways);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        const Instruction *at = &program->instructions.items[function->first], *end = at + function->count;
        for (; at < end; at++) {
            OpcodeKind kind = at->opcode->kind;
            if (kind == KIND_CALL || kind == KIND_JUMP || kind == KIND_COND)
                note_arrival(program, f, at->immediate,
                             kind == KIND_CALL   ? COMES_BY_CALL
                             : kind == KIND_JUMP ? COMES_BY_JUMP
                                                 : COMES_MIDWAY,
                             ways);
        }
        const Instruction *last = last_before_nops(program, function);
        if (!opcode_ends_flow(last->opcode) && !instruction_calls_out(last))
            note_arrival(program, f, (Immediate){(int32_t)end[-1].address + 4, function->section, NO_INDEX},
                         COMES_MIDWAY, ways);
    }
    /* A jump to a function that is also called, here or from another file, is a tail call. */
    bool *is_part = alloc_zeroed(program->functions.count, sizeof *is_part);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        const Symbol *label = program_label_at(program, function->section, function->address);
        is_part[f] = (ways[f] & COMES_MIDWAY) || (ways[f] == COMES_BY_JUMP && !(label && label->is_global));
    }
    free(ways);
    return is_part;
}
