/* An epilogue is the way out of a pipelined loop after one iteration's test. Later iterations have only
 * calculated and loaded, and are dropped. The rest of the earlier ones runs in its planned order, with
 * registers chosen afresh so that the last values survive. Moves then take those to their own registers. */
#include <stdlib.h>

#include "optimize/modulo/modulo.h"

enum { UNUSED = -1, RESULT = INT32_MAX };

/* One iteration's instance of a value. */
typedef struct {
    int32_t last_use; /* a position among the pending ops, UNUSED or RESULT */
    uint8_t reg;
} ValueInstance;

typedef struct {
    const ModuloSchedule *modulo;
    const DependenceGraph *graph;
    int32_t iteration, oldest;
    VECTOR(OpInstance) pending; /* the ops that have yet to run, in order */
    ValueInstance *values;
    ValueInstance *contents[REGISTER_COUNT + 1]; /* what each register holds now, or null */
    ValueInstance *result[REGISTER_COUNT];       /* what each register must hold at the end, or null */
    Registers pool;                              /* those that the epilogue may write */
} EpilogueBuilder;

static ValueInstance *value_of(const EpilogueBuilder *builder, uint32_t op, int32_t iteration)
{
    return &builder->values[(size_t)(iteration - builder->oldest) * builder->graph->task->count +
                            builder->graph->nodes[op].head];
}

static bool is_renamed(const EpilogueBuilder *builder, uint32_t op)
{
    uint8_t home = op == NO_INDEX ? NO_REGISTER : builder->graph->task->ops[op].code.writes;
    return home != NO_REGISTER && !registers_have(&builder->graph->pinned, home);
}

static bool find_pending(EpilogueBuilder *builder, int32_t test)
{
    const ModuloSchedule *modulo = builder->modulo;
    const SchedulingTask *task = builder->graph->task;
    for (int32_t iteration = MAXIMUM(builder->oldest, 0); iteration <= builder->iteration; iteration++) {
        for (uint32_t op = 0; op < task->count; op++) {
            int32_t slot = slot_of(modulo, op, iteration), newest_base = builder->iteration;
            if (slot <= test)
                continue;
            if (builder->graph->nodes[op].rebases)
                newest_base =
                    MAXIMUM(newest_base, modulo_latest(modulo, base_producer(builder->graph, op), test));
            OpInstance instance;
            if (!modulo_instance(modulo, op, iteration, newest_base, &instance))
                return false;
            VECTOR_PUSH(builder->pending, instance);
            OpInstance *at = &builder->pending.items[builder->pending.count - 1];
            for (; at > builder->pending.items && slot_of(modulo, at[-1].index, at[-1].iteration) > slot;
                 at--)
                *at = at[-1];
            *at = instance;
        }
    }
    return true;
}

static void note_use(EpilogueBuilder *builder, uint32_t op, int32_t iteration, int32_t position, int32_t test)
{
    ValueInstance *value = value_of(builder, op, iteration);
    value->last_use = position;
    if (iteration < 0 || slot_of(builder->modulo, builder->graph->nodes[op].head, iteration) < test) {
        value->reg = *register_of(builder->modulo, op, iteration);
        builder->contents[value->reg] = value;
    }
}

static void find_uses(EpilogueBuilder *builder, int32_t test)
{
    const SchedulingTask *task = builder->graph->task;
    for (uint32_t i = 0; i < builder->pending.count; i++) {
        const OpInstance *instance = &builder->pending.items[i];
        for (unsigned k = 0; k < 3; k++)
            if (is_renamed(builder, builder->graph->nodes[instance->index].producer[k]))
                note_use(builder, builder->graph->nodes[instance->index].producer[k], instance->read_from[k],
                         (int32_t)i, test);
    }
    for (uint32_t op = 0; op < task->count; op++) {
        uint8_t home = task->ops[op].code.writes;
        if (is_renamed(builder, op) && builder->graph->nodes[op].is_final &&
            registers_have(&task->live_out, home)) {
            note_use(builder, op, builder->iteration, RESULT, test);
            builder->result[home] = value_of(builder, op, builder->iteration);
        }
    }
}

/* A register that no result is waiting for, if there is one. */
static uint8_t free_register(const EpilogueBuilder *builder, uint8_t wanted)
{
    uint8_t found = NO_REGISTER;
    if (!builder->contents[wanted] && registers_have(&builder->pool, wanted))
        return wanted;
    for (uint8_t r = REGISTER_COUNT; r--;)
        if (!builder->contents[r] && registers_have(&builder->pool, r) &&
            (found == NO_REGISTER || !builder->result[r]))
            found = r;
    return found;
}

static bool put_pending(EpilogueBuilder *builder, uint32_t position, Ops *ops)
{
    const OpInstance *instance = &builder->pending.items[position];
    const OpNode *node = &builder->graph->nodes[instance->index];
    Op op = instance->op;
    for (unsigned k = 0; k < 3; k++) {
        if (!is_renamed(builder, node->producer[k]))
            continue;
        ValueInstance *read = value_of(builder, node->producer[k], instance->read_from[k]);
        op.code.reads[k] = read->reg;
        if (read->last_use == (int32_t)position)
            builder->contents[read->reg] = NULL;
    }
    if (is_renamed(builder, instance->index)) {
        ValueInstance *made = value_of(builder, instance->index, instance->iteration);
        if (node->head == instance->index)
            made->reg = free_register(builder, builder->graph->task->ops[instance->index].code.writes);
        if (made->reg == NO_REGISTER)
            return false;
        op.code.writes = made->reg;
        builder->contents[made->reg] = made->last_use > (int32_t)position ? made : NULL;
    }
    VECTOR_PUSH(*ops, op);
    return true;
}

static void put_move(EpilogueBuilder *builder, ValueInstance *value, uint8_t to, Ops *ops)
{
    VECTOR_PUSH(*ops, op_move(to, value->reg));
    builder->contents[value->reg] = NULL;
    builder->contents[to] = value;
    value->reg = to;
}

static bool move_results(EpilogueBuilder *builder, Ops *ops)
{
    for (;;) {
        uint8_t blocked = NO_REGISTER;
        uint32_t count = ops->count;
        for (uint8_t r = 0; r != REGISTER_COUNT; r++) {
            if (builder->result[r] && !builder->contents[r])
                put_move(builder, builder->result[r], r, ops);
            else if (builder->result[r] && builder->contents[r] != builder->result[r])
                blocked = r;
        }
        if (blocked == NO_REGISTER)
            return true;
        if (ops->count > count)
            continue;
        uint8_t aside = free_register(builder, NO_REGISTER); /* the moves form a cycle */
        if (aside == NO_REGISTER)
            return false;
        put_move(builder, builder->contents[blocked], aside, ops);
    }
}

bool modulo_epilogue(const ModuloSchedule *modulo, int32_t iteration, Ops *ops)
{
    const DependenceGraph *graph = modulo->graph;
    size_t count = graph->task->count * (2 * (size_t)modulo->stages + 2);
    EpilogueBuilder builder = {modulo, graph, iteration, iteration - modulo->stages - 1,
                               .values = alloc_zeroed(count, sizeof(ValueInstance))};
    builder.pool = registers_union(modulo_spare(graph), registers_without(graph->written, graph->pinned));
    for (size_t i = 0; i < count; i++)
        builder.values[i] = (ValueInstance){UNUSED, NO_REGISTER};
    int32_t test = slot_of(modulo, graph->task->count - 1, iteration);
    bool fits = find_pending(&builder, test);
    if (fits)
        find_uses(&builder, test);
    for (uint32_t i = 0; fits && i < builder.pending.count; i++)
        fits = put_pending(&builder, i, ops);
    fits = fits && move_results(&builder, ops);
    free(builder.pending.items);
    free(builder.values);
    return fits;
}
