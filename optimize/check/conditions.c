/* The few instructions whose meaning the checker must know, to follow a branch's condition into a mask or
 * into another test. */
#include "optimize/check/conditions.h"

/* Bounds the instructions that one question looks at. */
enum { MAX_STEPS = 64 };

void conditions_note_maker(PathConditions *conditions, uint32_t term, const Instruction *maker)
{
    while (conditions->makers.count <= term)
        VECTOR_PUSH(conditions->makers, NULL);
    conditions->makers.items[term] = maker;
}

static const Instruction *maker_of(const PathConditions *conditions, uint32_t term)
{
    return term < conditions->makers.count ? conditions->makers.items[term] : NULL;
}

/* How many of the preferred word's lowest bits are sure to be alike. */
static unsigned bits_alike(const Instruction *maker)
{
    switch (maker ? maker->opcode->id : OP_NOP) {
    case OP_CEQ:
    case OP_CEQI:
    case OP_CGT:
    case OP_CGTI:
    case OP_CLGT:
    case OP_CLGTI:
    case OP_FCEQ:
    case OP_FCGT:
    case OP_FCMEQ:
    case OP_FCMGT:
        return 32;
    case OP_CEQH:
    case OP_CEQHI:
    case OP_CGTH:
    case OP_CGTHI:
    case OP_CLGTH:
    case OP_CLGTHI:
        return 16;
    default:
        return 1;
    }
}

static Truth opposite(Truth truth)
{
    return truth == TRUTH_UNKNOWN ? truth : truth == TRUTH_ZERO ? TRUTH_NONZERO : TRUTH_ZERO;
}

static Truth stated_truth(const PathConditions *conditions, uint32_t term, bool on_halfword)
{
    for (uint32_t i = 0; i < conditions->known.count; i++) {
        const Condition *known = &conditions->known.items[i];
        if (known->term == term &&
            (known->on_halfword == on_halfword || bits_alike(maker_of(conditions, term)) == 32))
            return known->truth;
    }
    return TRUTH_UNKNOWN;
}

static Truth derive(const PathConditions *conditions, uint32_t term, bool on_halfword, unsigned *steps)
{
    Truth stated = stated_truth(conditions, term, on_halfword);
    const Instruction *maker = maker_of(conditions, term);
    if (stated != TRUTH_UNKNOWN || !maker || ++*steps > MAX_STEPS)
        return stated;
    const uint32_t *operands = conditions->table->terms.items[term].key.arguments;
    bool has_zero = maker->immediate.section == SECTION_CONSTANT && !maker->immediate.value;
    if (has_zero && instruction_is(maker, OP_CEQI))
        return opposite(derive(conditions, operands[0], false, steps));
    if (has_zero && instruction_is(maker, OP_CEQHI) && on_halfword)
        return opposite(derive(conditions, operands[0], true, steps));
    if (instruction_is(maker, OP_XSHW))
        return derive(conditions, operands[0], true, steps);
    if (!instruction_is(maker, OP_OR))
        return TRUTH_UNKNOWN;
    Truth a = derive(conditions, operands[0], on_halfword, steps);
    Truth b = derive(conditions, operands[1], on_halfword, steps);
    return a == TRUTH_NONZERO || b == TRUTH_NONZERO ? TRUTH_NONZERO : a == b ? a : TRUTH_UNKNOWN;
}

Truth truth_of(const PathConditions *conditions, uint32_t term, bool on_halfword)
{
    unsigned steps = 0;
    return derive(conditions, term, on_halfword, &steps);
}

/* fsm widens each of the four lowest bits to a word. */
Truth truth_of_mask(const PathConditions *conditions, uint32_t term)
{
    const Instruction *maker = maker_of(conditions, term);
    if (!maker || !instruction_is(maker, OP_FSM))
        return TRUTH_UNKNOWN;
    uint32_t bits = conditions->table->terms.items[term].key.arguments[0];
    return bits_alike(maker_of(conditions, bits)) >= 16 ? truth_of(conditions, bits, true) : TRUTH_UNKNOWN;
}
