/* Follows addresses of code through the registers of the whole file. They are lost in memory, so a jump to a
 * calculated value of unknown origin counts as a calculation with all of them. */
#include "optimize/code_addresses.h"

#include <stdlib.h>

enum { RESULT_REGISTER = 3, HOLDS_CODE = HOLDS_DECLARED | HOLDS_INNER };
enum { HOLDS_ADDRESS = HOLDS_CODE | HOLDS_RETURN | HOLDS_LINK };

typedef struct {
    uint8_t made;      /* since the function was called */
    uint8_t inherited; /* from any of its callers, to none of which it need be handed back */
} Holding;

typedef struct {
    Holding of[REGISTER_COUNT + 1];
} Holdings;

typedef struct {
    const Program *program;
    AddressUses uses;
    Arena arena;
    Holdings **arriving;   /* by instruction: what branches and calls bring there; null if none does */
    Holdings *dispatched;  /* by function: what its computed jumps bring to any of its labels */
    IndexVector *comes_on; /* by function: those that jump or run on into it */
    Holdings *left;        /* by function: at its returns */
    IndexVector *callers;  /* by function */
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

static unsigned held_in(const Holdings *now, unsigned r)
{
    return now->of[r].made | now->of[r].inherited;
}

/* Instructions that copy an address or patch its bits, as their other operands decide. */
static bool is_blend(const Instruction *at)
{
    return is_named(at, "selb") || is_named(at, "and") || is_named(at, "andc") || is_named(at, "iohl");
}

static bool blend_copies(const Tracker *tracker, const Instruction *at, const Holdings *now)
{
    unsigned first = held_in(now, at->reads[0]), second = held_in(now, at->reads[1]);
    if (is_named(at, "iohl"))
        return (first & HOLDS_ADDRESS) == kind_of_address(tracker->program, at->immediate);
    unsigned mask = is_named(at, "selb") ? held_in(now, at->reads[2]) : second;
    return !((first | second) & HOLDS_ADDRESS) || (mask & HOLDS_MASK) ||
           (is_named(at, "and") && (first & HOLDS_MASK));
}

/* How many of its first operands it passes on as they are; 0 if it calculates. */
static unsigned operands_passed(const Tracker *tracker, const Instruction *at, const Holdings *now)
{
    const char *name = at->opcode->mnemonic;
    if (is_blend(at))
        return blend_copies(tracker, at, now) ? 2 : 0;
    if (is_named(at, "shufb") || (is_named(at, "or") && at->reads[0] == at->reads[1]))
        return 2;
    bool adds_nothing = at->immediate.section == SECTION_CONSTANT && at->immediate.value == 0;
    return is_named(at, "lr") ||
           (at->opcode->unit == UNIT_SHUF && (strstr(name, "qby") || strstr(name, "qmby"))) ||
           (adds_nothing && (is_named(at, "ori") || is_named(at, "ai")));
}

static bool makes_mask(const Instruction *at)
{
    const char *name = at->opcode->mnemonic;
    return strstr(name, "ceq") || strstr(name, "cgt") || strstr(name, "clgt") || !strncmp(name, "fcm", 3) ||
           !strncmp(name, "fsm", 3);
}

static bool makes_patch(const Instruction *at)
{
    unsigned bytes = (unsigned)at->immediate.value & 0xffff;
    return is_named(at, "fsmbi")
               ? bytes != (bytes & 0x1111) * 15
               : is_named(at, "cbd") || is_named(at, "cbx") || is_named(at, "chd") || is_named(at, "chx");
}

static void note_calculation(Tracker *tracker, uint32_t function, unsigned held)
{
    tracker->uses.calculated |= held & (HOLDS_CODE | HOLDS_LINK);
    tracker->uses.moves_return[function] |= (held & HOLDS_RETURN) != 0;
}

static unsigned result_of(Tracker *tracker, uint32_t function, const Instruction *at, const Holdings *now)
{
    if (at->opcode->kind != KIND_PLAIN && !instruction_accesses_memory(at))
        return 0;
    unsigned pattern = (makes_mask(at) ? HOLDS_MASK : 0U) | (makes_patch(at) ? HOLDS_PATCH : 0U);
    if (pattern)
        return pattern;
    unsigned held = kind_of_address(tracker->program, at->immediate);
    unsigned passed = operands_passed(tracker, at, now);
    for (unsigned k = at->opcode->kind == KIND_STORE; k < (passed ? passed : COUNT_OF(at->reads)); k++)
        held |= held_in(now, at->reads[k]);
    if (passed && (held & HOLDS_ADDRESS) && ((held | held_in(now, at->reads[2])) & HOLDS_PATCH))
        held |= HOLDS_CALCULATED;
    if (passed || at->reads[0] == NO_REGISTER)
        return instruction_accesses_memory(at) ? 0 : held;
    note_calculation(tracker, function, held);
    bool keeps_mask = !strncmp(at->opcode->mnemonic, "xs", 2) || is_named(at, "nor") || is_named(at, "or");
    unsigned origin = held & HOLDS_ADDRESS ? held & HOLDS_ADDRESS : HOLDS_CALCULATED;
    return instruction_accesses_memory(at) ? 0
                                           : origin | (keeps_mask ? held & (HOLDS_MASK | HOLDS_PATCH) : 0);
}

static bool merge(Holdings *into, const Holdings *from)
{
    unsigned added = 0;
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        added |= (from->of[r].made & ~(unsigned)into->of[r].made) |
                 (from->of[r].inherited & ~(unsigned)into->of[r].inherited);
        into->of[r].made |= from->of[r].made;
        into->of[r].inherited |= from->of[r].inherited;
    }
    return added != 0;
}

/* As the other side of a call sees it. */
static uint8_t across_call(unsigned held)
{
    return (uint8_t)(held & HOLDS_RETURN ? (held ^ HOLDS_RETURN) | HOLDS_LINK : held);
}

static void make_due(Tracker *tracker, uint32_t function)
{
    if (!tracker->is_due[function])
        VECTOR_PUSH(tracker->due, function);
    tracker->is_due[function] = true;
}

static void leave(Tracker *tracker, uint32_t function, const Holdings *now)
{
    if (!merge(&tracker->left[function], now))
        return;
    for (uint32_t k = 0; k < tracker->callers[function].count; k++)
        make_due(tracker, tracker->callers[function].items[k]);
    for (uint32_t k = 0; k < tracker->comes_on[function].count; k++)
        make_due(tracker, tracker->comes_on[function].items[k]);
}

/* Gives the function there, or NO_INDEX. */
static uint32_t arrive(Tracker *tracker, Immediate address, const Holdings *now)
{
    uint32_t target = instruction_holding(tracker->program, address);
    if (target == NO_INDEX)
        return NO_INDEX;
    uint32_t function = program_function_of(tracker->program, target);
    if (!tracker->arriving[target])
        tracker->arriving[target] = ARENA_NEW(&tracker->arena, Holdings, 1);
    if (merge(tracker->arriving[target], now))
        make_due(tracker, function);
    return function;
}

static void go_to(Tracker *tracker, uint32_t from, Immediate address, const Holdings *now)
{
    uint32_t function = arrive(tracker, address, now);
    if (function == NO_INDEX || function == from)
        return;
    if (!tracker->is_linked[from])
        VECTOR_PUSH(tracker->comes_on[function], from);
    leave(tracker, from, &tracker->left[function]);
}

static void follow_call(Tracker *tracker, uint32_t from, const Instruction *at, Holdings *now)
{
    Holdings passed = {0};
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        passed.of[r].inherited = across_call(held_in(now, r));
    passed.of[at->writes] = (Holding){HOLDS_RETURN, 0};
    uint32_t callee = opcode_is_indirect(at->opcode) ? NO_INDEX : arrive(tracker, at->immediate, &passed);
    if (callee == NO_INDEX || !tracker->left[callee].of[RESULT_REGISTER].inherited)
        now->of[RESULT_REGISTER] = (Holding){0};
    now->of[at->writes] = (Holding){HOLDS_LINK, 0};
    if (callee == NO_INDEX)
        return;
    if (!tracker->is_linked[from])
        VECTOR_PUSH(tracker->callers[callee], from);
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        now->of[r].made |= across_call(tracker->left[callee].of[r].made);
}

static void follow_branch(Tracker *tracker, uint32_t function, const Instruction *at, Holdings *now)
{
    bool is_indirect = opcode_is_indirect(at->opcode);
    if (is_indirect && (held_in(now, target_register(at)) & HOLDS_CALCULATED)) {
        tracker->uses.jumps_blindly = true;
        note_calculation(tracker, function, HOLDS_CODE | HOLDS_RETURN);
    }
    if (instruction_is_call(at, tracker->program->functions.items[function].section)) {
        follow_call(tracker, function, at, now);
    } else if (at->writes != NO_REGISTER) {
        now->of[at->writes] = (Holding){HOLDS_INNER, 0};
    } else if (!is_indirect) {
        go_to(tracker, function, at->immediate, now);
    } else {
        leave(tracker, function, now);
        if (instruction_is_computed_jump(at) && merge(&tracker->dispatched[function], now))
            make_due(tracker, function);
    }
}

static void follow_function(Tracker *tracker, uint32_t index)
{
    const Function *function = &tracker->program->functions.items[index];
    Holdings now = {.of[LINK_REGISTER].made = HOLDS_RETURN};
    const Instruction *at = NULL;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        at = &tracker->program->instructions.items[i];
        if (tracker->arriving[i])
            merge(&now, tracker->arriving[i]);
        if (opcode_is_branch(at->opcode))
            follow_branch(tracker, index, at, &now);
        else
            now.of[at->writes] = (Holding){(uint8_t)result_of(tracker, index, at, &now), 0};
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
    tracker.left = ARENA_NEW(&tracker.arena, Holdings, count);
    tracker.callers = ARENA_NEW(&tracker.arena, IndexVector, count);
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
    for (uint32_t f = 0; f < count; f++) {
        free(tracker.comes_on[f].items);
        free(tracker.callers[f].items);
    }
    free(tracker.due.items);
    arena_free(&tracker.arena);
    return tracker.uses;
}
