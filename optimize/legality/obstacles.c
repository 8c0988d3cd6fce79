/* Runs all the rules. Those here are about what a function's instructions do. */

#include <stdlib.h>

#include "optimize/legality/rules.h"

/* The host reads the word after a stop with one of these codes, and then skips it. */
enum { FIRST_HOST_CALL = 0x2100, LAST_HOST_CALL = 0x21ff };

static uint32_t absolute_address(const Instruction *instruction)
{
    return instruction ? (uint32_t)instruction->immediate.value % LOCAL_STORE_SIZE : 0;
}

static void note_absolute_target(ObstacleSearch *search, const Instruction *instruction)
{
    if (instruction && instruction->immediate.section == SECTION_CONSTANT &&
        absolute_address(instruction) > absolute_address(search->highest_absolute))
        search->highest_absolute = instruction;
}

/* Wherever the linker puts a section, only code that starts below a number can change what lies at it. */
static void pin_below_absolute_target(ObstacleSearch *search)
{
    search->line = search->highest_absolute->line;
    for (uint32_t s = 0; s < search->program->sections.count; s++)
        pin_between(search, (int32_t)s, 0, absolute_address(search->highest_absolute),
                    "a branch to a plain number may lead into it or past it");
}

static void check_call(ObstacleSearch *search, uint32_t from, const Instruction *call)
{
    const AddressUses *uses = &search->uses;
    uint32_t to = function_at_address(search->program, call->immediate);
    bool callee_moves_return =
        opcode_is_indirect(call->opcode) ? uses->any_moves_return : to != NO_INDEX && uses->moves_return[to];
    if (!instruction_is_call(call, search->program->functions.items[from].section)) {
        pin_function(search, from, "it depends on its own address");
        check_taken_address(search, call->immediate);
    } else if (callee_moves_return || (uses->calculated & HOLDS_LINK)) {
        pin_function(search, from, "code may calculate with the return address of one of its calls");
        pin_group(search, from, "a call near it may return to a computed address");
    }
}

static void check_branch(ObstacleSearch *search, uint32_t from, const Instruction *branch)
{
    if (opcode_links(branch->opcode))
        check_call(search, from, branch);
    if (opcode_is_indirect(branch->opcode))
        return;
    note_absolute_target(search, branch);
    uint32_t to = function_at_address(search->program, branch->immediate);
    uint32_t target = instruction_at_address(search->program, branch->immediate);
    if (target == NO_INDEX)
        pin_function(search, to, "a branch leads to data in it");
    else if (to != from || branch->opcode->kind == KIND_CALL)
        search->is_entered[target] = true;
    else if (branch->flags & INSTRUCTION_LOOSE_SYMBOL)
        pin_function(search, from, "it branches to a weak symbol of its own, which the linker may replace");
}

static void check_hint(ObstacleSearch *search, uint32_t function, const Instruction *hint)
{
    int32_t section = search->program->functions.items[function].section;
    uint32_t other = program_function_at(search->program, section, hint->hinted_branch);
    if (other != function && other != NO_INDEX) {
        pin_function(search, function, "it hints a branch of another function");
        pin_function(search, other, "another function hints a branch of it");
    }
}

static void check_immediate(ObstacleSearch *search, uint32_t function, const Instruction *at)
{
    Immediate address = at->immediate;
    if (search->is_load_offset[at - search->program->instructions.items]) {
        search->is_entered[instruction_holding(search->program, address)] = true;
        return;
    }
    /* `br 8` and `lqr $3,16` count from the instruction, as does one that is written as a .long. */
    if (address.symbol == NO_INDEX && address.section == search->program->functions.items[function].section) {
        pin_function(search, function, "it depends on its own address");
        pin_between(search, address.section, at->address, (uint32_t)MAXIMUM(address.value, 0),
                    "other code counts a distance across it");
    }
    if (opcode_is_branch(at->opcode)) {
        check_branch(search, function, at);
    } else if (!instruction_accesses_memory(at)) {
        check_taken_address(search, address);
        check_data_address(search, address);
    } else if (kind_of_address(search->program, address)) {
        pin_around(search, address, "code in or near it is read or written as data");
    }
}

static const char *fault_of(const Instruction *at, bool is_reached)
{
    if (at->flags & INSTRUCTION_FROM_DATA)
        return "it has instructions that are written as data";
    if (!is_reached && !instruction_is_inert(at))
        return "it has code that only a computed address can reach";
    if (instruction_is(at, OP_STOP) && at->immediate.value >= FIRST_HOST_CALL &&
        at->immediate.value <= LAST_HOST_CALL)
        return "the host reads the word after its stop";
    return NULL;
}

static void check_instructions(ObstacleSearch *search, uint32_t index)
{
    const Program *program = search->program;
    const Function *function = &program->functions.items[index];
    const Instruction *first = &program->instructions.items[function->first],
                      *last = first + function->count - 1;
    const Instruction *loaded_by[REGISTER_COUNT + 1] = {0}; /* the il or ila that last wrote each register */
    bool is_reached = true;
    for (const Instruction *at = first; at <= last; at++) {
        search->line = at->line;
        is_reached |= program_label_at(program, function->section, at->address) != NULL;
        const char *fault = fault_of(at, is_reached);
        if (fault)
            pin_function(search, index, fault);
        if (at < last && at[1].address != at->address + 4 &&
            !(opcode_ends_flow(at->opcode) && opcode_ends_flow(last->opcode)))
            pin_function(search, index, "data lies between its instructions");
        is_reached &= !opcode_ends_flow(at->opcode);
        (at->opcode->kind == KIND_HINT ? check_hint : check_immediate)(search, index, at);
        if (opcode_is_indirect(at->opcode) && at->opcode->kind != KIND_IRET)
            note_absolute_target(search, loaded_by[operand_decode(OPERAND_RA, at->word)]);
        loaded_by[at->writes] = instruction_is(at, OP_IL) || instruction_is(at, OP_ILA) ? at : NULL;
    }
    /* Data after a call or a stop may be its argument, so no padding may come between them. */
    const Section *section = &program->sections.items[function->section];
    uint32_t end = last->address + 4;
    if (!opcode_ends_flow(last->opcode) && end >= section->data_start && end < section->data_end &&
        program_function_at(program, function->section, end) == NO_INDEX)
        pin_function(search, index, "it runs on into data");
}

void find_obstacles(const StatementIndex *index, Arena *arena, const char **reasons, bool *is_entered)
{
    const Program *program = index->program;
    uint32_t count = program->functions.count;
    Arena tables = {0};
    ObstacleSearch search = {program,
                             0,
                             arena,
                             reasons,
                             is_entered,
                             find_address_uses(program),
                             .has_computed_jump = ARENA_NEW(&tables, bool, count),
                             .is_load_offset = ARENA_NEW(&tables, bool, program->instructions.count),
                             .ranges = ARENA_NEW(&tables, PinnedRange, count),
                             .groups = ARENA_NEW(&tables, FunctionGroup, count),
                             .latest = ARENA_NEW(&tables, NamedAddress, program->sections.count)};
    find_groups(&search);
    for (uint32_t i = 0; i < program->instructions.count; i++)
        if (instruction_is_computed_jump(&program->instructions.items[i]))
            search.has_computed_jump[program_function_of(program, i)] = true;
    for (uint32_t i = 0; i < program->labels.count; i++) {
        const Symbol *label = &program->symbols.items[program->labels.items[i]];
        uint32_t instruction = program_instruction_in(program, label->section, label->address);
        if (label->is_global && instruction != NO_INDEX &&
            instruction != function_holding(program, instruction)->first)
            is_entered[instruction] = true;
    }
    for (uint32_t f = 0; f < count; f++) {
        find_load_offset(&search, &program->functions.items[f]);
        check_instructions(&search, f);
    }
    if (search.highest_absolute)
        pin_below_absolute_target(&search);
    for (uint32_t i = 0; i < index->count; i++) {
        search.line = index->statements[i].line;
        check_references(&search, &index->statements[i]);
    }
    for (uint32_t f = 0; f < count; f++) {
        check_function_text(&search, index, f);
        pin_if_polling(&search, f);
    }
    apply_pinned_ranges(&search);
    free(search.uses.moves_return);
    arena_free(&tables);
}
