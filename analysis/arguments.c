/* Says what a call passes, in a form that means the same in the callee. */
#include "evaluation.h"

#include <math.h>

#include "tracker_private.h"

/* Fills in those that are still unknown. */
static void describe(const Evaluation *evaluation, uint32_t call, const Affine *formulas, ArgumentKind kind,
                     Arguments *arguments)
{
    Affine values[KNOWN_ARGUMENTS];
    for (unsigned a = 0; a < KNOWN_ARGUMENTS; a++) {
        Argument *argument = &arguments->items[a];
        if (formulas[a].base == NO_INDEX) {
            values[a] = formulas[a];
            continue;
        }
        Induction found;
        evaluate(evaluation, NO_INDEX, call, formulas[a], &found);
        Affine value = values[a] = found.start;
        unsigned anchor = 0;
        while (values[anchor].base != value.base)
            anchor++;
        Immediate known;
        if (argument->kind)
            continue;
        if (anchor < a && value.base != NO_BASE)
            *argument = (Argument){{(int32_t)(value.offset - values[anchor].offset), SECTION_CONSTANT, 0},
                                   (uint16_t)kind,
                                   (uint16_t)(FIRST_ARGUMENT_REGISTER + anchor)};
        else if (tracker_immediate(evaluation->tracker, value, &known))
            *argument = (Argument){known, (uint16_t)kind, NO_REGISTER};
    }
}

Arguments evaluate_arguments(const Evaluation *evaluation, uint32_t call, uint8_t wanted)
{
    ValueTracker *tracker = evaluation->tracker;
    Affine formulas[KNOWN_ARGUMENTS];
    for (unsigned a = 0; a < KNOWN_ARGUMENTS; a++) {
        uint8_t reg = (uint8_t)(FIRST_ARGUMENT_REGISTER + a);
        formulas[a] = wanted >> a & 1 ? affine_of_definition(tracker, ssa_before(&tracker->ssa, call, reg))
                                      : (Affine){NO_INDEX, 0};
    }
    Arguments arguments = {0};
    Evaluation exact = *evaluation;
    exact.iterations = NULL;
    exact.may_guess = false;
    describe(&exact, call, formulas, ARGUMENT_EXACT, &arguments);
    if (evaluation->may_guess)
        describe(evaluation, call, formulas, ARGUMENT_TYPICAL, &arguments);
    return arguments;
}

void arguments_blend(Arguments *mean, const Arguments *other, double share)
{
    for (unsigned a = 0; a < KNOWN_ARGUMENTS; a++) {
        Argument *own = &mean->items[a], next = other->items[a];
        if (!own->kind || !next.kind || own->anchor != next.anchor ||
            own->value.section != next.value.section || own->value.symbol != next.value.symbol) {
            *own = (Argument){0};
            continue;
        }
        own->kind = own->value.value == next.value.value ? MAXIMUM(own->kind, next.kind) : ARGUMENT_TYPICAL;
        own->value.value = (int32_t)round((1 - share) * own->value.value + share * next.value.value);
    }
}

void arguments_regard_as(Arguments *arguments, ArgumentKind kind)
{
    for (unsigned a = 0; a < KNOWN_ARGUMENTS; a++)
        if (arguments->items[a].kind)
            arguments->items[a].kind = (uint16_t)kind;
}

bool arguments_are_unknown(const Arguments *arguments)
{
    for (unsigned a = 0; a < KNOWN_ARGUMENTS; a++)
        if (arguments->items[a].kind)
            return false;
    return true;
}
