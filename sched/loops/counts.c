/* How often each loop goes round: as the user says, as its code shows, or by default. */
#include "sched/loops/counts.h"

#include <stdlib.h>

/* `trips` is the count of the loop as its author wrote it. A pipelined loop runs some of those in its
 * prologue, and the rest in its kernel, several at a time. */
static void set_trips(const Subject *subject, LoopTiming *loop, uint64_t trips, Basis basis)
{
    loop->trips_basis = basis;
    loop->original_trips = trips;
    uint64_t left = trips;
    for (uint32_t i = loop->prologue; i < loop->header && left; i++)
        left -= opcode_is_conditional(subject->instructions[i].opcode);
    loop->trips = left ? (left - 1) / loop->unrolled + 1 : 0;
    /* A kernel can be left in the middle of a pass. */
    loop->passes =
        loop->kernel && loop->kernel->is_marked ? (double)left / loop->unrolled : (double)loop->trips;
}

/* With too few trips to reach the kernel, the test of the last one leaves the prologue. */
static void force_early_exit(const Subject *subject, const LoopTiming *loop)
{
    uint64_t left = loop->original_trips;
    for (uint32_t i = loop->prologue; i < loop->header && left; i++)
        if (opcode_is_conditional(subject->instructions[i].opcode) && --left == 0)
            subject->analysis->forced[i] = FORCED_TAKEN;
}

static void apply_given_trips(const Subject *subject)
{
    const Analysis *analysis = subject->analysis;
    IndexVector loops = {0};
    for (uint32_t s = 0; s < analysis->options->trips.count; s++) {
        loops.count = 0;
        place_loops(subject->timing, &analysis->trip_places[s], subject->index, &loops);
        for (uint32_t i = 0; i < loops.count; i++)
            set_trips(subject, &subject->timing->loops.items[loops.items[i]],
                      analysis->options->trips.items[s].value, BASIS_GIVEN);
    }
    free(loops.items);
}

void count_loops(Subject *subject)
{
    for (uint32_t l = 0; l < subject->flow.loop_count; l++) {
        LoopTiming *loop = subject_loop(subject, l);
        if (loop->kernel && loop->kernel->trips)
            set_trips(subject, loop, loop->kernel->trips, BASIS_DERIVED);
        else
            set_trips(subject, loop, subject->timing->default_trips, BASIS_ASSUMED);
    }
    apply_given_trips(subject);

    bool skips_kernel = false;
    for (uint32_t l = 0; l < subject->flow.loop_count; l++) {
        force_early_exit(subject, subject_loop(subject, l));
        skips_kernel |= !subject_loop(subject, l)->trips;
    }
    if (skips_kernel) {
        find_open_blocks(subject);
        follow_hints(subject);
    }
}

void set_derived_trips(const Subject *subject, LoopTiming *loop, uint64_t trips)
{
    if (!trips || loop->trips_basis == BASIS_GIVEN)
        return;
    /* What a kernel's own test shows is its passes. */
    for (uint32_t i = loop->prologue; i < loop->header; i++)
        trips += opcode_is_conditional(subject->instructions[i].opcode);
    if (loop->unrolled == 1)
        set_trips(subject, loop, trips, BASIS_DERIVED);
}
