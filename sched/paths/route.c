/* Runs routes through the pipeline, once or until they settle, and turns them into results. */
#include "sched/paths/route.h"

#include "sched/paths/forced.h"
#include "sched/paths/guess.h"

enum { MAX_PERIOD = 512 };

RouteStep step_through(const Flow *flow, uint32_t block, const Edge *edge)
{
    return (RouteStep){flow->blocks[block].first, block_last(&flow->blocks[block]), edge};
}

/* A branch that ends a step goes by its edge. */
static void issue_branch(const FunctionContext *context, Pipeline *pipeline, RouteStep step, Slot *slot)
{
    const Instruction *branch = &context->instructions[step.last];
    Immediate target = guess_target(branch);
    if (opcode_is_indirect(branch->opcode) && step.edge->to != NO_INDEX) {
        uint32_t address = context->instructions[context->flow.blocks[step.edge->to].first].address;
        target = (Immediate){(int32_t)address, pipeline->section, NO_INDEX};
    }
    guess_issue_in(context->instructions, pipeline, step.last, step.edge->taken, target, slot);
}

void step_run(const FunctionContext *context, Pipeline *pipeline, RouteStep step, SlotVector *slots)
{
    const Opcode *last = context->instructions[step.last].opcode;
    bool follows_edge = step.edge && opcode_is_branch(last) && !opcode_links(last);
    Slot unused;
    if (slots)
        VECTOR_RESERVE(*slots, (size_t)slots->count + step.last + 1 - step.first);
    for (uint32_t i = step.first; i < step.last + !follows_edge; i++)
        issue_likely(context->whole, pipeline, i, slots ? &slots->items[slots->count++] : &unused);
    if (follows_edge)
        issue_branch(context, pipeline, step, slots ? &slots->items[slots->count++] : &unused);
}

uint32_t route_run(const FunctionContext *context, Pipeline *pipeline, const Route *route, SlotVector *slots)
{
    int64_t start = pipeline->cycle;
    for (uint32_t i = 0; i < route->count; i++)
        step_run(context, pipeline, route->items[i], slots);
    return (uint32_t)(pipeline->cycle - start);
}

/* Brent's method: compare with a saved state, and save anew after twice as many iterations each time. */
uint32_t route_settle(const FunctionContext *context, Pipeline *pipeline, const Route *route,
                      SlotVector *slots, uint32_t *cycles)
{
    for (uint32_t window = 1; window <= MAX_PERIOD; window *= 2) {
        Pipeline saved = *pipeline;
        *cycles = 0;
        if (slots)
            slots->count = 0;
        for (uint32_t period = 1; period <= window; period++) {
            *cycles += route_run(context, pipeline, route, slots);
            if (pipeline_equivalent(pipeline, &saved))
                return period;
        }
    }
    return 0;
}

Path route_path(Arena *arena, const Route *route)
{
    Path path = {.runs = ARENA_NEW(arena, PathRun, route->count)};
    for (uint32_t i = 0; i < route->count; i++) {
        RouteStep step = route->items[i];
        if (!path.run_count || path.runs[path.run_count - 1].taken)
            path.runs[path.run_count++].first = step.first;
        path.runs[path.run_count - 1].last = step.last;
        path.runs[path.run_count - 1].taken = step.edge && step.edge->taken;
        path.instruction_count += step.last - step.first + 1;
    }
    return path;
}

Causes causes_of(const Program *program, const Slot *slots, uint32_t count)
{
    uint64_t cycles[CAUSE_COUNT] = {0};
    Causes causes = {0};
    for (const Slot *slot = slots; slot < slots + count; slot++) {
        for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
            cycles[cause] += slot->cycles[cause];
        if (slot->producer != NO_INDEX) {
            Unit unit = program->instructions.items[slot->producer].opcode->unit;
            causes.dependency_by_unit[unit] += slot->cycles[CAUSE_DEPENDENCY];
        }
    }
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        causes.cycles[cause] = (double)cycles[cause];
    return causes;
}

Schedule route_schedule(Arena *arena, const Program *program, const Route *route, SlotVector *slots,
                        uint32_t period)
{
    uint32_t count = slots->count;
    Schedule schedule = {.path = route_path(arena, route),
                         .period = period,
                         .instructions = ARENA_NEW(arena, uint32_t, count)};
    for (uint32_t at = 0; at < count;)
        for (uint32_t s = 0; s < route->count; s++)
            for (uint32_t i = route->items[s].first; i <= route->items[s].last; i++)
                schedule.instructions[at++] = i;

    /* A loop that runs on into its header may pair its last instruction with its first. */
    for (uint32_t i = 0; i < count; i++)
        slot_join(&slots->items[i], &slots->items[i + 1 < count ? i + 1 : 0]);
    schedule.causes = causes_of(program, slots->items, count);
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        schedule.cycles += schedule.causes.cycles[cause];
        schedule.causes.cycles[cause] /= period;
    }
    schedule.cycles /= period;
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        schedule.causes.dependency_by_unit[unit] /= period;
    return schedule;
}

void schedule_keep_slots(Schedule *schedule, Arena *arena, const SlotVector *slots)
{
    schedule->slots = arena_copy(arena, slots->items, slots->count, sizeof(Slot));
    int64_t origin = slots->items[0].issue - slot_wait_cycles(&slots->items[0]);
    for (uint32_t i = 0; i < slots->count; i++)
        schedule->slots[i].issue -= origin;
}

void route_reverse(Route *route)
{
    for (uint32_t i = 0; i < route->count / 2; i++) {
        RouteStep step = route->items[i];
        route->items[i] = route->items[route->count - 1 - i];
        route->items[route->count - 1 - i] = step;
    }
}
