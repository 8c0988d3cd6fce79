/* Follows addresses of code through the registers of the whole file. They are lost in memory, so a jump to a
 * calculated value of unknown origin counts as a calculation with all of them. */
#include "optimize/code_addresses.h"

#include <stdlib.h>

enum { RESULT_REGISTER = 3, HOLDS_CODE = HOLDS_DECLARED | HOLDS_INNER };

typedef struct {
    uint8_t of[REGISTER_COUNT + 1];
} Holdings;

typedef struct {
    const Program *program;
    AddressUses uses;
    Arena arena;
    Holdings **arriving;   /* by instruction: what branches and calls bring there; null if none does */
    Holdings *dispatched;  /* by function: what its computed jumps bring to any of its labels */
    IndexVector *comes_on; /* by function: those that jump or run on into it */
    IndexVector due;       /* functions */
    bool *is_due, *is_linked;
} Tracker;

uint32_t instruction_holding(const Program *program, Immediate address)
{
    uint32_t word = (uint32_t)address.value & ~3U;
    uint32_t function = program_function_at(program, address.section, word);
    return function == NO_INDEX ? NO_INDEX
                                : program_instruction_at(program, &program->functions.items[function], word);
}

unsigned kind_of_address(const Program *program, Immediate address)
{
    if (instruction_holding(program, address) == NO_INDEX)
        return 0;
    uint32_t place = (uint32_t)address.value;
    const Symbol *label = program_label_at(program, address.section, place);
    return label && (label->is_global || label->type == SYMBOL_FUNCTION) ? HOLDS_DECLARED : HOLDS_INNER;
}

/* How many of its first operands it passes on as they are; 0 if it calculates. */
static unsigned operands_passed(const Instruction *at)
{
    const char *name = at->opcode->mnemonic;
    if (is_named(at, "shufb") || is_named(at, "selb") || is_named(at, "and") ||
        (is_named(at, "or") && at->reads[0] == at->reads[1]))
        return 2;
    bool adds_nothing = at->immediate.section == SECTION_CONSTANT && at->immediate.value == 0;
    return is_named(at, "lr") || is_named(at, "andc") || is_named(at, "iohl") ||
           (at->opcode->unit == UNIT_SHUF && (strstr(name, "qby") || strstr(name, "qmby"))) ||
           (adds_nothing && (is_named(at, "ori") || is_named(at, "ai")));
}

static bool is_comparison(const Instruction *at)
{
    const char *name = at->opcode->mnemonic;
    return !strncmp(name, "ceq", 3) || !strncmp(name, "cgt", 3) || !strncmp(name, "clgt", 4);
}

static void note_calculation(Tracker *tracker, uint32_t function, unsigned held)
{
    tracker->uses.calculated |= held & HOLDS_CODE;
    tracker->uses.moves_return[function] |= (held & HOLDS_RETURN) != 0;
}

static unsigned result_of(Tracker *tracker, uint32_t function, const Instruction *at, const Holdings *now)
{
    if ((at->opcode->kind != KIND_PLAIN && !is_memory(at)) || is_comparison(at))
        return 0;
    unsigned held = kind_of_address(tracker->program, at->immediate), passed = operands_passed(at);
    for (unsigned k = at->opcode->kind == KIND_STORE; k < (passed ? passed : COUNT_OF(at->reads)); k++)
        held |= now->of[at->reads[k]];
    if (passed || at->reads[0] == NO_REGISTER)
        return is_memory(at) ? 0 : held;
    note_calculation(tracker, function, held);
    return is_memory(at) ? 0 : held | HOLDS_CALCULATED;
}

static bool merge(Holdings *into, const Holdings *from)
{
    unsigned added = 0;
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        added |= from->of[r] & ~(unsigned)into->of[r];
        into->of[r] |= from->of[r];
    }
    return added != 0;
}

static void make_due(Tracker *tracker, uint32_t function)
{
    if (!tracker->is_due[function])
        VECTOR_PUSH(tracker->due, function);
    tracker->is_due[function] = true;
}

/* `from` is NO_INDEX for a call. */
static void go_to(Tracker *tracker, uint32_t from, Immediate address, const Holdings *now)
{
    uint32_t target = instruction_holding(tracker->program, address);
    if (target == NO_INDEX)
        return;
    uint32_t function = program_function_of(tracker->program, target);
    if (from != NO_INDEX && from != function && !tracker->is_linked[from])
        VECTOR_PUSH(tracker->comes_on[function], from);
    if (!tracker->arriving[target])
        tracker->arriving[target] = ARENA_NEW(&tracker->arena, Holdings, 1);
    if (merge(tracker->arriving[target], now))
        make_due(tracker, function);
}

static void follow_branch(Tracker *tracker, uint32_t function, const Instruction *at, Holdings *now)
{
    bool is_indirect = opcode_is_indirect(at->opcode);
    if (is_indirect && now->of[target_register(at)] == HOLDS_CALCULATED) {
        tracker->uses.jumps_blindly = true;
        note_calculation(tracker, function, HOLDS_CODE | HOLDS_RETURN);
    }
    if (instruction_is_call(at, tracker->program->functions.items[function].section)) {
        now->of[at->writes] = HOLDS_RETURN;
        if (!is_indirect)
            go_to(tracker, NO_INDEX, at->immediate, now);
        now->of[at->writes] = now->of[RESULT_REGISTER] = 0;
    } else if (at->writes != NO_REGISTER) {
        now->of[at->writes] = HOLDS_INNER;
    } else if (!is_indirect) {
        go_to(tracker, function, at->immediate, now);
    } else if (instruction_is_computed_jump(at) && merge(&tracker->dispatched[function], now)) {
        make_due(tracker, function);
    }
}

static void follow_function(Tracker *tracker, uint32_t index)
{
    const Function *function = &tracker->program->functions.items[index];
    Holdings now = {.of[LINK_REGISTER] = HOLDS_RETURN};
    const Instruction *at = NULL;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        at = &tracker->program->instructions.items[i];
        if (tracker->arriving[i])
            merge(&now, tracker->arriving[i]);
        if (opcode_is_branch(at->opcode))
            follow_branch(tracker, index, at, &now);
        else
            now.of[at->writes] = (uint8_t)result_of(tracker, index, at, &now);
        if (opcode_ends_flow(at->opcode))
            now = tracker->dispatched[index];
    }
    if (at && !opcode_ends_flow(at->opcode))
        go_to(tracker, index, (Immediate){(int32_t)at->address + 4, function->section, NO_INDEX}, &now);
    tracker->is_linked[index] = true;
}

/* A function that hands its return address on to one that moves it, moves it too. */
static void spread_moved_returns(Tracker *tracker)
{
    bool *moves = tracker->uses.moves_return;
    for (uint32_t f = 0; f < tracker->program->functions.count; f++)
        if (moves[f])
            make_due(tracker, f);
    tracker->uses.any_moves_return = tracker->due.count > 0;
    for (uint32_t i = 0; i < tracker->due.count; i++) {
        uint32_t function = tracker->due.items[i];
        moves[function] = true;
        for (uint32_t k = 0; k < tracker->comes_on[function].count; k++)
            make_due(tracker, tracker->comes_on[function].items[k]);
    }
}

AddressUses find_address_uses(const Program *program)
{
    uint32_t count = program->functions.count;
    Tracker tracker = {.program = program, .uses.moves_return = alloc_zeroed(count, sizeof(bool))};
    tracker.arriving = ARENA_NEW(&tracker.arena, Holdings *, program->instructions.count);
    tracker.dispatched = ARENA_NEW(&tracker.arena, Holdings, count);
    tracker.comes_on = ARENA_NEW(&tracker.arena, IndexVector, count);
    tracker.is_due = ARENA_NEW(&tracker.arena, bool, count);
    tracker.is_linked = ARENA_NEW(&tracker.arena, bool, count);
    for (uint32_t f = count; f--;)
        make_due(&tracker, f);
    while (tracker.due.count) {
        uint32_t function = tracker.due.items[--tracker.due.count];
        tracker.is_due[function] = false;
        follow_function(&tracker, function);
    }
    spread_moved_returns(&tracker);
    for (uint32_t f = 0; f < count; f++)
        free(tracker.comes_on[f].items);
    free(tracker.due.items);
    arena_free(&tracker.arena);
    return tracker.uses;
}
