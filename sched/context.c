/* Sets up what the passes work on. */
#include "sched/context.h"

#include <stdlib.h>

#include "label_jumps.h"
#include "sched/paths/forced.h"
#include "sched/paths/hint_flow.h"
#include "sched/paths/jumps.h"

bool function_is_selected(const Function *function, const TimingOptions *options)
{
    bool selected = !options->functions.count;
    for (uint32_t g = 0; g < options->functions.count; g++)
        selected |= function_matches(function, options->functions.items[g]);
    return selected;
}

void program_context_open(ProgramContext *whole, Timing *timing, const TimingOptions *options)
{
    *whole = (ProgramContext){.timing = timing, .program = timing->program, .options = options};
    find_jumps(whole);
    whole->forced = alloc_zeroed(whole->program->instructions.count, sizeof *whole->forced);
    for (uint32_t s = 0; s < options->branches.count; s++) {
        NamedPlace place = place_find(whole->program, options->branches.items[s].place);
        IndexVector branches = {0};
        place_branches(whole->program, &place, &branches);
        for (uint32_t i = 0; i < branches.count; i++)
            whole->forced[branches.items[i]] =
                options->branches.items[s].value ? FORCED_TAKEN : FORCED_NOT_TAKEN;
        free(branches.items);
        place_free(&place);
    }
    whole->trip_places = alloc_zeroed(options->trips.count, sizeof(NamedPlace));
    for (uint32_t s = 0; s < options->trips.count; s++)
        whole->trip_places[s] = place_find(whole->program, options->trips.items[s].place);
}

void program_context_close(ProgramContext *whole)
{
    for (uint32_t s = 0; s < whole->options->trips.count; s++)
        place_free(&whole->trip_places[s]);
    free(whole->trip_places);
    free(whole->forced);
    free(whole->is_joined);
    free(whole->jumps.items);
}

void function_context_survey(FunctionContext *context, const ProgramContext *whole, uint32_t function)
{
    const Program *program = whole->program;
    *context = (FunctionContext){.whole = whole,
                                 .timing = whole->timing,
                                 .instructions = program->instructions.items,
                                 .index = function,
                                 .first = program->functions.items[function].first,
                                 .first_loop = whole->timing->functions[function].first_loop};
    flow_build_through_labels(&context->flow, program, &program->functions.items[function],
                              (FlowCuts){.jumps = &whole->jumps, .repeats = whole->options->repeats},
                              &whole->links);
}

void function_context_open(FunctionContext *context, const ProgramContext *whole, uint32_t function)
{
    function_context_survey(context, whole, function);
    Flow *flow = &context->flow;
    context->reach = ARENA_NEW(&flow->arena, double, flow->block_count);
    context->route_counts = ARENA_NEW(&flow->arena, uint32_t, flow->block_count);
    find_open_blocks(context);
    follow_hints(context);
}
