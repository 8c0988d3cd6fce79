/* How often each loop goes round: as the user says, as the optimizer recorded, or by default. The
 * estimate improves on the default. */
#include "sched/loops/loops.h"

#include <math.h>
#include <stdlib.h>

#include "sched/paths/forced.h"
#include "sched/paths/hint_flow.h"

/* The iterations that end in a kernel's prologue, each with its test; 0 for any other loop. */
static uint64_t prologue_trips(const FunctionContext *context, const LoopTiming *loop)
{
    uint64_t tests = 0;
    for (uint32_t i = loop->prologue; i < loop->header; i++)
        tests += opcode_is_conditional(context->instructions[i].opcode);
    return tests;
}

/* `trips` is the count of the loop as its author wrote it. A pipelined loop runs some of those in its
 * prologue, and the rest in its kernel, several at a time. */
static void set_trips(const FunctionContext *context, LoopTiming *loop, double trips, Basis basis)
{
    loop->trips_basis = basis;
    loop->original_trips = (uint64_t)round(trips);
    double passes = fmax(trips - (double)prologue_trips(context, loop), 0) / loop->unrolled;
    loop->trips = (uint64_t)ceil(passes);
    /* A kernel can be left in the middle of a pass. */
    loop->passes = loop->mark && loop->mark->is_marked ? passes : ceil(passes);
}

/* With too few trips to reach the kernel, the test of the last one leaves the prologue. */
static void force_early_exit(const FunctionContext *context, const LoopTiming *loop)
{
    uint64_t left = loop->original_trips;
    for (uint32_t i = loop->prologue; i < loop->header && left; i++)
        if (opcode_is_conditional(context->instructions[i].opcode) && --left == 0)
            context->whole->forced[i] = FORCED_TAKEN;
}

static void apply_given_trips(const FunctionContext *context)
{
    const ProgramContext *whole = context->whole;
    IndexVector loops = {0};
    for (uint32_t s = 0; s < whole->options->trips.count; s++) {
        loops.count = 0;
        place_loops(context->timing, &whole->trip_places[s], context->index, &loops);
        for (uint32_t i = 0; i < loops.count; i++) {
            LoopTiming *loop = &context->timing->loops.items[loops.items[i]];
            set_trips(context, loop, (double)whole->options->trips.items[s].value, BASIS_GIVEN);
            loop->trips_are_guessed = false;
        }
    }
    free(loops.items);
}

void count_loops(FunctionContext *context)
{
    for (uint32_t l = 0; l < context->flow.loop_count; l++) {
        LoopTiming *loop = context_loop(context, l);
        const LoopMark *mark = loop->mark;
        bool is_recorded =
            mark && mark->trips > 0 && !(mark->doubt && context->whole->options->default_trips);
        if (is_recorded)
            set_trips(context, loop, mark->trips, mark->doubt ? BASIS_ASSUMED : BASIS_DERIVED);
        else
            set_trips(context, loop, (double)context->timing->default_trips, BASIS_ASSUMED);
        loop->trips_are_guessed = !is_recorded || mark->doubt > 1;
        loop->trips_are_marked = is_recorded || loop->kernel;
    }
    apply_given_trips(context);

    bool skips_kernel = false;
    for (uint32_t l = 0; l < context->flow.loop_count; l++) {
        force_early_exit(context, context_loop(context, l));
        skips_kernel |= !context_loop(context, l)->trips;
    }
    if (skips_kernel) {
        find_open_blocks(context);
        follow_hints(context);
    }
}
