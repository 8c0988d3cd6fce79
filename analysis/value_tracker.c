/* Follows copies, constants, sums and shifts through SSA form. Any other result becomes a base of its own. */
#include "tracker_private.h"

#include <stdlib.h>
#include <uthash.h>

enum {
    MAX_DEPTH = 1000, /* of the recursion; a definition that lies deeper counts as unknown */
    MAX_TERMS = 64,   /* in one base, which bounds the work of finding its step */
};

typedef struct BaseEntry {
    AffineBase key;
    uint32_t index;
    UT_hash_handle hh;
} BaseEntry;

#define UNKNOWN ((Affine){NO_INDEX, 0})

void tracker_init(ValueTracker *tracker, const Flow *flow, SsaOptions options)
{
    *tracker = (ValueTracker){0};
    ssa_init(&tracker->ssa, flow, options);
    VECTOR_PUSH(tracker->bases, (TrackedBase){0}); /* NO_BASE */
}

void tracker_free(ValueTracker *tracker)
{
    HASH_CLEAR(hh, tracker->base_table);
    free(tracker->bases.items);
    free(tracker->values.items);
    ssa_free(&tracker->ssa);
}

/* Arithmetic */

static uint32_t add_base(ValueTracker *tracker, AffineBase key, uint32_t terms)
{
    VECTOR_PUSH(tracker->bases, (TrackedBase){key, terms});
    return tracker->bases.count - 1;
}

static Affine based_on(ValueTracker *tracker, AffineBase key, uint32_t terms, uint32_t offset)
{
    if (terms > MAX_TERMS)
        return UNKNOWN;
    BaseEntry *entry;
    HASH_FIND(hh, tracker->base_table, &key, sizeof key, entry);
    if (!entry) {
        entry = ARENA_NEW(&tracker->ssa.arena, BaseEntry, 1);
        *entry = (BaseEntry){key, .index = add_base(tracker, key, terms)};
        HASH_ADD(hh, tracker->base_table, key, sizeof key, entry);
    }
    return (Affine){entry->index, offset};
}

static Affine constant(uint32_t number)
{
    return (Affine){NO_BASE, number};
}

Affine affine_add(ValueTracker *tracker, Affine a, Affine b)
{
    uint32_t low = MINIMUM(a.base, b.base), high = MAXIMUM(a.base, b.base);
    if (low == NO_BASE || high == NO_INDEX)
        return (Affine){high, a.offset + b.offset};
    uint32_t terms = tracker->bases.items[low].terms + tracker->bases.items[high].terms;
    return based_on(tracker, (AffineBase){BASE_SUM, low, high}, terms, a.offset + b.offset);
}

static Affine subtract(Affine a, Affine b)
{
    if (b.base == NO_BASE)
        return (Affine){a.base, a.offset - b.offset};
    return a.base == b.base ? constant(a.offset - b.offset) : UNKNOWN;
}

Affine affine_shift(ValueTracker *tracker, Affine a, uint32_t bits)
{
    if (a.base == NO_BASE || a.base == NO_INDEX)
        return (Affine){a.base, a.offset << bits};
    return based_on(tracker, (AffineBase){BASE_SHIFT, a.base, bits}, tracker->bases.items[a.base].terms + 1,
                    a.offset << bits);
}

Affine affine_of_immediate(ValueTracker *tracker, Immediate value)
{
    if (value.section == SECTION_CONSTANT)
        return constant((uint32_t)value.value);
    return based_on(tracker, (AffineBase){BASE_SYMBOL, (uint32_t)value.section, value.symbol}, 1,
                    (uint32_t)value.value);
}

Affine affine_of_address(ValueTracker *tracker, const Instruction *instruction)
{
    Immediate address = instruction->immediate;
    bool stands_alone =
        address.section == SECTION_EXTERNAL || (instruction->flags & INSTRUCTION_LOOSE_SYMBOL);
    address.symbol = stands_alone ? address.symbol : NO_INDEX;
    return affine_of_immediate(tracker, address);
}

/* For an instruction whose field can hold a whole address. */
static Affine whole_immediate(ValueTracker *tracker, const Instruction *instruction)
{
    Immediate immediate = instruction->immediate;
    if (immediate.section == SECTION_CONSTANT)
        return constant((uint32_t)immediate.value);
    if (instruction->flags & (INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF))
        return UNKNOWN;
    return affine_of_address(tracker, instruction);
}

/* Definitions */

static Affine result_of(ValueTracker *tracker, uint32_t index)
{
    const Instruction *instruction = &tracker->ssa.flow->instructions[index];
    if (instruction_is(instruction, OP_ILA))
        return whole_immediate(tracker, instruction);
    if (instruction->immediate.section != SECTION_CONSTANT)
        return UNKNOWN;
    uint32_t number = (uint32_t)instruction->immediate.value, half = number & 0xffff;
    Affine a;
    switch (instruction->opcode->id) {
    case OP_IL:
        return constant(number);
    case OP_ILH:
        return constant(half << 16 | half);
    case OP_ILHU:
        return constant(half << 16);
    case OP_IOHL:
        a = tracker_operand(tracker, index, 0);
        return a.base == NO_BASE ? constant(a.offset | half) : UNKNOWN;
    case OP_LR:
    case OP_ORI:
    case OP_ROTQBYI:
    case OP_SHLQBYI:
        return number ? UNKNOWN : tracker_operand(tracker, index, 0);
    case OP_AI:
        return affine_add(tracker, tracker_operand(tracker, index, 0), constant(number));
    case OP_A:
        a = tracker_operand(tracker, index, 0);
        return affine_add(tracker, a, tracker_operand(tracker, index, 1));
    case OP_SF:
        a = tracker_operand(tracker, index, 0);
        return subtract(tracker_operand(tracker, index, 1), a);
    case OP_SHLI:
        return number < 32 ? affine_shift(tracker, tracker_operand(tracker, index, 0), number) : UNKNOWN;
    default:
        return UNKNOWN;
    }
}

/* The value that a phi gets on all its back edges, or on all its other edges. */
static Affine common_input(ValueTracker *tracker, Definition phi, bool on_back_edges)
{
    Affine common = UNKNOWN;
    for (uint32_t p = 0; p < phi.input_count; p++) {
        uint32_t input = ssa_phi_input(&tracker->ssa, phi, p, on_back_edges);
        if (input == NO_INDEX)
            continue;
        Affine value = affine_of_definition(tracker, input);
        if (common.base != NO_INDEX && (value.base != common.base || value.offset != common.offset))
            return UNKNOWN;
        common = value;
    }
    return common;
}

/* Every cycle of definitions passes the phi of a loop's header, so the recursion ends there. */
Affine affine_of_definition(ValueTracker *tracker, uint32_t definition)
{
    VECTOR_RESERVE(tracker->values, (size_t)MAXIMUM(definition + 1, 2 * tracker->ssa.flow->function->count));
    while (tracker->values.count <= definition)
        tracker->values.items[tracker->values.count++] = UNKNOWN;
    Affine value = tracker->values.items[definition];
    if (value.base != NO_INDEX)
        return value;
    Definition made = ssa_definition(&tracker->ssa, definition);
    if (tracker->depth++ < MAX_DEPTH) {
        if (made.kind == DEFINED_BY_INSTRUCTION)
            value = result_of(tracker, made.instruction);
        else if (made.kind == DEFINED_BY_PHI && !flow_is_header(tracker->ssa.flow, made.block))
            value = common_input(tracker, made, false);
    }
    tracker->depth--;
    if (value.base == NO_INDEX) /* this happens once, so no other base can equal it */
        value = (Affine){add_base(tracker, (AffineBase){BASE_DEFINITION, definition, 0}, 1), 0};
    return tracker->values.items[definition] = value;
}

Affine tracker_operand(ValueTracker *tracker, uint32_t instruction, unsigned operand)
{
    uint32_t definition = ssa_operand(&tracker->ssa, instruction, operand);
    return definition == NO_INDEX ? constant(0) : affine_of_definition(tracker, definition);
}

Affine tracker_address(ValueTracker *tracker, uint32_t access)
{
    const Instruction *instruction = &tracker->ssa.flow->instructions[access];
    Affine sum = whole_immediate(tracker, instruction);
    if (instruction->opcode->operands[1] == OPERAND_S14) /* the field drops the offset's low bits */
        sum = sum.base == NO_BASE ? constant(sum.offset & ~15U) : UNKNOWN;
    for (unsigned k = instruction_base_operand(instruction); k < COUNT_OF(instruction->reads); k++)
        sum = affine_add(tracker, sum, tracker_operand(tracker, access, k));
    /* The second number keeps it apart from the value that a load defines. */
    AffineBase unknown = {BASE_DEFINITION, access - tracker->ssa.flow->function->first, 1};
    return sum.base == NO_INDEX ? based_on(tracker, unknown, 1, 0) : sum;
}

AffineBase tracker_base(const ValueTracker *tracker, uint32_t base)
{
    return tracker->bases.items[base].key;
}

bool tracker_immediate(const ValueTracker *tracker, Affine value, Immediate *immediate)
{
    AffineBase base = tracker_base(tracker, value.base);
    *immediate = (Immediate){(int32_t)value.offset,
                             value.base == NO_BASE ? SECTION_CONSTANT : (int32_t)base.left, base.right};
    return value.base == NO_BASE || base.kind == BASE_SYMBOL;
}

const Instruction *tracker_base_instruction(const ValueTracker *tracker, Affine value)
{
    AffineBase base = tracker_base(tracker, value.base);
    return value.base != NO_BASE && base.kind == BASE_DEFINITION ? ssa_instruction(&tracker->ssa, base.left)
                                                                 : NULL;
}

/* Induction variables */

/* `self` is the definition's own value. */
static bool definition_steps(ValueTracker *tracker, uint32_t loop, Definition made, Affine self,
                             Induction *out)
{
    const Flow *flow = tracker->ssa.flow;
    if (made.kind == DEFINED_ON_ENTRY || !flow_loop_holds(flow, loop, made.block))
        return true;
    if (made.kind != DEFINED_BY_PHI || made.block != flow->loops[loop].header)
        return false;
    Affine start = common_input(tracker, made, false), next = common_input(tracker, made, true);
    *out = (Induction){start.base == NO_INDEX ? self : start, next.offset};
    return next.base == self.base;
}

bool tracker_induction(ValueTracker *tracker, uint32_t loop, Affine value, Induction *induction)
{
    AffineBase base = tracker_base(tracker, value.base);
    Affine self = {value.base, 0};
    Induction found = {self, 0}, right;
    if (value.base != NO_BASE && base.kind == BASE_DEFINITION) {
        if (!definition_steps(tracker, loop, ssa_definition(&tracker->ssa, base.left), self, &found))
            return false;
    } else if (base.kind == BASE_SHIFT) {
        if (!tracker_induction(tracker, loop, (Affine){base.left, 0}, &found))
            return false;
        found = (Induction){affine_shift(tracker, found.start, base.right), found.step << base.right};
    } else if (base.kind == BASE_SUM) {
        if (!tracker_induction(tracker, loop, (Affine){base.left, 0}, &found) ||
            !tracker_induction(tracker, loop, (Affine){base.right, 0}, &right))
            return false;
        found = (Induction){affine_add(tracker, found.start, right.start), found.step + right.step};
    }
    *induction = (Induction){{found.start.base, found.start.offset + value.offset}, found.step};
    return found.start.base != NO_INDEX;
}
