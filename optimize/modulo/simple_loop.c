#include "optimize/modulo/simple_loop.h"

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

/* A call just before the loop must return to the loop's own start. */
bool may_get_preheader(const Plan *plan, uint32_t region)
{
    const Body *body = &plan->body;
    return is_simple_loop(plan, region) && body->regions[region].is_on_path &&
           !body->regions[region].loop->is_fallback && !body->flow.blocks[region].is_entry &&
           !instruction_calls_out(region_last(body, &body->regions[region - 1]));
}

uint32_t plan_add_preheader(Plan *plan, uint32_t region)
{
    uint32_t before = region - 1;
    while (plan_piece(plan, before)->next != region)
        before = plan_piece(plan, before)->next;
    uint32_t preheader = plan_add_piece(plan, before, ROLE_REGION);
    const Block *header = &plan->body.flow.blocks[region];
    for (uint32_t p = 0; p < header->predecessor_count; p++) {
        Piece *from = plan_piece(plan, header->predecessors[p]);
        if (header->predecessors[p] != region && branch_of(from) && branch_of(from)->piece == region)
            from->ops.items[from->ops.count - 1].piece = preheader;
    }
    return preheader;
}

Task loop_task(Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances)
{
    Task task = plan_task(plan, region, ops);
    task.is_loop = true;
    task.keeps_flags = plan->body.reads_flags;
    task.tested_distances = tested_distances;
    return task;
}

int32_t least_interval(Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances)
{
    Task task = loop_task(plan, region, ops, tested_distances);
    task.may_rebase = true;
    DependenceGraph graph;
    graph_build(&graph, &task, NO_REGISTERS);
    int32_t least = modulo_least_interval(&graph, MAX_DISTANCE,
                                          (int32_t)ceil(plan->body.regions[region].loop->steady.cycles));
    graph_free(&graph);
    return least;
}
