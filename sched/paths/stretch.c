/* Times the code between two places, from an idle pipeline, along the way with the fewest unlikely branches.
 */
#include "sched/paths/route.h"

#include <stdlib.h>

/* The stretch ends just before `instruction`, or just after it. */
typedef struct {
    uint32_t instruction;
    bool included;
} End;

typedef struct {
    bool is_reached;
    uint32_t from; /* a block, or NO_INDEX for the stretch's first step */
    const Edge *edge;
    uint32_t to;
} Way;

typedef VECTOR(Way) WayVector;

static bool is_likely(const Subject *subject, const Block *block, const Edge *edge)
{
    Pipeline pipeline;
    pipeline_init(&pipeline, subject->timing->machine, subject->flow.function->section, 0);
    assume_flow_hint(subject, &pipeline, block_last(block));
    return block->edge_count == 1 ||
           edge->taken == is_likely_taken(subject->analysis, &pipeline, block_last(block));
}

static void add_ways(const Subject *subject, uint32_t b, uint32_t from, WayVector *likely,
                     WayVector *unlikely)
{
    const Block *block = &subject->flow.blocks[b];
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (edge->to == NO_INDEX || !edge_is_allowed(subject, b, edge))
            continue;
        WayVector *queue = is_likely(subject, block, edge) ? likely : unlikely;
        VECTOR_PUSH(*queue, (Way){true, from, edge, edge->to});
    }
}

/* Fills in how each block is reached from the end of `start`, trying all likely edges before the next other.
 */
static void find_ways(const Subject *subject, uint32_t start, Way *ways)
{
    WayVector likely = {0}, unlikely = {0};
    add_ways(subject, start, NO_INDEX, &likely, &unlikely);
    for (uint32_t next = 0; likely.count || next < unlikely.count;) {
        Way way = likely.count ? likely.items[--likely.count] : unlikely.items[next++];
        if (ways[way.to].is_reached)
            continue;
        ways[way.to] = way;
        add_ways(subject, way.to, way.to, &likely, &unlikely);
    }
    free(likely.items);
    free(unlikely.items);
}

static bool find_route(Subject *subject, uint32_t first, End end, Route *route)
{
    Flow *flow = &subject->flow;
    uint32_t start = flow_block_of(flow, first), goal = flow_block_of(flow, end.instruction);
    uint32_t past = end.instruction + end.included;
    if (start == goal && first < past) {
        VECTOR_PUSH(*route, (Step){first, past - 1, NULL});
        return true;
    }
    Way *ways = ARENA_NEW(&flow->arena, Way, flow->block_count);
    find_ways(subject, start, ways);
    if (!ways[goal].is_reached)
        return false;
    if (past > flow->blocks[goal].first)
        VECTOR_PUSH(*route, (Step){flow->blocks[goal].first, past - 1, NULL});
    const Way *way = &ways[goal];
    for (; way->from != NO_INDEX; way = &ways[way->from])
        VECTOR_PUSH(*route, step_through(flow, way->from, way->edge));
    VECTOR_PUSH(*route, (Step){first, block_last(&flow->blocks[start]), way->edge});
    route_reverse(route);
    return true;
}

/* A line is included, and a label is not. */
static End find_end(const Function *function, const Place *place)
{
    End end = {NO_INDEX, place->is_line};
    for (uint32_t i = 0; i < place->instructions.count; i++)
        if (place->instructions.items[i] - function->first < function->count &&
            (place->is_line || end.instruction == NO_INDEX))
            end.instruction = place->instructions.items[i];
    if (end.instruction == NO_INDEX && place->ends_after - function->first < function->count)
        end = (End){place->ends_after, true};
    return end;
}

static const char *time_between(const Analysis *analysis, uint32_t first, const Place *to)
{
    Timing *timing = analysis->timing;
    uint32_t function = program_function_of(analysis->program, first);
    End end = find_end(&analysis->program->functions.items[function], to);
    if (end.instruction == NO_INDEX)
        return "its ends are in different functions";
    Subject subject;
    subject_open(&subject, analysis, function);
    Route route = {0};
    SlotVector slots = {0};
    if (find_route(&subject, first, end, &route)) {
        Pipeline pipeline;
        pipeline_init(&pipeline, timing->machine, subject.flow.function->section, 0);
        assume_flow_hint(&subject, &pipeline, first);
        route_run(&subject, &pipeline, &route, &slots);
        timing->stretch = ARENA_NEW(&timing->arena, Schedule, 1);
        *timing->stretch = route_schedule(&timing->arena, analysis->program, &route, &slots, 1);
    }
    free(route.items);
    free(slots.items);
    flow_free(&subject.flow);
    return timing->stretch ? NULL : "no path leads from the one to the other";
}

void time_stretch(const Analysis *analysis)
{
    const Program *program = analysis->program;
    Place from = place_find(program, analysis->options->from),
          to = place_find(program, analysis->options->to);
    for (uint32_t i = 0; i < from.instructions.count && (to.instructions.count || to.ends_after != NO_INDEX);
         i++) {
        uint32_t first = from.instructions.items[i];
        if (!analysis->timing->functions[program_function_of(program, first)].selected)
            continue;
        analysis->timing->stretch_problem = time_between(analysis, first, &to);
        break;
    }
    place_free(&from);
    place_free(&to);
}
