/* Stage scheduling. An op can move by whole intervals without changing the kernel's rows, but its stage
 * decides the size of the code: each stage before the last is another copy of it in the prologue, and each
 * stage after the exit test one in every epilogue. So the stages are made as few as they can be, and then
 * each op is put in the latest. */
#include "optimize/modulo/modulo.h"

/* Shifts the schedule so that the branch ends an interval, and the first op lies in the first. */
static void normalize(ModuloSchedule *modulo)
{
    uint32_t count = modulo->graph->task->count;
    int32_t shift = modulo->interval - 1 - modulo->times[count - 1] % modulo->interval, first = INT32_MAX;
    for (uint32_t op = 0; op < count; op++)
        first = MINIMUM(first, modulo->times[op] + shift);
    shift -= first - first % modulo->interval;
    modulo->stages = 0;
    for (uint32_t op = 0; op < count; op++) {
        modulo->times[op] += shift;
        modulo->stages = MAXIMUM(modulo->stages, modulo->times[op] / modulo->interval + 1);
    }
}

/* Starts every op in one stage, and moves ops away from there until the dependences hold. That ends, since
 * the schedule has kept them with these rows before. */
static void pack_against(ModuloSchedule *modulo, int32_t stage, bool is_last)
{
    const DependenceGraph *graph = modulo->graph;
    int32_t *times = modulo->times, interval = modulo->interval;
    for (uint32_t op = 0; op < graph->task->count; op++)
        times[op] = times[op] % interval + stage * interval;
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (uint32_t i = 0; i < graph->edge_count; i++) {
            const Dependence *edge = is_last ? &graph->in[graph->edge_count - 1 - i] : &graph->out[i];
            int32_t lack = times[edge->from] + modulo_delay(edge, interval, modulo->unroll) - times[edge->to];
            if (lack <= 0)
                continue;
            times[is_last ? edge->from : edge->to] +=
                (lack + interval - 1) / interval * (is_last ? -interval : interval);
            has_moved = true;
        }
    }
}

static void pack(ModuloSchedule *modulo, bool is_late)
{
    pack_against(modulo, is_late ? modulo->stages - 1 : 0, is_late);
    normalize(modulo);
}

/* An early test wastes less work when the loop ends, so it stays early unless that costs a copy of the body.
 */
void modulo_choose_stages(ModuloSchedule *modulo, bool may_be_late)
{
    normalize(modulo);
    pack(modulo, false);
    if (!may_be_late)
        return;
    uint32_t early_size = modulo_size(modulo);
    pack(modulo, true);
    if (modulo_size(modulo) + modulo->graph->task->count > early_size)
        pack(modulo, false);
}

uint32_t modulo_size(const ModuloSchedule *modulo)
{
    uint32_t count = modulo->graph->task->count;
    int32_t last = modulo->stages - 1, test = modulo->times[count - 1] / modulo->interval, size = 0;
    for (uint32_t op = 0; op < count; op++) {
        int32_t stage = modulo->times[op] / modulo->interval;
        size +=
            last - stage + modulo->unroll + MAXIMUM(stage - test, 0) * (modulo->unroll + (last - test) / 2);
    }
    return (uint32_t)size;
}
