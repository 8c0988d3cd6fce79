/* The passes from a program to its timing. */
#include "analysis.h"

#include <stdlib.h>

#include "profile/sums.h"

bool function_is_selected(const Function *function, const TimingOptions *options)
{
    bool selected = !options->functions.count;
    for (uint32_t g = 0; g < options->functions.count; g++)
        selected |= function_matches(function, options->functions.items[g]);
    return selected;
}

static void resolve_settings(Analysis *analysis)
{
    const TimingOptions *options = analysis->options;
    analysis->forced = alloc_zeroed(analysis->program->instructions.count, sizeof *analysis->forced);
    for (uint32_t s = 0; s < options->branches.count; s++) {
        Place place = place_find(analysis->program, options->branches.items[s].place);
        IndexVector branches = {0};
        place_branches(analysis->program, &place, &branches);
        for (uint32_t i = 0; i < branches.count; i++)
            analysis->forced[branches.items[i]] =
                options->branches.items[s].value ? FORCED_TAKEN : FORCED_NOT_TAKEN;
        free(branches.items);
        place_free(&place);
    }
    analysis->trip_places = alloc_zeroed(options->trips.count, sizeof(Place));
    for (uint32_t s = 0; s < options->trips.count; s++)
        analysis->trip_places[s] = place_find(analysis->program, options->trips.items[s].place);
}

static void free_settings(Analysis *analysis)
{
    for (uint32_t s = 0; s < analysis->options->trips.count; s++)
        place_free(&analysis->trip_places[s]);
    free(analysis->trip_places);
    free(analysis->forced);
}

void subject_open(Subject *subject, const Analysis *analysis, uint32_t function)
{
    const Program *program = analysis->program;
    *subject = (Subject){.analysis = analysis,
                         .timing = analysis->timing,
                         .instructions = program->instructions.items,
                         .index = function,
                         .first = program->functions.items[function].first,
                         .first_loop = analysis->timing->loops.count};
    Flow *flow = &subject->flow;
    flow_build(flow, program, &program->functions.items[function]);
    subject->reach = ARENA_NEW(&flow->arena, double, flow->block_count);
    subject->route_counts = ARENA_NEW(&flow->arena, uint32_t, flow->block_count);
    find_open_blocks(subject);
    follow_hints(subject);
}

static bool *find_joined_functions(const Program *program)
{
    bool *is_joined = alloc_zeroed(program->functions.count, sizeof *is_joined);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        const Instruction *first = &program->instructions.items[function->first],
                          *end = first + function->count;
        for (const Instruction *at = first; at < end; at++) {
            uint32_t target = (uint32_t)at->immediate.value;
            if (at->immediate.section < 0 || !opcode_is_branch(at->opcode) ||
                (at->immediate.section == function->section && target >= first->address &&
                 target <= end[-1].address && !instruction_is_call(at, function->section)))
                continue;
            uint32_t to = program_function_at(program, at->immediate.section, target);
            if (to != NO_INDEX && program->functions.items[to].address != target)
                is_joined[to] = true;
        }
    }
    return is_joined;
}

/* Functions that are not selected are analysed too: they may be callers or callees of those that are. */
static void analyse_flow(const Analysis *analysis)
{
    Timing *timing = analysis->timing;
    for (uint32_t f = 0; f < analysis->program->functions.count; f++) {
        Subject subject;
        subject_open(&subject, analysis, f);
        time_loops(&subject);
        estimate_function(&subject);
        list_calls(&subject);
        if (analysis->options->advice && timing->functions[f].selected)
            advise_function(&subject);
        flow_free(&subject.flow);
    }
    estimate_program(timing);
    if (analysis->options->run)
        profile_sum(analysis->options->run, timing);
    rank_advice(timing);
    if (analysis->options->from)
        time_stretch(analysis);
}

void timing_compute(Timing *timing, const Program *program, const TimingOptions *options)
{
    *timing = (Timing){.program = program,
                       .machine = options->machine,
                       .run = options->run,
                       .default_trips = options->default_trips ? options->default_trips : DEFAULT_TRIPS};
    timing->slots = ARENA_NEW(&timing->arena, Slot, program->instructions.count);
    profile_init(&timing->estimate, program, false);
    timing->loop_of = ARENA_NEW(&timing->arena, uint32_t, program->instructions.count);
    timing->functions = ARENA_NEW(&timing->arena, FunctionTiming, program->functions.count);
    Analysis analysis = {.timing = timing, .program = program, .options = options};

    for (uint32_t f = 0; f < program->functions.count; f++)
        timing->functions[f].selected = function_is_selected(&program->functions.items[f], options);
    resolve_settings(&analysis);
    time_one_pass(&analysis);
    sum_lines(timing);
    if (!options->machine.classic) {
        analysis.is_joined = find_joined_functions(program);
        analyse_flow(&analysis);
    }
    state_assumptions(&analysis);
    free(analysis.is_joined);
    free_settings(&analysis);
}

void timing_free(Timing *timing)
{
    free(timing->lines.items);
    free(timing->loops.items);
    profile_free(&timing->estimate);
    free(timing->advice.items);
    free(timing->assumptions.items);
    free(timing->not_counted.items);
    arena_free(&timing->arena);
    *timing = (Timing){0};
}
