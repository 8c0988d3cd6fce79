#include "optimize/modulo/interval.h"

#include <math.h>

#include "optimize/modulo/modulo.h"

bool is_simple_loop(const Plan *plan, uint32_t region)
{
    const Region *whole = &plan->body.regions[region];
    if (!whole->loop || whole->target != region || whole->next == NO_INDEX || whole->count > MAX_KERNEL)
        return false;
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++)
        if (is_barrier(&plan->body.flow.instructions[i]))
            return false;
    return true;
}

int32_t least_interval(Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances)
{
    Task task = plan_task(plan, region, ops);
    task.is_loop = task.may_rebase = true;
    task.keeps_flags = plan->body.reads_flags;
    task.tested_distances = tested_distances;
    DependenceGraph graph;
    graph_build(&graph, &task, NO_REGISTERS);
    int32_t least = modulo_least_interval(&graph, MAX_DISTANCE,
                                          (int32_t)ceil(plan->body.regions[region].loop->steady.cycles));
    graph_free(&graph);
    return least;
}
