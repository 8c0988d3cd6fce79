/* Follows addresses of code through the registers of the whole file: within a function by ssa_propagate(),
 * and between functions by what each entry receives and each function returns. An address is lost once it is
 * stored, so a jump to a calculated value of unknown origin counts as a calculation with every address. */
#include "code_addresses.h"

#include "ssa.h"
#include "worklist.h"

enum { HOLDS_CODE = HOLDS_DECLARED | HOLDS_INNER };
enum { HOLDS_ADDRESS = HOLDS_CODE | HOLDS_RETURN | HOLDS_LINK };

/* The two sets of HOLDS_ bits that tag a value. What one caller passed in does not come back to another. */
enum { MADE_HERE, PASSED_IN, TAG_SETS };

typedef struct {
    uint8_t of[REGISTER_COUNT][TAG_SETS];
} RegisterTags;

typedef struct {
    RegisterTags at_returns, at_computed_jumps;
    IndexVector callers, jumpers; /* functions that call it; those that jump or run on into it */
    bool is_listed;               /* among its own callees' callers and jumpers */
} FunctionSummary;

typedef struct {
    const Program *program;
    AddressUses uses;
    Arena arena;
    Registers written;       /* anywhere in the file: no other register holds anything */
    bool *is_entered;        /* by instruction */
    RegisterTags **arriving; /* by instruction, from calls and other functions; null if nothing has */
    FunctionSummary *summaries;
    Worklist due; /* functions */

    /* The function that is being followed. */
    uint32_t function;
    Flow flow;
    Ssa ssa;
} AddressSearch;

uint32_t instruction_holding(const Program *program, Immediate address)
{
    return program_instruction_in(program, address.section, (uint32_t)address.value & ~3U);
}

bool is_declared_at(const Program *program, int32_t section, uint32_t address)
{
    const Symbol *label = program_label_at(program, section, address);
    return label && (label->is_global || label->type == SYMBOL_FUNCTION);
}

unsigned kind_of_address(const Program *program, Immediate address)
{
    if (instruction_holding(program, address) == NO_INDEX)
        return 0;
    return is_declared_at(program, address.section, (uint32_t)address.value) ? HOLDS_DECLARED : HOLDS_INNER;
}

/* What one instruction does with addresses */

static unsigned held_in(ValueTags value)
{
    return (unsigned)(value.sets[MADE_HERE] | value.sets[PASSED_IN]);
}

/* How many of its first operands it passes on as they are, or picks from; 0 if it calculates. */
static unsigned operands_passed(const Program *program, const Instruction *at, const ValueTags inputs[3])
{
    unsigned first = held_in(inputs[0]), second = held_in(inputs[1]);
    bool has_address = (first | second) & HOLDS_ADDRESS;
    switch (at->opcode->id) {
    case OP_IOHL: /* the second half of the same address */
        return (first & HOLDS_ADDRESS) == kind_of_address(program, at->immediate) ? 2 : 0;
    case OP_SELB:
        return !has_address || (held_in(inputs[2]) & HOLDS_MASK) ? 2 : 0;
    case OP_AND:
        return !has_address || ((first | second) & HOLDS_MASK) ? 2 : 0;
    case OP_ANDC:
        return !has_address || (second & HOLDS_MASK) ? 2 : 0;
    case OP_SHUFB:
        return 2;
    case OP_OR:
        return at->reads[0] == at->reads[1] ? 2 : 0;
    case OP_LR:
    case OP_ORI:
    case OP_AI:
        return at->immediate.section == SECTION_CONSTANT && at->immediate.value == 0;
    default:
        return instruction_has(at, OPCODE_MOVE_BYTES);
    }
}

/* HOLDS_MASK and HOLDS_PATCH, if it makes such a pattern whatever its operands hold. */
static unsigned pattern_made(const Instruction *at)
{
    unsigned bytes = (unsigned)at->immediate.value & 0xffff;
    if (instruction_is(at, OP_FSMBI) && bytes != (bytes & 0x1111) * 15)
        return HOLDS_MASK | HOLDS_PATCH;
    if (instruction_is(at, OP_CBD) || instruction_is(at, OP_CBX) || instruction_is(at, OP_CHD) ||
        instruction_is(at, OP_CHX))
        return HOLDS_PATCH;
    return instruction_has(at, OPCODE_COMPARE | OPCODE_FORM_MASK) ? HOLDS_MASK : 0;
}

static bool keeps_pattern(const Instruction *at)
{
    return instruction_is(at, OP_XSBH) || instruction_is(at, OP_XSHW) || instruction_is(at, OP_XSWD) ||
           instruction_is(at, OP_NOR) || instruction_is(at, OP_OR);
}

typedef struct {
    unsigned result;
    unsigned calculated_with; /* or used to reach memory */
} AddressEffect;

static AddressEffect effect_of(const Program *program, const Instruction *at, const ValueTags inputs[3])
{
    bool is_access = instruction_accesses_memory(at);
    if ((at->opcode->kind != KIND_PLAIN && !is_access) || pattern_made(at))
        return (AddressEffect){pattern_made(at), 0};
    unsigned held = kind_of_address(program, at->immediate), passed = operands_passed(program, at, inputs);
    for (unsigned k = instruction_base_operand(at); k < (passed ? passed : 3); k++)
        held |= held_in(inputs[k]);
    if (is_access)
        return (AddressEffect){0, at->reads[0] == NO_REGISTER ? 0 : held};
    if (passed && (held & HOLDS_ADDRESS) && ((held | held_in(inputs[2])) & HOLDS_PATCH))
        held |= HOLDS_CALCULATED;
    if (passed || at->reads[0] == NO_REGISTER)
        return (AddressEffect){held, 0};
    unsigned origin = held & HOLDS_ADDRESS ? held & HOLDS_ADDRESS : HOLDS_CALCULATED;
    return (AddressEffect){origin | (keeps_pattern(at) ? held & (HOLDS_MASK | HOLDS_PATCH) : 0), held};
}

/* The tags of a definition */

/* On the other side of a call, a function's own return address is that of some call. */
static uint8_t across_call(unsigned held)
{
    return (uint8_t)(held & HOLDS_RETURN ? (held ^ HOLDS_RETURN) | HOLDS_LINK : held);
}

static void add_register_tags(ValueTags *value, const RegisterTags *registers, uint8_t reg)
{
    for (size_t s = 0; s < TAG_SETS && registers; s++)
        value->sets[s] |= registers->of[reg][s];
}

static ValueTags tags_on_entry(const AddressSearch *search, const Definition *definition)
{
    uint32_t first = search->flow.blocks[definition->block].first;
    ValueTags value = {
        {[MADE_HERE] = !definition->block && definition->reg == LINK_REGISTER ? HOLDS_RETURN : 0}};
    add_register_tags(&value, search->arriving[first], definition->reg);
    if (definition->block && opcode_ends_flow(search->flow.instructions[first - 1].opcode))
        add_register_tags(&value, &search->summaries[search->function].at_computed_jumps, definition->reg);
    return value;
}

/* A register keeps its tags over a call, but for a result that cannot be one of the arguments. */
static ValueTags tags_after_call(const AddressSearch *search, const Instruction *call, uint8_t reg,
                                 ValueTags value)
{
    uint32_t callee = function_at_address(search->program, call->immediate);
    const uint8_t *returned = callee == NO_INDEX ? NULL : search->summaries[callee].at_returns.of[reg];
    if (reg == call->writes || (reg == FIRST_ARGUMENT_REGISTER && !(returned && returned[PASSED_IN])))
        value = (ValueTags){{[MADE_HERE] = reg == call->writes ? HOLDS_LINK : 0}};
    if (returned)
        value.sets[MADE_HERE] |= across_call(returned[MADE_HERE]);
    return value;
}

static ValueTags tags_of(void *context, const Definition *definition, const ValueTags inputs[3])
{
    const AddressSearch *search = context;
    if (definition->kind == DEFINED_ON_ENTRY)
        return tags_on_entry(search, definition);
    if (definition->reg == NO_REGISTER)
        return (ValueTags){{0}};
    const Instruction *at = &search->flow.instructions[definition->instruction];
    if (instruction_is_call(at, search->flow.function->section))
        return tags_after_call(search, at, definition->reg, inputs[0]);
    if (definition->kind == DEFINED_BY_CALL)
        return inputs[0];
    /* A brsl to the next word reads its own address. */
    return (ValueTags){{[MADE_HERE] = opcode_links(at->opcode)
                                          ? HOLDS_INNER
                                          : effect_of(search->program, at, inputs).result}};
}

/* Between functions */

static bool merge(RegisterTags *into, const RegisterTags *from)
{
    unsigned added = 0;
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        for (size_t s = 0; s < TAG_SETS; s++) {
            added |= from->of[r][s] & ~(unsigned)into->of[r][s];
            into->of[r][s] |= from->of[r][s];
        }
    }
    return added != 0;
}

static void make_due(AddressSearch *search, IndexVector functions)
{
    for (uint32_t i = 0; i < functions.count; i++)
        worklist_add(&search->due, functions.items[i]);
}

static void return_with(AddressSearch *search, const RegisterTags *registers)
{
    FunctionSummary *summary = &search->summaries[search->function];
    if (merge(&summary->at_returns, registers)) {
        make_due(search, summary->callers);
        make_due(search, summary->jumpers);
    }
}

static void enter(AddressSearch *search, Immediate address, const RegisterTags *registers, bool is_call)
{
    uint32_t target = instruction_holding(search->program, address);
    if (target == NO_INDEX)
        return;
    uint32_t function = program_function_of(search->program, target);
    if (!search->arriving[target])
        search->arriving[target] = ARENA_NEW(&search->arena, RegisterTags, 1);
    if (merge(search->arriving[target], registers))
        worklist_add(&search->due, function);
    FunctionSummary *summary = &search->summaries[function];
    IndexVector *sources = is_call ? &summary->callers : &summary->jumpers;
    if (!search->summaries[search->function].is_listed)
        VECTOR_PUSH(*sources, search->function);
    if (!is_call)
        return_with(search, &summary->at_returns);
}

/* The registers at a block's end; with `for_callee`, as the call that ends it passes them. */
static RegisterTags tags_at_end(AddressSearch *search, const ValueTags *tags, uint32_t block, bool for_callee)
{
    RegisterTags registers = {0};
    for (uint8_t reg = 0; reg != REGISTER_COUNT; reg++) {
        if (!registers_have(&search->written, reg))
            continue;
        uint32_t definition = ssa_at_end(&search->ssa, block, reg);
        ValueTags before[3];
        if (!for_callee) {
            for (size_t s = 0; s < TAG_SETS; s++)
                registers.of[reg][s] = (uint8_t)tags[definition].sets[s];
        } else if (ssa_definition(&search->ssa, definition).kind == DEFINED_BY_CALL) {
            ssa_input_tags(&search->ssa, tags, definition, before);
            registers.of[reg][PASSED_IN] = across_call(held_in(before[0]));
        } else {
            registers.of[reg][MADE_HERE] = HOLDS_RETURN;
        }
    }
    return registers;
}

static void follow_exits(AddressSearch *search, const ValueTags *tags, uint32_t b)
{
    const Block *block = &search->flow.blocks[b];
    const Instruction *last = &search->flow.instructions[block_last(block)];
    int32_t section = search->flow.function->section;
    if (instruction_is_call(last, section)) {
        RegisterTags passed = tags_at_end(search, tags, b, true);
        enter(search, last->immediate, &passed, true);
    } else if (opcode_is_indirect(last->opcode)) {
        RegisterTags registers = tags_at_end(search, tags, b, false);
        return_with(search, &registers);
        if (instruction_is_computed_jump(last) &&
            merge(&search->summaries[search->function].at_computed_jumps, &registers))
            worklist_add(&search->due, search->function);
    }
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (edge->to != NO_INDEX)
            continue;
        RegisterTags registers = tags_at_end(search, tags, b, false);
        Immediate next = {(int32_t)last->address + 4, section, NO_INDEX};
        enter(search, edge->taken ? last->immediate : next, &registers, false);
    }
}

static void note_uses(AddressSearch *search, const ValueTags *tags, uint32_t definition)
{
    const Instruction *at = ssa_instruction(&search->ssa, definition);
    ValueTags inputs[3];
    ssa_input_tags(&search->ssa, tags, definition, inputs);
    unsigned held = effect_of(search->program, at, inputs).calculated_with;
    if (opcode_is_indirect(at->opcode) &&
        (held_in(inputs[at->opcode->kind == KIND_COND_IND]) & HOLDS_CALCULATED)) {
        search->uses.jumps_blindly = true;
        held = HOLDS_CODE | HOLDS_RETURN;
    }
    search->uses.calculated |= held & (HOLDS_CODE | HOLDS_LINK);
    search->uses.moves_return[search->function] |= (held & HOLDS_RETURN) != 0;
}

static void follow_function(AddressSearch *search, uint32_t index)
{
    const Function *function = &search->program->functions.items[index];
    search->function = index;
    flow_build_with(&search->flow, search->program, function,
                    (FlowCuts){.after_calls = true, .is_entered = search->is_entered});
    ssa_init(&search->ssa, &search->flow, (SsaOptions){0});
    const ValueTags *tags = ssa_propagate(&search->ssa, search->written, tags_of, search);
    for (uint32_t i = 0; i < function->count; i++)
        note_uses(search, tags, i);
    for (uint32_t b = 0; b < search->flow.block_count; b++)
        follow_exits(search, tags, b);
    search->summaries[index].is_listed = true;
    ssa_free(&search->ssa);
    flow_free(&search->flow);
}

/* Calls and other functions enter at their targets. A computed jump may go to any code that follows a jump.
 */
static void find_entries(AddressSearch *search, uint32_t index)
{
    const Program *program = search->program;
    const Function *function = &program->functions.items[index];
    uint32_t end = function->first + function->count;
    bool has_computed_jump = false;
    for (uint32_t i = function->first; i < end; i++) {
        const Instruction *at = &program->instructions.items[i];
        registers_add(&search->written, at->writes);
        has_computed_jump |= instruction_is_computed_jump(at);
        uint32_t target =
            opcode_is_branch(at->opcode) ? instruction_holding(program, at->immediate) : NO_INDEX;
        if (target != NO_INDEX)
            search->is_entered[target] |= target < function->first || target >= end ||
                                          (at->immediate.value & 3) ||
                                          instruction_is_call(at, function->section);
    }
    for (uint32_t i = function->first + 1; i < end && has_computed_jump; i++)
        search->is_entered[i] |= opcode_ends_flow(program->instructions.items[i - 1].opcode);
}

/* A function that hands its return address on to one that moves it, moves it too. */
static void spread_moved_returns(AddressSearch *search)
{
    bool *moves = search->uses.moves_return;
    for (uint32_t f = 0; f < search->program->functions.count; f++)
        if (moves[f])
            worklist_add(&search->due, f);
    search->uses.any_moves_return = search->due.count > 0;
    while (search->due.count) {
        IndexVector jumpers = search->summaries[worklist_take(&search->due)].jumpers;
        for (uint32_t i = 0; i < jumpers.count; i++) {
            if (!moves[jumpers.items[i]])
                worklist_add(&search->due, jumpers.items[i]);
            moves[jumpers.items[i]] = true;
        }
    }
}

AddressUses find_address_uses(const Program *program)
{
    uint32_t count = program->functions.count;
    AddressSearch search = {.program = program,
                            .uses.moves_return = alloc_zeroed(count, sizeof(bool)),
                            .due = worklist_of_all(count)};
    search.is_entered = ARENA_NEW(&search.arena, bool, program->instructions.count);
    search.arriving = ARENA_NEW(&search.arena, RegisterTags *, program->instructions.count);
    search.summaries = ARENA_NEW(&search.arena, FunctionSummary, count);
    registers_add(&search.written, LINK_REGISTER);
    for (uint32_t f = 0; f < count; f++)
        find_entries(&search, f);
    while (search.due.count)
        follow_function(&search, worklist_take(&search.due));
    spread_moved_returns(&search);
    for (uint32_t f = 0; f < count; f++) {
        free(search.summaries[f].callers.items);
        free(search.summaries[f].jumpers.items);
    }
    worklist_free(&search.due);
    arena_free(&search.arena);
    return search.uses;
}
