/* Schedules a block several times, with more or fewer registers pinned, and keeps the shortest result whose
 * values fit in the registers. */
#include "optimize/block/block.h"

#include <stdlib.h>

enum { RENAMING_TRIES = 6 };

/* Takes the schedule if it is shorter than `result` and its values fit in the registers. Returns those that
 * did not. */
static Registers try_pinning(const SchedulingTask *task, Registers pinned, const int32_t *ready, Op *out,
                             BlockResult *result)
{
    DependenceGraph graph;
    graph_build(&graph, task, pinned);
    BlockSchedule schedule = search_schedule(&graph, ready);
    Registers unassigned = NO_REGISTERS;
    if (schedule.length < result->length) {
        unassigned = rename_in_order(&graph, schedule.cycles, NO_REGISTERS, out);
        if (registers_are_none(unassigned))
            result->length = schedule.length;
    }
    if (registers_are_none(pinned)) {
        result->bound = schedule.bound;
        result->registers_wanted = registers_count(unassigned);
    }
    free(schedule.cycles);
    graph_free(&graph);
    return unassigned;
}

/* With too few registers for the freest order, it can still pay to rename the values in the written order
 * first, and to schedule that. */
static void try_spreading(const SchedulingTask *task, Registers crowded, const int32_t *ready, Op *out,
                          BlockResult *result)
{
    DependenceGraph graph;
    graph_build(&graph, task, NO_REGISTERS);
    int32_t *cycles = alloc_zeroed(task->count, sizeof *cycles);
    Op *spread = alloc_zeroed(task->count, sizeof *spread);
    for (uint32_t op = 0; op < task->count; op++)
        cycles[op] = (int32_t)op;
    SchedulingTask renamed = *task;
    renamed.ops = spread;
    if (registers_are_none(rename_in_order(&graph, cycles, crowded, spread)))
        try_pinning(&renamed, ALL_REGISTERS, ready, out, result);
    free(spread);
    free(cycles);
    graph_free(&graph);
}

/* Runs the ops through the pipeline, to learn which results the next block must still wait for. */
static void advance_ready(const SchedulingTask *task, const Op *ops, int32_t ready[REGISTER_COUNT + 1])
{
    Pipeline pipeline;
    pipeline_init(&pipeline, (Machine){task->machine.march, .classic = true}, 0, 0);
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        pipeline_assume_latency(&pipeline, r, ready[r]);
    for (uint32_t i = 0; i < task->count; i++) {
        Instruction placed = ops[i].code;
        placed.address = i && ops[i - 1].pairs ? pipeline.next_address : 16 * i;
        pipeline_issue(&pipeline, &placed, i, &(Outcome){0}, &(Slot){0});
    }
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        ready[r] = pipeline_latency_left(&pipeline, r);
}

BlockResult schedule_block(const SchedulingTask *task, int32_t ready[REGISTER_COUNT + 1], Ops *out)
{
    out->count = 0;
    if (!task->count)
        return (BlockResult){0};
    VECTOR_RESERVE(*out, task->count);
    Op *ops = out->items;
    out->count = task->count;
    BlockResult result = {.length = INT32_MAX};
    try_pinning(task, ALL_REGISTERS, ready, ops, &result);
    Registers pinned = NO_REGISTERS;
    for (unsigned i = 0; i < RENAMING_TRIES; i++) {
        Registers unassigned = try_pinning(task, pinned, ready, ops, &result);
        if (registers_are_none(unassigned))
            break;
        pinned = registers_union(pinned, unassigned);
    }
    if (registers_count(pinned) && result.length > result.bound)
        try_spreading(task, pinned, ready, ops, &result);
    advance_ready(task, ops, ready);
    ops_space_channels(out, false);
    return result;
}
