/* Runs routes through the pipeline, once or until they settle, and turns them into results. */
#include "sched/paths/route.h"

enum { MAX_PERIOD = 512 };

Step step_through(const Flow *flow, uint32_t block, const Edge *edge)
{
    return (Step){flow->blocks[block].first, block_last(&flow->blocks[block]), edge};
}

static Outcome outcome_of(const Subject *subject, const Pipeline *pipeline, Step step, uint32_t index)
{
    if (index != step.last || !step.edge || opcode_links(subject->instructions[index].opcode))
        return likely_outcome(subject->analysis, pipeline, index);
    if (step.edge->to == NO_INDEX)
        return (Outcome){.taken = step.edge->taken};
    return (Outcome){step.edge->taken, true,
                     subject->instructions[subject->flow.blocks[step.edge->to].first].address};
}

void step_run(const Subject *subject, Pipeline *pipeline, Step step, SlotVector *slots)
{
    Slot unwanted, *slot = &unwanted;
    if (slots) {
        uint32_t count = step.last + 1 - step.first;
        VECTOR_RESERVE(*slots, (size_t)slots->count + count);
        slot = slots->items + slots->count;
        slots->count += count;
    }
    for (uint32_t i = step.first; i <= step.last; i++, slot += slots != NULL) {
        const Instruction *instruction = &subject->instructions[i];
        pipeline_issue(
            pipeline, instruction, i,
            opcode_is_branch(instruction->opcode) ? outcome_of(subject, pipeline, step, i) : NOT_TAKEN, slot);
    }
}

uint32_t route_run(const Subject *subject, Pipeline *pipeline, const Route *route, SlotVector *slots)
{
    int32_t start = pipeline->cycle;
    for (uint32_t i = 0; i < route->count; i++)
        step_run(subject, pipeline, route->items[i], slots);
    return (uint32_t)(pipeline->cycle - start);
}

/* Brent's method: compare with a saved state, and save anew after twice as many iterations each time. */
uint32_t route_settle(const Subject *subject, Pipeline *pipeline, const Route *route, SlotVector *slots,
                      uint32_t *cycles)
{
    for (uint32_t window = 1; window <= MAX_PERIOD; window *= 2) {
        Pipeline saved = *pipeline;
        *cycles = 0;
        if (slots)
            slots->count = 0;
        for (uint32_t period = 1; period <= window; period++) {
            *cycles += route_run(subject, pipeline, route, slots);
            if (pipeline_equivalent(pipeline, &saved))
                return period;
            if (pipeline->cycle > INT32_MAX / 2)
                return 0;
        }
    }
    return 0;
}

Path route_path(Arena *arena, const Route *route)
{
    Path path = {.runs = ARENA_NEW(arena, Run, route->count)};
    for (uint32_t i = 0; i < route->count; i++) {
        Step step = route->items[i];
        if (!path.run_count || path.runs[path.run_count - 1].taken)
            path.runs[path.run_count++].first = step.first;
        path.runs[path.run_count - 1].last = step.last;
        path.runs[path.run_count - 1].taken = step.edge && step.edge->taken;
        path.instruction_count += step.last - step.first + 1;
    }
    return path;
}

Schedule route_schedule(Arena *arena, const Program *program, const Route *route, const SlotVector *slots,
                        uint32_t period)
{
    uint32_t count = slots->count;
    Schedule schedule = {.path = route_path(arena, route),
                         .period = period,
                         .instructions = ARENA_NEW(arena, uint32_t, count),
                         .slots = arena_copy(arena, slots->items, count, sizeof(Slot))};
    for (uint32_t at = 0; at < count;)
        for (uint32_t s = 0; s < route->count; s++)
            for (uint32_t i = route->items[s].first; i <= route->items[s].last; i++)
                schedule.instructions[at++] = i;

    /* A loop that runs on into its header may pair its last instruction with its first. */
    int32_t origin = schedule.slots[0].issue - (int32_t)slot_wait_cycles(&schedule.slots[0]);
    for (uint32_t i = 0; i < count; i++) {
        slot_join(&schedule.slots[i], &schedule.slots[i + 1 < count ? i + 1 : 0]);
        schedule.slots[i].issue -= origin;
    }
    causes_add(&schedule.causes, program, schedule.slots, count);
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        schedule.cycles += schedule.causes.cycles[cause];
        schedule.causes.cycles[cause] /= period;
    }
    schedule.cycles /= period;
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        schedule.causes.dependency_by_unit[unit] /= period;
    return schedule;
}

void route_reverse(Route *route)
{
    for (uint32_t i = 0; i < route->count / 2; i++) {
        Step step = route->items[i];
        route->items[i] = route->items[route->count - 1 - i];
        route->items[route->count - 1 - i] = step;
    }
}
