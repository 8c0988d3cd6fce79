/* Iterative modulo scheduling (Rau, 1994). Each op takes the first free row of a reservation table that has
 * one row for each cycle of the initiation interval. If there is none, it displaces the ops in its way. */
#include <stdlib.h>

#include "optimize/block/order.h"
#include "optimize/modulo/modulo.h"

enum {
    UNSET = -1,
    PLACINGS_PER_OP = 12,
    MAX_PASSES = 40,
    OTHER_ORDERS = 10,
    MAX_STAGES = 16,
    MAX_CONFLICTS = 2 * DOUBLE_BLOCK + 4
};

typedef struct {
    ModuloSchedule *modulo;
    const DependenceGraph *graph;
    int32_t *floor;     /* the earliest time by the dependences alone */
    int32_t *tried;     /* where it stood last */
    uint32_t *occupant; /* by row and pipe */
} ReservationTable;

/* The longest path to each op or, backwards, from it. False if the lengths do not settle, which means that a
 * recurrence is too long for the interval. */
static bool longest_paths(const DependenceGraph *graph, int32_t interval, int32_t unroll, bool backwards,
                          int32_t *length)
{
    memset(length, 0, graph->task->count * sizeof *length);
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        bool grew = false;
        for (uint32_t i = 0; i < graph->edge_count; i++) {
            const Dependence *edge = backwards ? &graph->in[graph->edge_count - 1 - i] : &graph->out[i];
            int32_t path = length[backwards ? edge->to : edge->from] + modulo_delay(edge, interval, unroll);
            int32_t *known = &length[backwards ? edge->from : edge->to];
            grew |= path > *known;
            *known = MAXIMUM(*known, path);
        }
        if (!grew)
            return true;
    }
    return false;
}

int32_t modulo_least_interval(const DependenceGraph *graph, int32_t unroll, int32_t limit)
{
    int32_t *length = alloc_zeroed(graph->task->count, sizeof *length);
    int32_t load[2] = {0};
    for (uint32_t op = 0; op < graph->task->count; op++)
        add_pipe_load(&graph->nodes[op], load);
    for (int32_t low = MAXIMUM(load[0], load[1]), tried = limit - 1; low < limit; tried = (low + limit) / 2) {
        if (longest_paths(graph, tried, unroll, false, length))
            limit = tried;
        else
            low = tried + 1;
    }
    free(length);
    return limit;
}

static uint32_t *occupant_at(const ReservationTable *table, int32_t time, int32_t pipe)
{
    return &table->occupant[2 * ((time + table->modulo->interval) % table->modulo->interval) + pipe];
}

static Unit unit_of(const ReservationTable *table, uint32_t op)
{
    return op == NO_INDEX ? UNIT_NOP : table->graph->task->ops[op].code.opcode->unit;
}

/* A rebased access takes the newest base, so it must not issue while that is being calculated. */
static bool rebases_on(const ReservationTable *table, uint32_t access, uint32_t update)
{
    return access != NO_INDEX && table->graph->nodes[access].rebases &&
           base_producer(table->graph, access) == update;
}

/* The ops that keep this one from issuing at a time; some may be listed twice. */
static uint32_t find_conflicts(const ReservationTable *table, uint32_t op, int32_t time,
                               uint32_t conflicts[MAX_CONFLICTS])
{
    const OpNode *node = &table->graph->nodes[op];
    uint32_t count = 0;
    for (int32_t cycle = 0; cycle < node->issue_cycles; cycle++)
        for (int32_t pipe = 0; pipe < 2; pipe++)
            if ((pipe == node->pipe || node->issue_cycles > 1) &&
                *occupant_at(table, time + cycle, pipe) != NO_INDEX)
                conflicts[count++] = *occupant_at(table, time + cycle, pipe);
    uint32_t before = *occupant_at(table, time - 1, 0), after = *occupant_at(table, time + 1, 0);
    if (unit_of(table, op) == UNIT_FP6 && unit_of(table, before) == UNIT_FP7) /* I5 */
        conflicts[count++] = before;
    if (unit_of(table, op) == UNIT_FP7 && unit_of(table, after) == UNIT_FP6)
        conflicts[count++] = after;
    for (int32_t gap = 0; gap < 2; gap++) {
        uint32_t other = node->pipe ? *occupant_at(table, time - gap, 0) : *occupant_at(table, time + gap, 1);
        if (node->pipe ? rebases_on(table, op, other) : rebases_on(table, other, op))
            conflicts[count++] = other;
    }
    return count;
}

static void occupy(ReservationTable *table, uint32_t op, uint32_t occupant)
{
    const OpNode *node = &table->graph->nodes[op];
    for (int32_t cycle = 0; cycle < node->issue_cycles; cycle++)
        for (int32_t pipe = 0; pipe < 2; pipe++)
            if (pipe == node->pipe || node->issue_cycles > 1)
                *occupant_at(table, table->modulo->times[op] + cycle, pipe) = occupant;
}

static void displace(ReservationTable *table, uint32_t op)
{
    if (table->modulo->times[op] == UNSET)
        return;
    occupy(table, op, NO_INDEX);
    table->modulo->times[op] = UNSET;
}

/* Within one interval, or UNSET. Most rows are plainly taken, and are passed without a division. */
static int32_t first_free_time(const ReservationTable *table, uint32_t op, int32_t earliest)
{
    int32_t interval = table->modulo->interval, pipe = table->graph->nodes[op].pipe;
    uint32_t conflicts[MAX_CONFLICTS];
    for (int32_t time = earliest, row = earliest % interval; time < earliest + interval; time++) {
        if (table->occupant[2 * row + pipe] == NO_INDEX && !find_conflicts(table, op, time, conflicts))
            return time;
        row = row + 1 < interval ? row + 1 : 0;
    }
    return UNSET;
}

static void place(ReservationTable *table, uint32_t op)
{
    const ModuloSchedule *modulo = table->modulo;
    int32_t *times = modulo->times, earliest = table->floor[op];
    FOR_EACH_EDGE (edge, table->graph, in, op)
        if (times[edge->from] != UNSET)
            earliest =
                MAXIMUM(earliest, times[edge->from] + modulo_delay(edge, modulo->interval, modulo->unroll));
    uint32_t conflicts[MAX_CONFLICTS];
    int32_t time = first_free_time(table, op, earliest);
    if (time == UNSET)
        time = MAXIMUM(earliest, table->tried[op] + 1);
    for (uint32_t i = find_conflicts(table, op, time, conflicts); i--;)
        displace(table, conflicts[i]);
    times[op] = table->tried[op] = time;
    occupy(table, op, op);
    FOR_EACH_EDGE (edge, table->graph, out, op)
        if (times[edge->to] < time + modulo_delay(edge, modulo->interval, modulo->unroll))
            displace(table, edge->to);
}

static bool place_all(ReservationTable *table, const uint32_t *order)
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

static bool schedule_once(ModuloSchedule *modulo, uint32_t attempt, bool may_be_late)
{
    const DependenceGraph *graph = modulo->graph;
    uint32_t count = graph->task->count;
    size_t places = 2 * (size_t)modulo->interval;
    Arena arena = {0};
    ReservationTable table = {modulo, graph, ARENA_NEW(&arena, int32_t, count),
                              ARENA_NEW(&arena, int32_t, count), ARENA_NEW(&arena, uint32_t, places)};
    bool is_placed = longest_paths(graph, modulo->interval, modulo->unroll, false, table.floor) &&
                     longest_paths(graph, modulo->interval, modulo->unroll, true, table.tried);
    if (is_placed) {
        /* For now `tried` holds priorities: the longest path first, with some noise. */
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
        modulo_choose_stages(modulo, may_be_late);
    arena_free(&arena);
    return is_placed && modulo->stages <= MAX_STAGES;
}

/* Where one order of the ops fits, others are likely to, and some take far fewer stages. Late stages can need
 * more registers, so every other attempt takes early ones. */
bool modulo_schedule(ModuloSchedule *modulo, uint32_t attempt)
{
    bool may_be_late = attempt % 2 == 0;
    if (!schedule_once(modulo, attempt, may_be_late))
        return false;
    size_t count = modulo->graph->task->count;
    ModuloSchedule other = *modulo;
    other.times = alloc_zeroed(count, sizeof(int32_t));
    for (uint32_t i = 1; i <= OTHER_ORDERS && modulo->stages > 2; i++) {
        if (schedule_once(&other, attempt + i, may_be_late) && modulo_size(&other) < modulo_size(modulo)) {
            memcpy(modulo->times, other.times, count * sizeof(int32_t));
            modulo->stages = other.stages;
        }
    }
    free(other.times);
    return true;
}
