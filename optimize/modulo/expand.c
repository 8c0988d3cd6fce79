/* Writes a pipelined loop out by walking through its time. The prologue is the intervals in which some stage
 * has no iteration yet, and the kernel the next `copies`. Each interval that ends in a test is a piece. */
#include <stdlib.h>

#include "optimize/block/block.h"
#include "optimize/modulo/modulo.h"

enum { EXIT_EFFORT = 200 };

typedef struct {
    Ops ops;
    uint32_t piece;
} Exit;

typedef struct {
    const Modulo *modulo;
    Plan *plan;
    uint32_t region;
    uint32_t *by_row;  /* the ops in the order of one interval */
    IndexVector tests; /* the pieces that end in one, by iteration */
    uint32_t kernel, last_test, last;
} Expansion;

int32_t modulo_latest(const Modulo *modulo, uint32_t op, int32_t slot)
{
    int32_t since = slot - slot_of(modulo, op, 0);
    return since <= 0 ? -1 : (since - 1) / (2 * modulo->interval);
}

bool modulo_instance(const Modulo *modulo, uint32_t op, int32_t iteration, int32_t newest_base,
                     Instance *instance)
{
    const Task *task = modulo->graph->task;
    const Node *node = &modulo->graph->nodes[op];
    *instance = (Instance){.op = task->ops[op], .index = op, .iteration = iteration};
    Instruction *code = &instance->op.code;
    for (unsigned k = 0; k < 3; k++) {
        uint32_t producer = node->producer[k];
        if (producer == NO_INDEX)
            continue;
        int32_t from = iteration - node->is_carried[k];
        if (node->floats && k == base_operand(code)) {
            int32_t latest =
                MINIMUM(modulo_latest(modulo, producer, slot_of(modulo, op, iteration)), newest_base);
            code->immediate.value += (from - latest) * task->ops[producer].code.immediate.value;
            from = latest;
        }
        instance->read_from[k] = from;
        code->reads[k] = *name_of(modulo, producer, from);
    }
    if (code->writes != NO_REGISTER)
        code->writes = *name_of(modulo, op, iteration);
    const OperandField *offset = &operand_fields[OPERAND_S14];
    return !node->floats || (code->immediate.value >= offset->low && code->immediate.value <= offset->high);
}

static bool put_interval(Expansion *expansion, int32_t interval, int32_t *free_from)
{
    const Modulo *modulo = expansion->modulo;
    Ops *ops = &expansion->plan->pieces.items[expansion->last].ops;
    for (uint32_t i = 0; i < modulo->graph->task->count; i++) {
        uint32_t op = expansion->by_row[i];
        int32_t iteration = interval - modulo->times[op] / modulo->interval;
        Instance instance;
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

static bool put_intervals(Expansion *expansion)
{
    const Modulo *modulo = expansion->modulo;
    Plan *plan = expansion->plan;
    int32_t free_from = 0, end = modulo->stages - 1 + modulo->copies;
    for (int32_t interval = 0; interval < end; interval++) {
        bool starts_kernel = interval == modulo->stages - 1;
        if (starts_kernel || branch_of(&plan->pieces.items[expansion->last]))
            expansion->last = plan_add_piece(plan, expansion->last,
                                             interval < modulo->stages - 1 ? ROLE_PROLOGUE : ROLE_KERNEL);
        expansion->kernel = starts_kernel ? expansion->last : expansion->kernel;
        if (!put_interval(expansion, interval, &free_from))
            return false;
        if (branch_of(&plan->pieces.items[expansion->last]))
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

static const Opcode *negation_of(const Opcode *test)
{
    static const char *const names[] = {"brz", "brnz", "brhz", "brhnz"};
    size_t i = 0;
    while (i + 1 < COUNT_OF(names) && strcmp(names[i], test->mnemonic) != 0)
        i++;
    return op_make(names[i ^ 1]).code.opcode;
}

/* Each but the last jumps over those after it. */
static void schedule_exits(Expansion *expansion, Exit *exits, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        Op jump = op_make("br");
        jump.piece = expansion->region + 1;
        jump.taken = true;
        if (i + 1 < count)
            VECTOR_PUSH(exits[i].ops, jump);
        Task task = plan_task(expansion->plan, expansion->region, &exits[i].ops);
        task.lineage = NULL;
        task.effort = EXIT_EFFORT;
        int32_t ready[REGISTER_COUNT + 1] = {0};
        schedule_block(&task, ready, &expansion->plan->pieces.items[exits[i].piece].ops);
    }
}

/* The kernel's last test runs on into the first exit. Tests whose exits are alike share one. */
static bool put_exits(Expansion *expansion)
{
    Plan *plan = expansion->plan;
    Exit *exits = alloc_zeroed(expansion->tests.count, sizeof *exits);
    uint32_t count = 0;
    bool fits = true;
    for (uint32_t test = expansion->tests.count; fits && test--;) {
        Ops ops = {0};
        fits = modulo_exit(expansion->modulo, (int32_t)test, &ops);
        uint32_t to = count && !ops.count ? expansion->region + 1 : NO_INDEX;
        for (uint32_t i = 0; i < count && to == NO_INDEX; i++)
            to = same_ops(&exits[i].ops, &ops) ? exits[i].piece : NO_INDEX;
        if (to == NO_INDEX) {
            to = expansion->last = plan_add_piece(plan, expansion->last, ROLE_EXIT);
            exits[count++] = (Exit){ops, to};
        } else {
            free(ops.items);
        }
        Ops *tested = &plan->pieces.items[expansion->tests.items[test]].ops;
        Op *branch = &tested->items[tested->count - 1];
        branch->taken = test + 1 == expansion->tests.count;
        branch->piece = branch->taken ? expansion->kernel : to;
        if (!branch->taken)
            branch->code.opcode = negation_of(branch->code.opcode);
    }
    if (fits)
        schedule_exits(expansion, exits, count);
    for (uint32_t i = 0; i < count; i++)
        free(exits[i].ops.items);
    free(exits);
    return fits;
}

static void space_channels(const Expansion *expansion)
{
    const Task *task = expansion->modulo->graph->task;
    bool has_channel = false;
    for (uint32_t i = 0; i < task->count; i++)
        has_channel |= task->ops[i].code.opcode->kind == KIND_CHANNEL;
    Piece *pieces = expansion->plan->pieces.items;
    for (uint32_t id = expansion->region; has_channel && pieces[id].role != ROLE_EXIT; id = pieces[id].next)
        ops_space_channels(&pieces[id].ops, true);
}

uint32_t modulo_expand(const Modulo *modulo, Plan *plan, uint32_t region)
{
    uint32_t count = modulo->graph->task->count;
    int32_t *rows = alloc_zeroed(count, sizeof *rows);
    for (uint32_t op = 0; op < count; op++)
        rows[op] = slot_of(modulo, op, 0) % (2 * modulo->interval);
    Expansion expansion = {modulo, plan, region, order_by(rows, count), .last = region};
    Piece *start = &plan->pieces.items[region];
    double trips = start->passes;
    start->ops.count = 0;
    start->role = ROLE_PROLOGUE;
    start->passes = 0;

    uint32_t last = NO_INDEX;
    if (put_intervals(&expansion) && trips >= expansion.tests.count && put_exits(&expansion)) {
        Piece *kernel = &plan->pieces.items[expansion.kernel];
        kernel->iterations = (uint32_t)modulo->copies;
        kernel->passes = (trips - expansion.tests.count) / modulo->copies + 1;
        space_channels(&expansion);
        last = expansion.last_test;
    }
    free(expansion.tests.items);
    free(expansion.by_row);
    free(rows);
    return last;
}
