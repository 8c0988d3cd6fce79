/* Times the code between two places, from an idle pipeline, along the way with the fewest unlikely branches.
 */
#include <stdlib.h>

#include "sched/passes.h"
#include "sched/paths/forced.h"
#include "sched/paths/hint_flow.h"
#include "sched/paths/route.h"

/* The stretch ends just before `instruction`, or just after it. */
typedef struct {
    uint32_t instruction;
    bool included;
} StretchEnd;

/* How the search came to a block. */
typedef struct {
    bool is_reached;
    uint32_t from; /* a block, or NO_INDEX for the stretch's first step */
    const Edge *edge;
    uint32_t to;
} Approach;

typedef VECTOR(Approach) ApproachVector;

static bool is_likely(const FunctionContext *context, const Block *block, const Edge *edge)
{
    Pipeline pipeline;
    pipeline_init(&pipeline, context->timing->machine, context->flow.function->section, 0);
    assume_flow_hint(context, &pipeline, block_last(block));
    return block->edge_count == 1 ||
           edge->taken == is_likely_taken(context->whole, &pipeline, block_last(block));
}

static void add_ways(const FunctionContext *context, uint32_t b, uint32_t from, ApproachVector *likely,
                     ApproachVector *unlikely)
{
    const Block *block = &context->flow.blocks[b];
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (edge->to == NO_INDEX || !edge_is_allowed(context, b, edge))
            continue;
        ApproachVector *queue = is_likely(context, block, edge) ? likely : unlikely;
        VECTOR_PUSH(*queue, (Approach){true, from, edge, edge->to});
    }
}

/* Fills in how each block is reached from the end of `start`, trying all likely edges before the next other.
 */
static void find_ways(const FunctionContext *context, uint32_t start, Approach *ways)
{
    ApproachVector likely = {0}, unlikely = {0};
    add_ways(context, start, NO_INDEX, &likely, &unlikely);
    for (uint32_t next = 0; likely.count || next < unlikely.count;) {
        Approach way = likely.count ? likely.items[--likely.count] : unlikely.items[next++];
        if (ways[way.to].is_reached)
            continue;
        ways[way.to] = way;
        add_ways(context, way.to, way.to, &likely, &unlikely);
    }
    free(likely.items);
    free(unlikely.items);
}

static bool find_route(FunctionContext *context, uint32_t first, StretchEnd end, Route *route)
{
    Flow *flow = &context->flow;
    uint32_t start = flow_block_of(flow, first), goal = flow_block_of(flow, end.instruction);
    uint32_t past = end.instruction + end.included;
    if (start == goal && first < past) {
        VECTOR_PUSH(*route, (RouteStep){first, past - 1, NULL});
        return true;
    }
    Approach *ways = ARENA_NEW(&flow->arena, Approach, flow->block_count);
    find_ways(context, start, ways);
    if (!ways[goal].is_reached)
        return false;
    if (past > flow->blocks[goal].first)
        VECTOR_PUSH(*route, (RouteStep){flow->blocks[goal].first, past - 1, NULL});
    const Approach *way = &ways[goal];
    for (; way->from != NO_INDEX; way = &ways[way->from])
        VECTOR_PUSH(*route, step_through(flow, way->from, way->edge));
    VECTOR_PUSH(*route, (RouteStep){first, block_last(&flow->blocks[start]), way->edge});
    route_reverse(route);
    return true;
}

/* --to=LINE ends the stretch after that line, and --to=LABEL just before the label. */
static StretchEnd find_end(const Function *function, const NamedPlace *place)
{
    StretchEnd end = {NO_INDEX, place->is_line};
    for (uint32_t i = 0; i < place->instructions.count; i++)
        if (place->instructions.items[i] - function->first < function->count &&
            (place->is_line || end.instruction == NO_INDEX))
            end.instruction = place->instructions.items[i];
    if (end.instruction == NO_INDEX && place->ends_after - function->first < function->count)
        end = (StretchEnd){place->ends_after, true};
    return end;
}

static const char *time_between(const ProgramContext *whole, uint32_t first, const NamedPlace *to)
{
    Timing *timing = whole->timing;
    uint32_t function = program_function_of(whole->program, first);
    StretchEnd end = find_end(&whole->program->functions.items[function], to);
    if (end.instruction == NO_INDEX)
        return "its ends are in different functions";
    FunctionContext context;
    function_context_open(&context, whole, function);
    Route route = {0};
    SlotVector slots = {0};
    if (find_route(&context, first, end, &route)) {
        Pipeline pipeline;
        pipeline_init(&pipeline, timing->machine, context.flow.function->section, 0);
        assume_flow_hint(&context, &pipeline, first);
        route_run(&context, &pipeline, &route, &slots);
        timing->stretch = ARENA_NEW(&timing->arena, Schedule, 1);
        *timing->stretch = route_schedule(&timing->arena, whole->program, &route, &slots, 1);
        schedule_keep_slots(timing->stretch, &timing->arena, &slots);
    }
    free(route.items);
    free(slots.items);
    flow_free(&context.flow);
    return timing->stretch ? NULL : "no path leads from the one to the other";
}

void time_stretch(const ProgramContext *whole)
{
    const Program *program = whole->program;
    NamedPlace from = place_find(program, whole->options->from), to = place_find(program, whole->options->to);
    for (uint32_t i = 0; i < from.instructions.count && (to.instructions.count || to.ends_after != NO_INDEX);
         i++) {
        uint32_t first = from.instructions.items[i];
        if (!whole->timing->functions[program_function_of(program, first)].selected)
            continue;
        whole->timing->stretch_problem = time_between(whole, first, &to);
        break;
    }
    place_free(&from);
    place_free(&to);
}
