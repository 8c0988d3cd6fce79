/* Advises on a program, from its costliest function down, until the work allowed for trials is spent. */
#include <math.h>
#include <stdlib.h>

#include "sched/advice/findings.h"
#include "sched/passes.h"
#include "sched/transfers/transfer_advice.h"

enum { TRIAL_BUDGET = 4000000 };  /* in instructions timed */
enum { LONGEST_ADVISED = 16384 }; /* a function; a copy takes some 500 bytes for each instruction */

static bool is_small(const HotSpot *spot, const Advice *advice)
{
    return !advice->cure_count && advice->estimated_cycles * MINOR_SHARE < spot->cycles;
}

/* Makes one finding of a loop's small losses that have no cure. */
static void fold_small_losses(const HotSpot *spot, uint32_t first)
{
    Timing *timing = spot->timing;
    Advice small = {.kind = ADVICE_SMALL_LOSSES, .instruction = spot->loop->header, .related = NO_INDEX};
    uint32_t kept = first, places = 0;
    for (uint32_t i = first; i < timing->advice.count; i++)
        places += is_small(spot, &timing->advice.items[i]);
    if (places < 2)
        return;
    for (uint32_t i = first; i < timing->advice.count; i++) {
        if (is_small(spot, &timing->advice.items[i]))
            small.gap_cycles += timing->advice.items[i].gap_cycles;
        else
            timing->advice.items[kept++] = timing->advice.items[i];
    }
    timing->advice.count = kept;
    small.problem = SAY(spot, "this loop has %u more small losses", places);
    advise(spot, small);
}

static void advise_on_spot(HotSpot *spot)
{
    uint32_t first = spot->timing->advice.count;
    divide_gap(spot);
    if (advise_on_division(spot))
        return;
    for (uint32_t i = 0; i < spot->code.count; i++) {
        advise_on_branch(spot, spot->code.items[i]);
        advise_on_late_hint(spot, spot->code.items[i]);
        advise_on_waits(spot, spot->code.items[i]);
    }
    advise_on_stalls(spot);
    advise_on_accumulator(spot);
    advise_on_idioms(spot);
    if (spot->loop)
        fold_small_losses(spot, first);
}

/* By loop, and last what lies outside them. */
static HotSpot *find_spots(Timing *timing, Baseline *base, uint32_t function)
{
    const Flow *flow = base->flow;
    HotSpot *spots = ARENA_NEW(&base->arena, HotSpot, flow->loop_count + 1);
    bool keeps_hintless = callers_keep_hints(flow->program, base->profile, function);
    *base->budget -= base->profile->calls.count / 16;
    Breakdown *lost = ARENA_NEW(&base->arena, Breakdown, flow->function->count);
    for (uint32_t l = 0; l <= flow->loop_count; l++) {
        HotSpot *spot = &spots[l];
        *spot = (HotSpot){timing, base, flow, function, keeps_hintless, NO_INDEX, .lost = lost};
        spot->passes = MAXIMUM(base->profile->functions[function].calls, 1);
        if (l < flow->loop_count) {
            spot->flow_loop = l;
            spot->loop = &timing->loops.items[timing->functions[function].first_loop + l];
            spot->passes = runs_of_instruction(spot, spot->loop->header);
        }
    }
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        HotSpot *spot = &spots[MINIMUM(block->loop, flow->loop_count)];
        double runs = runs_of_instruction(spot, block->first);
        if (runs > 0)
            VECTOR_PUSH(spot->blocks, b);
        spot->has_choices |= runs > 0 && fabs(runs - spot->passes) > spot->passes / MINOR_SHARE;
        for (uint32_t i = block->first; i <= block_last(block) && runs_of_instruction(spot, i) > 0; i++) {
            VECTOR_PUSH(spot->code, i);
            spot->cycles += base->profile->instructions[i].cycles - cycles_lost(spot, i, CAUSE_DMA_WAIT) -
                            cycles_lost(spot, i, CAUSE_CHANNEL_WAIT);
        }
    }
    return spots;
}

static int compare_spots(const void *left, const void *right)
{
    const HotSpot *a = left, *b = right;
    return a->cycles != b->cycles ? ORDER(b->cycles, a->cycles) : ORDER(a->flow_loop, b->flow_loop);
}

static void advise_function(const ProgramContext *whole, uint32_t function, const Profile *profile,
                            const Registers *preserved, int64_t *budget)
{
    Timing *timing = whole->timing;
    FunctionContext context;
    function_context_survey(&context, whole, function);
    Baseline base;
    baseline_open(&base, &context.flow, profile, timing->machine, budget);
    base.preserved = preserved;
    HotSpot *spots = find_spots(timing, &base, function), *end = spots + context.flow.loop_count + 1;
    double cycles = 0;
    for (const HotSpot *spot = spots; spot < end; spot++)
        cycles += spot->cycles;
    sort_items(spots, (size_t)(end - spots), sizeof *spots, compare_spots);
    for (HotSpot *spot = spots; spot < end; spot++) {
        /* Minor spots get only the first half of the budget. */
        bool is_worth =
            spot == spots || *budget > (spot->cycles * MINOR_SHARE >= cycles ? 0 : TRIAL_BUDGET / 2);
        if (is_worth && spot->passes > 0 && spot->cycles > 0)
            advise_on_spot(spot);
        free(spot->blocks.items);
        free(spot->code.items);
    }
    baseline_close(&base);
    flow_free(&context.flow);
}

typedef struct {
    double cycles;
    uint32_t function;
} FunctionCost;

static int compare_costs(const void *left, const void *right)
{
    const FunctionCost *a = left, *b = right;
    return a->cycles != b->cycles ? ORDER(b->cycles, a->cycles) : ORDER(a->function, b->function);
}

static int compare_advice(const void *left, const void *right)
{
    const Advice *a = left, *b = right;
    if (a->estimated_cycles != b->estimated_cycles)
        return ORDER(b->estimated_cycles, a->estimated_cycles);
    return a->instruction != b->instruction ? ORDER(a->instruction, b->instruction)
           : a->kind != b->kind             ? ORDER(a->kind, b->kind)
                                            : ORDER(a->related, b->related);
}

void advise_program(const ProgramContext *whole)
{
    Timing *timing = whole->timing;
    VECTOR(FunctionCost) costs = {0};
    for (uint32_t f = 0; f < whole->program->functions.count; f++) {
        double cycles = timing_profile(timing)->functions[f].total_self;
        if (timing->functions[f].selected && (cycles > 0 || !timing->run)) {
            VECTOR_PUSH(costs, (FunctionCost){cycles, f});
            advise_on_hint_faults(timing, f);
        }
    }
    sort_items(costs.items, costs.count, sizeof(FunctionCost), compare_costs);
    Registers *preserved = find_preserved_registers(whole->program);
    int64_t budget = TRIAL_BUDGET;
    Arena arena = {0};
    Profile profile = profile_for_walks(&arena, timing_profile(timing));
    bool is_partial = false;
    for (uint32_t i = 0; i < costs.count && budget > 0; i++) {
        if (whole->program->functions.items[costs.items[i].function].count > LONGEST_ADVISED)
            is_partial = true;
        else
            advise_function(whole, costs.items[i].function, &profile, preserved, &budget);
    }
    if (is_partial || budget <= TRIAL_BUDGET / 2)
        VECTOR_PUSH(timing->assumptions, "The work on advice is bounded, so cheaper code and huge functions "
                                         "may have none; --function chooses the code.");
    arena_free(&arena);
    free(preserved);
    free(costs.items);
    advise_on_transfers(timing);
    sort_items(timing->advice.items, timing->advice.count, sizeof(Advice), compare_advice);
}
