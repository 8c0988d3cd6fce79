/* Sums a profile's instructions and calls by function, loop and source line. */
#include "sums.h"

#include <stdlib.h>

static void add_instruction(CostSum *sum, InstructionProfile instruction)
{
    sum->instructions += instruction.count;
    sum->cycles += instruction.cycles;
    sum->most_runs = MAXIMUM(sum->most_runs, instruction.count);
}

static void add_sum(CostSum *sum, const CostSum *part)
{
    sum->instructions += part->instructions;
    sum->cycles += part->cycles;
    sum->callee_cycles += part->callee_cycles;
    sum->most_runs = MAXIMUM(sum->most_runs, part->most_runs);
}

static void add_breakdown(Breakdown *sum, const Breakdown *part)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum->causes[cause] += part->causes[cause];
    sum->made_wait += part->made_wait;
    sum->taken += part->taken;
    sum->missed += part->missed;
}

static void sum_function(Profile *profile, const Timing *timing, uint32_t index)
{
    const Function *function = &timing->program->functions.items[index];
    FunctionProfile *result = &profile->functions[index];
    CostSum sum = {0};
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        uint32_t loop = timing->loop_of[i];
        add_instruction(&sum, profile->instructions[i]);
        result->uncounted += profile->instructions[i].count == 0;
        if (loop != NO_INDEX)
            add_instruction(&profile->loops[loop].cost, profile->instructions[i]);
        if (!profile->breakdowns)
            continue;
        add_breakdown(&profile->function_breakdowns[index], &profile->breakdowns[i]);
        add_breakdown(&profile->whole_breakdown, &profile->breakdowns[i]);
        if (loop != NO_INDEX)
            add_breakdown(&profile->loops[loop].breakdown, &profile->breakdowns[i]);
    }
    result->total_self = sum.cycles;
    result->instructions = sum.instructions;
    add_sum(&profile->whole, &sum);
    if (timing->functions[index].selected)
        add_sum(&profile->selected, &sum);
}

static void sum_calls(Profile *profile, const Timing *timing)
{
    for (uint32_t c = 0; c < profile->calls.count; c++) {
        const Call *call = &profile->calls.items[c];
        FunctionProfile *caller = &profile->functions[call->caller];
        if (!caller->call_count++)
            caller->first_call = c;
        if (!call->is_recursive && timing->loop_of[call->instruction] != NO_INDEX)
            profile->loops[timing->loop_of[call->instruction]].cost.callee_cycles += call->total_cycles;
    }
}

void profile_sum_lines(const Profile *profile, const Timing *timing, const uint32_t *line_of, CostSum *costs,
                       Breakdown *breakdowns)
{
    for (uint32_t f = 0; f < timing->program->functions.count; f++) {
        const Function *function = &timing->program->functions.items[f];
        for (uint32_t i = function->first;
             timing->functions[f].selected && i < function->first + function->count; i++) {
            add_instruction(&costs[line_of[i]], profile->instructions[i]);
            if (breakdowns)
                add_breakdown(&breakdowns[line_of[i]], &profile->breakdowns[i]);
        }
    }
    for (uint32_t c = 0; c < profile->calls.count; c++) {
        const Call *call = &profile->calls.items[c];
        if (!call->is_recursive && timing->functions[call->caller].selected)
            costs[line_of[call->instruction]].callee_cycles += call->total_cycles;
    }
}

/* Gives the costs of the selected functions' lines, and their breakdowns if the profile has any. */
static CostSum *sum_by_line(Profile *profile, const Timing *timing, uint32_t count, const uint32_t *line_of,
                            Breakdown **breakdowns)
{
    CostSum *sums = ARENA_NEW(&profile->arena, CostSum, count);
    *breakdowns = profile->breakdowns ? ARENA_NEW(&profile->arena, Breakdown, count) : NULL;
    profile_sum_lines(profile, timing, line_of, sums, *breakdowns);
    return sums;
}

static bool loop_holds(const Timing *timing, uint32_t loop, uint32_t instruction)
{
    uint32_t inner = timing->loop_of[instruction];
    while (inner != NO_INDEX && timing->loops.items[inner].depth > timing->loops.items[loop].depth)
        inner = timing->loops.items[inner].parent;
    return inner == loop;
}

/* Every run of a header counts as an entry at first. This takes back those that come from inside the loop,
 * and adds the entries that pass the header by. */
static void follow_edge(Profile *profile, const Timing *timing, EdgeProfile edge)
{
    for (uint32_t l = timing->loop_of[edge.to]; l != NO_INDEX; l = timing->loops.items[l].parent) {
        bool to_header = timing->loops.items[l].header == edge.to;
        if (loop_holds(timing, l, edge.from)) {
            profile->loops[l].entries -= to_header ? edge.count : 0;
            return;
        }
        profile->loops[l].entries += to_header ? 0 : edge.count;
    }
}

static void count_trips(Profile *profile, const Timing *timing)
{
    const Program *program = timing->program;
    for (uint32_t l = 0; l < timing->loops.count; l++)
        profile->loops[l].entries = profile->loops[l].iterations =
            profile->instructions[timing->loops.items[l].header].count;
    for (uint32_t e = 0; e < profile->edges.count; e++)
        follow_edge(profile, timing, profile->edges.items[e]);

    /* The runs of an instruction that no taken edge explains come from the word before it. */
    double *by_branch = alloc_zeroed(program->instructions.count, sizeof *by_branch);
    for (uint32_t e = 0; e < profile->edges.count; e++)
        by_branch[profile->edges.items[e].to] += profile->edges.items[e].count;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        for (uint32_t i = function->first + 1; i < function->first + function->count; i++)
            if (timing->loop_of[i] != NO_INDEX)
                follow_edge(profile, timing,
                            (EdgeProfile){i - 1, i, profile->instructions[i].count - by_branch[i]});
    }
    free(by_branch);
}

/* A stretch may hold the work of a call or a loop without its start. */
static double mean(double sum, double count)
{
    return sum / MAXIMUM(count, 1);
}

/* A run counts totals, where the estimate starts from one call. */
static void divide_by_calls(Profile *run, const Timing *timing)
{
    for (uint32_t f = 0; f < timing->program->functions.count; f++) {
        FunctionProfile *function = &run->functions[f];
        function->self = mean(function->total_self, function->calls);
        function->inclusive = mean(function->total_inclusive, function->calls);
    }
    for (uint32_t c = 0; c < run->calls.count; c++) {
        Call *call = &run->calls.items[c];
        call->count = mean(call->total_count, run->functions[call->caller].calls);
    }
}

void profile_sum(Profile *profile, const Timing *timing)
{
    uint32_t function_count = timing->program->functions.count;
    profile->loops = ARENA_NEW(&profile->arena, LoopProfile, timing->loops.count);
    profile->lines =
        sum_by_line(profile, timing, timing->lines.count, timing->line_of, &profile->line_breakdowns);
    profile->compiled_lines = profile->lines;
    profile->compiled_line_breakdowns = profile->line_breakdowns;
    if (timing->compiled_line_of != timing->line_of)
        profile->compiled_lines = sum_by_line(profile, timing, timing->compiled_lines.count,
                                              timing->compiled_line_of, &profile->compiled_line_breakdowns);
    if (profile->breakdowns)
        profile->function_breakdowns = ARENA_NEW(&profile->arena, Breakdown, function_count);
    for (uint32_t f = 0; f < function_count; f++) {
        profile->functions[f].call_count = 0;
        sum_function(profile, timing, f);
    }
    sum_calls(profile, timing);
    count_trips(profile, timing);
    if (profile->is_run)
        divide_by_calls(profile, timing);

    /* An inner loop comes after the one around it. */
    for (uint32_t l = timing->loops.count; l--;) {
        LoopProfile *loop = &profile->loops[l];
        loop->trips = mean(loop->iterations, loop->entries);
        loop->per_iteration = mean(loop->cost.cycles, loop->iterations);
        uint32_t parent = timing->loops.items[l].parent;
        if (parent == NO_INDEX)
            continue;
        add_sum(&profile->loops[parent].cost, &loop->cost);
        add_breakdown(&profile->loops[parent].breakdown, &loop->breakdown);
    }
}
