/* The way out of a pipelined loop after one iteration's test. Later iterations have only calculated and
 * loaded, and are dropped. The rest of the earlier ones runs in its planned order, with registers chosen
 * afresh so that the last values survive, and moves then take those to their own registers. */
#include <stdlib.h>

#include "optimize/modulo/modulo.h"

enum { UNUSED = -1, RESULT = INT32_MAX };

/* One iteration's instance of a value. */
typedef struct {
    int32_t last_use; /* a position among the pending ops, UNUSED or RESULT */
    uint8_t name;
} Value;

typedef struct {
    const Modulo *modulo;
    const Graph *graph;
    int32_t iteration, oldest;
    VECTOR(Instance) pending;
    Value *values;
    Value *holder[REGISTER_COUNT + 1];
    Value *result[REGISTER_COUNT]; /* what each register must hold at the end, or null */
    Registers pool;
} Way;

static Value *value_of(const Way *way, uint32_t op, int32_t iteration)
{
    return &way->values[(size_t)(iteration - way->oldest) * way->graph->task->count +
                        way->graph->nodes[op].head];
}

static bool may_move(const Way *way, uint32_t op)
{
    uint8_t home = op == NO_INDEX ? NO_REGISTER : way->graph->task->ops[op].code.writes;
    return home != NO_REGISTER && !registers_have(&way->graph->pinned, home);
}

static bool find_pending(Way *way, int32_t test)
{
    const Modulo *modulo = way->modulo;
    const Task *task = way->graph->task;
    for (int32_t iteration = MAXIMUM(way->oldest, 0); iteration <= way->iteration; iteration++) {
        for (uint32_t op = 0; op < task->count; op++) {
            int32_t slot = slot_of(modulo, op, iteration), newest_base = way->iteration;
            if (slot <= test)
                continue;
            if (way->graph->nodes[op].floats) {
                uint32_t update = way->graph->nodes[op].producer[base_operand(&task->ops[op].code)];
                newest_base = MAXIMUM(newest_base, modulo_latest(modulo, update, test));
            }
            Instance instance;
            if (!modulo_instance(modulo, op, iteration, newest_base, &instance))
                return false;
            VECTOR_PUSH(way->pending, instance);
            Instance *at = &way->pending.items[way->pending.count - 1];
            for (; at > way->pending.items && slot_of(modulo, at[-1].index, at[-1].iteration) > slot; at--)
                *at = at[-1];
            *at = instance;
        }
    }
    return true;
}

static void note_use(Way *way, uint32_t op, int32_t iteration, int32_t position, int32_t test)
{
    Value *value = value_of(way, op, iteration);
    value->last_use = position;
    if (iteration < 0 || slot_of(way->modulo, way->graph->nodes[op].head, iteration) < test) {
        value->name = *name_of(way->modulo, op, iteration);
        way->holder[value->name] = value;
    }
}

static void find_uses(Way *way, int32_t test)
{
    const Task *task = way->graph->task;
    for (uint32_t i = 0; i < way->pending.count; i++) {
        const Instance *instance = &way->pending.items[i];
        for (unsigned k = 0; k < 3; k++)
            if (may_move(way, way->graph->nodes[instance->index].producer[k]))
                note_use(way, way->graph->nodes[instance->index].producer[k], instance->read_from[k],
                         (int32_t)i, test);
    }
    for (uint32_t op = 0; op < task->count; op++) {
        uint8_t home = task->ops[op].code.writes;
        if (may_move(way, op) && way->graph->nodes[op].is_final && registers_have(&task->live_out, home)) {
            note_use(way, op, way->iteration, RESULT, test);
            way->result[home] = value_of(way, op, way->iteration);
        }
    }
}

/* A register that no result is waiting for, if there is one. */
static uint8_t free_register(const Way *way, uint8_t wanted)
{
    uint8_t found = NO_REGISTER;
    if (!way->holder[wanted] && registers_have(&way->pool, wanted))
        return wanted;
    for (uint8_t r = REGISTER_COUNT; r--;)
        if (!way->holder[r] && registers_have(&way->pool, r) && (found == NO_REGISTER || !way->result[r]))
            found = r;
    return found;
}

static bool put_pending(Way *way, uint32_t position, Ops *ops)
{
    const Instance *instance = &way->pending.items[position];
    const Node *node = &way->graph->nodes[instance->index];
    Op op = instance->op;
    for (unsigned k = 0; k < 3; k++) {
        if (!may_move(way, node->producer[k]))
            continue;
        Value *read = value_of(way, node->producer[k], instance->read_from[k]);
        op.code.reads[k] = read->name;
        if (read->last_use == (int32_t)position)
            way->holder[read->name] = NULL;
    }
    if (may_move(way, instance->index)) {
        Value *made = value_of(way, instance->index, instance->iteration);
        if (node->head == instance->index)
            made->name = free_register(way, way->graph->task->ops[instance->index].code.writes);
        if (made->name == NO_REGISTER)
            return false;
        op.code.writes = made->name;
        way->holder[made->name] = made->last_use > (int32_t)position ? made : NULL;
    }
    VECTOR_PUSH(*ops, op);
    return true;
}

static void move(Way *way, Value *value, uint8_t to, Ops *ops)
{
    Op copy = op_make("ori");
    copy.code.reads[0] = value->name;
    copy.code.writes = to;
    VECTOR_PUSH(*ops, copy);
    way->holder[value->name] = NULL;
    way->holder[to] = value;
    value->name = to;
}

static bool move_results(Way *way, Ops *ops)
{
    for (;;) {
        uint8_t blocked = NO_REGISTER;
        uint32_t count = ops->count;
        for (uint8_t r = 0; r != REGISTER_COUNT; r++) {
            if (way->result[r] && !way->holder[r])
                move(way, way->result[r], r, ops);
            else if (way->result[r] && way->holder[r] != way->result[r])
                blocked = r;
        }
        if (blocked == NO_REGISTER)
            return true;
        if (ops->count > count)
            continue;
        uint8_t aside = free_register(way, NO_REGISTER); /* the moves form a circle */
        if (aside == NO_REGISTER)
            return false;
        move(way, way->holder[blocked], aside, ops);
    }
}

bool modulo_exit(const Modulo *modulo, int32_t iteration, Ops *ops)
{
    const Graph *graph = modulo->graph;
    size_t count = graph->task->count * (2 * (size_t)modulo->stages + 2);
    Way way = {modulo, graph, iteration, iteration - modulo->stages - 1,
               .values = alloc_zeroed(count, sizeof(Value))};
    way.pool = registers_union(modulo_spare(graph), registers_without(graph->written, graph->pinned));
    for (size_t i = 0; i < count; i++)
        way.values[i] = (Value){UNUSED, NO_REGISTER};
    int32_t test = slot_of(modulo, graph->task->count - 1, iteration);
    bool fits = find_pending(&way, test);
    if (fits)
        find_uses(&way, test);
    for (uint32_t i = 0; fits && i < way.pending.count; i++)
        fits = put_pending(&way, i, ops);
    fits = fits && move_results(&way, ops);
    free(way.pending.items);
    free(way.values);
    return fits;
}
