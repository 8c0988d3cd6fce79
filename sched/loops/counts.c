/* How often each loop goes round: as the user says, as its code shows, or by default. */
#include "sched/loops/loops.h"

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
static void set_trips(const FunctionContext *context, LoopTiming *loop, uint64_t trips, Basis basis)
{
    loop->trips_basis = basis;
    loop->original_trips = trips;
    uint64_t left = trips - MINIMUM(trips, prologue_trips(context, loop));
    loop->trips = left ? (left - 1) / loop->unrolled + 1 : 0;
    /* A kernel can be left in the middle of a pass. */
    loop->passes =
        loop->kernel && loop->kernel->is_marked ? (double)left / loop->unrolled : (double)loop->trips;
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
        for (uint32_t i = 0; i < loops.count; i++)
            set_trips(context, &context->timing->loops.items[loops.items[i]],
                      whole->options->trips.items[s].value, BASIS_GIVEN);
    }
    free(loops.items);
}

void count_loops(FunctionContext *context)
{
    for (uint32_t l = 0; l < context->flow.loop_count; l++) {
        LoopTiming *loop = context_loop(context, l);
        if (loop->kernel && loop->kernel->trips)
            set_trips(context, loop, loop->kernel->trips, BASIS_DERIVED);
        else
            set_trips(context, loop, context->timing->default_trips, BASIS_ASSUMED);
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

void set_derived_trips(const FunctionContext *context, LoopTiming *loop, uint64_t trips)
{
    /* An unrolled kernel's test would give its passes, and not the original's trips. */
    if (trips && loop->trips_basis != BASIS_GIVEN && loop->unrolled == 1)
        set_trips(context, loop, prologue_trips(context, loop) + trips, BASIS_DERIVED);
}
