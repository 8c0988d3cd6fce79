/* Iterative modulo scheduling (Rau, 1994): ops take the first free row, and displace those in their way. */
#include "optimize/modulo/modulo.h"

#include <stdlib.h>

#include "optimize/block/block.h"

enum {
    UNSET = -1,
    PLACINGS_PER_OP = 12,
    MAX_PASSES = 40,
    MAX_STAGES = 16,
    MAX_CLASHES = 2 * DOUBLE_BLOCK + 4
};

typedef struct {
    Modulo *modulo;
    const Graph *graph;
    int32_t *floor;     /* the earliest time by the dependences alone */
    int32_t *tried;     /* where it stood last */
    uint32_t *occupant; /* by row and pipe */
} Table;

static int32_t delay_of(const Dependence *edge, int32_t interval, int32_t copies)
{
    return edge->latency - interval * (edge->distance + (edge->stretches ? copies - 1 : 0));
}

int32_t modulo_load(const Graph *graph)
{
    int32_t load[2] = {0};
    for (const Node *node = graph->nodes; node < graph->nodes + graph->task->count; node++) {
        load[node->pipe] += node->issue_cycles;
        load[1] += node->issue_cycles > 1 ? node->issue_cycles : 0;
    }
    return MAXIMUM(load[0], load[1]);
}

/* The longest way to each op or, backwards, from it. False if that does not settle, as in too long a cycle.
 */
static bool longest_ways(const Graph *graph, int32_t interval, int32_t copies, bool backwards,
                         int32_t *length)
{
    memset(length, 0, graph->task->count * sizeof *length);
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        bool grew = false;
        for (uint32_t i = 0; i < graph->edge_count; i++) {
            const Dependence *edge = backwards ? &graph->in[graph->edge_count - 1 - i] : &graph->out[i];
            int32_t way = length[backwards ? edge->to : edge->from] + delay_of(edge, interval, copies);
            int32_t *known = &length[backwards ? edge->from : edge->to];
            grew |= way > *known;
            *known = MAXIMUM(*known, way);
        }
        if (!grew)
            return true;
    }
    return false;
}

int32_t modulo_least_interval(const Graph *graph, int32_t copies, int32_t limit)
{
    int32_t *length = alloc_zeroed(graph->task->count, sizeof *length);
    for (int32_t low = modulo_load(graph), tried = limit - 1; low < limit; tried = (low + limit) / 2) {
        if (longest_ways(graph, tried, copies, false, length))
            limit = tried;
        else
            low = tried + 1;
    }
    free(length);
    return limit;
}

static uint32_t *occupant_at(const Table *table, int32_t time, int32_t pipe)
{
    return &table->occupant[2 * ((time + table->modulo->interval) % table->modulo->interval) + pipe];
}

static Unit unit_of(const Table *table, uint32_t op)
{
    return op == NO_INDEX ? UNIT_NOP : table->graph->task->ops[op].code.opcode->unit;
}

/* A floating access takes the newest base, so it must not issue while that is being calculated. */
static bool floats_on(const Table *table, uint32_t access, uint32_t update)
{
    if (access == NO_INDEX || !table->graph->nodes[access].floats)
        return false;
    return table->graph->nodes[access].producer[base_operand(&table->graph->task->ops[access].code)] ==
           update;
}

/* The ops that keep this one from issuing at a time; some may be listed twice. */
static uint32_t find_clashes(const Table *table, uint32_t op, int32_t time, uint32_t clashes[MAX_CLASHES])
{
    const Node *node = &table->graph->nodes[op];
    uint32_t count = 0;
    for (int32_t cycle = 0; cycle < node->issue_cycles; cycle++)
        for (int32_t pipe = 0; pipe < 2; pipe++)
            if ((pipe == node->pipe || node->issue_cycles > 1) &&
                *occupant_at(table, time + cycle, pipe) != NO_INDEX)
                clashes[count++] = *occupant_at(table, time + cycle, pipe);
    uint32_t before = *occupant_at(table, time - 1, 0), after = *occupant_at(table, time + 1, 0);
    if (unit_of(table, op) == UNIT_FP6 && unit_of(table, before) == UNIT_FP7) /* I5 */
        clashes[count++] = before;
    if (unit_of(table, op) == UNIT_FP7 && unit_of(table, after) == UNIT_FP6)
        clashes[count++] = after;
    for (int32_t gap = 0; gap < 2; gap++) {
        uint32_t other = node->pipe ? *occupant_at(table, time - gap, 0) : *occupant_at(table, time + gap, 1);
        if (node->pipe ? floats_on(table, op, other) : floats_on(table, other, op))
            clashes[count++] = other;
    }
    return count;
}

static void occupy(Table *table, uint32_t op, uint32_t occupant)
{
    const Node *node = &table->graph->nodes[op];
    for (int32_t cycle = 0; cycle < node->issue_cycles; cycle++)
        for (int32_t pipe = 0; pipe < 2; pipe++)
            if (pipe == node->pipe || node->issue_cycles > 1)
                *occupant_at(table, table->modulo->times[op] + cycle, pipe) = occupant;
}

static void displace(Table *table, uint32_t op)
{
    if (table->modulo->times[op] == UNSET)
        return;
    occupy(table, op, NO_INDEX);
    table->modulo->times[op] = UNSET;
}

static void place(Table *table, uint32_t op)
{
    const Modulo *modulo = table->modulo;
    int32_t *times = modulo->times, earliest = table->floor[op];
    FOR_EACH_EDGE (edge, table->graph, in, op)
        if (times[edge->from] != UNSET)
            earliest =
                MAXIMUM(earliest, times[edge->from] + delay_of(edge, modulo->interval, modulo->copies));
    uint32_t clashes[MAX_CLASHES];
    int32_t time = earliest;
    while (time < earliest + modulo->interval && find_clashes(table, op, time, clashes))
        time++;
    if (time == earliest + modulo->interval)
        time = MAXIMUM(earliest, table->tried[op] + 1);
    for (uint32_t i = find_clashes(table, op, time, clashes); i--;)
        displace(table, clashes[i]);
    times[op] = table->tried[op] = time;
    occupy(table, op, op);
    FOR_EACH_EDGE (edge, table->graph, out, op)
        if (times[edge->to] < time + delay_of(edge, modulo->interval, modulo->copies))
            displace(table, edge->to);
}

static bool place_all(Table *table, const uint32_t *order)
{
    uint32_t count = table->graph->task->count;
    for (uint32_t placings = 0; placings < PLACINGS_PER_OP * count; placings++) {
        uint32_t next = 0;
        while (next < count && table->modulo->times[order[next]] != UNSET)
            next++;
        if (next == count)
            return true;
        place(table, order[next]);
    }
    return false;
}

/* Shifts the timetable so that the branch ends an interval, and the first op lies in the first. */
static void normalize(Modulo *modulo)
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

bool modulo_schedule(Modulo *modulo, uint32_t attempt)
{
    const Graph *graph = modulo->graph;
    uint32_t count = graph->task->count;
    size_t places = 2 * (size_t)modulo->interval;
    Table table = {modulo, graph, alloc_zeroed(count, sizeof(int32_t)), alloc_zeroed(count, sizeof(int32_t)),
                   alloc_zeroed(places, sizeof(uint32_t))};
    bool is_placed = longest_ways(graph, modulo->interval, modulo->copies, false, table.floor) &&
                     longest_ways(graph, modulo->interval, modulo->copies, true, table.tried);
    if (is_placed) {
        uint64_t seed = attempt;
        for (uint32_t op = 0; op < count; op++)
            table.tried[op] = (int32_t)next_random(&seed, 4 * attempt + 1) - table.tried[op];
        uint32_t *order = order_by(table.tried, count);
        for (uint32_t op = 0; op < count; op++)
            modulo->times[op] = table.tried[op] = UNSET;
        memset(table.occupant, 0xff, places * sizeof(uint32_t));
        is_placed = place_all(&table, order);
        free(order);
    }
    if (is_placed)
        normalize(modulo);
    free(table.floor);
    free(table.tried);
    free(table.occupant);
    return is_placed && modulo->stages <= MAX_STAGES;
}
