/* Writes a pipelined loop out by walking through its time. The prologue is the intervals in which some stage
 * has no iteration yet, and the kernel the next `unroll`. Each interval that ends in a test is a piece. */
#include <stdlib.h>

#include "optimize/block/block.h"
#include "optimize/block/order.h"
#include "optimize/modulo/modulo.h"

enum { EPILOGUE_EFFORT = 200 };

typedef struct {
    Ops ops;
    uint32_t piece;
} Epilogue;

typedef struct {
    const ModuloSchedule *modulo;
    Plan *plan;
    uint32_t region;
    uint32_t *in_kernel_order; /* the ops in the order of one interval */
    IndexVector tests;         /* the pieces that end in one, by iteration */
    uint32_t kernel, last_test, last;
} LoopExpansion;

static bool put_interval(LoopExpansion *expansion, int32_t interval, int32_t *free_from)
{
    const ModuloSchedule *modulo = expansion->modulo;
    Ops *ops = &plan_piece(expansion->plan, expansion->last)->ops;
    for (uint32_t i = 0; i < modulo->graph->task->count; i++) {
        uint32_t op = expansion->in_kernel_order[i];
        int32_t iteration = interval - modulo->times[op] / modulo->interval;
        OpInstance instance;
        if (iteration < 0)
            continue;
        if (!modulo_instance(modulo, op, iteration, INT32_MAX, &instance))
            return false;
        int32_t cycle = slot_of(modulo, op, iteration) / 2;
        if (cycle < *free_from)
            ops->items[ops->count - 1].pairs = true;
        instance.op.stalls = (uint8_t)MINIMUM(MAXIMUM(cycle - *free_from, 0), UINT8_MAX);
        *free_from = cycle + modulo->graph->nodes[op].issue_cycles;
        VECTOR_PUSH(*ops, instance.op);
    }
    return true;
}

static bool put_intervals(LoopExpansion *expansion)
{
    const ModuloSchedule *modulo = expansion->modulo;
    Plan *plan = expansion->plan;
    int32_t free_from = 0, end = modulo->stages - 1 + modulo->unroll;
    for (int32_t interval = 0; interval < end; interval++) {
        bool starts_kernel = interval == modulo->stages - 1;
        if (starts_kernel || branch_of(plan_piece(plan, expansion->last)))
            expansion->last = plan_add_piece(plan, expansion->last,
                                             interval < modulo->stages - 1 ? ROLE_PROLOGUE : ROLE_KERNEL);
        expansion->kernel = starts_kernel ? expansion->last : expansion->kernel;
        if (!put_interval(expansion, interval, &free_from))
            return false;
        if (branch_of(plan_piece(plan, expansion->last)))
            VECTOR_PUSH(expansion->tests, expansion->last);
    }
    expansion->last_test = expansion->last;
    return true;
}

static bool same_ops(const Ops *a, const Ops *b)
{
    bool same = a->count == b->count;
    for (uint32_t i = 0; same && i < a->count; i++) {
        const Instruction *x = &a->items[i].code, *y = &b->items[i].code;
        same = a->items[i].origin == b->items[i].origin && x->writes == y->writes &&
               !memcmp(x->reads, y->reads, sizeof x->reads) && x->immediate.value == y->immediate.value;
    }
    return same;
}

/* Each but the last ends in a jump over those after it. */
static void schedule_epilogues(LoopExpansion *expansion, Epilogue *epilogues, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (i + 1 < count)
            VECTOR_PUSH(epilogues[i].ops, op_jump(expansion->region + 1));
        SchedulingTask task = plan_task(expansion->plan, expansion->region, &epilogues[i].ops);
        task.aliases = NULL;
        task.effort = EPILOGUE_EFFORT;
        int32_t ready[REGISTER_COUNT + 1] = {0};
        schedule_block(&task, ready, &expansion->plan->pieces.items[epilogues[i].piece].ops);
    }
}

/* The kernel's last test runs on into the first epilogue. Tests whose epilogues are alike share one. */
static bool put_epilogues(LoopExpansion *expansion)
{
    Plan *plan = expansion->plan;
    Epilogue *epilogues = alloc_zeroed(expansion->tests.count, sizeof *epilogues);
    uint32_t count = 0;
    bool fits = true;
    for (uint32_t test = expansion->tests.count; fits && test--;) {
        Ops ops = {0};
        fits = modulo_epilogue(expansion->modulo, (int32_t)test, &ops);
        uint32_t to = count && !ops.count ? expansion->region + 1 : NO_INDEX;
        for (uint32_t i = 0; i < count && to == NO_INDEX; i++)
            to = same_ops(&epilogues[i].ops, &ops) ? epilogues[i].piece : NO_INDEX;
        if (to == NO_INDEX) {
            to = expansion->last = plan_add_piece(plan, expansion->last, ROLE_EPILOGUE);
            epilogues[count++] = (Epilogue){ops, to};
        } else {
            free(ops.items);
        }
        Op *branch = branch_of(plan_piece(plan, expansion->tests.items[test]));
        branch->taken = true;
        branch->has_probability = false;
        branch->piece = expansion->kernel;
        if (test + 1 < expansion->tests.count)
            op_negate(branch, to);
    }
    if (fits)
        schedule_epilogues(expansion, epilogues, count);
    for (uint32_t i = 0; i < count; i++)
        free(epilogues[i].ops.items);
    free(epilogues);
    return fits;
}

static void space_channels(const LoopExpansion *expansion)
{
    Piece *pieces = expansion->plan->pieces.items;
    if (!ops_count(&pieces[expansion->last_test].ops, KIND_CHANNEL))
        return;
    for (uint32_t id = expansion->region; pieces[id].role != ROLE_EPILOGUE; id = pieces[id].next)
        ops_space_channels(&pieces[id].ops, true);
}

uint32_t modulo_expand(const ModuloSchedule *modulo, Plan *plan, uint32_t region)
{
    uint32_t count = modulo->graph->task->count;
    int32_t *kernel_slots = alloc_zeroed(count, sizeof *kernel_slots);
    for (uint32_t op = 0; op < count; op++)
        kernel_slots[op] = slot_of(modulo, op, 0) % (2 * modulo->interval);
    LoopExpansion expansion = {modulo, plan, region, order_by(kernel_slots, count), .last = region};
    Piece *start = plan_piece(plan, region);
    double trips = start->passes;
    start->ops.count = 0;
    start->role = ROLE_PROLOGUE;
    start->passes = 0;

    uint32_t last = NO_INDEX;
    if (put_intervals(&expansion) && trips >= expansion.tests.count && put_epilogues(&expansion)) {
        Piece *kernel = plan_piece(plan, expansion.kernel);
        kernel->iterations = (uint32_t)modulo->unroll;
        kernel->passes = (trips - expansion.tests.count) / modulo->unroll + 1;
        space_channels(&expansion);
        last = expansion.last_test;
    }
    free(expansion.tests.items);
    free(expansion.in_kernel_order);
    free(kernel_slots);
    return last;
}
