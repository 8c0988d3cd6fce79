/* A block that waits for its test's condition has empty slots. Work from the blocks after the test fills
 * them, if it writes only registers that the other way does not need. */
#include <stdlib.h>

#include "optimize/branches/routes.h"
#include "optimize/branches/speculation.h"
#include "optimize/edits.h"

/* Work passes at most MAX_TESTS tests in a row, which bounds the paths of the proof. */
enum { MAX_TESTS = 6, MAX_OPS = 64, LEAST_GAIN = 3 };

typedef struct {
    Routes routes;
    Registers *live;  /* by region: what is live at its start by now */
    uint32_t *passed; /* by region: the tests that work has passed on its way there */
} Hoister;

/* The block before the test. */
typedef struct {
    Ops ops;
    IssueModel model;
    uint32_t length; /* the cycle in which the test issues */
    Registers kept;  /* must not be written */
} TestBlock;

static bool has_slot_for(const TestBlock *host, const Op *op)
{
    return issue_cycle(&host->model, op) < host->length &&
           host->model.load[opcode_pipe(op->code.opcode)] + 1 < host->length &&
           op->code.opcode->unit != UNIT_FPD;
}

/* Gives the ops that stay behind. */
static Ops take_work(const Plan *plan, TestBlock *host, const Ops *from, Registers *live)
{
    Ops rest = {0};
    Registers written = NO_REGISTERS; /* by those */
    bool is_closed = false, has_effect = false;
    for (const Op *op = from->items; op < from->items + from->count; op++) {
        Registers reads = registers_read_by(&op->code);
        is_closed |= is_barrier(&op->code);
        if (!is_closed && may_speculate(plan, op) && !(has_effect && op->code.opcode->kind == KIND_LOAD) &&
            registers_are_none(registers_common(reads, written)) &&
            !registers_have(&host->kept, op->code.writes) && has_slot_for(host, op)) {
            issue_op(&host->model, op);
            ops_insert(&host->ops, host->ops.count - 1, *op);
            registers_add(live, op->code.writes);
            continue;
        }
        VECTOR_PUSH(rest, *op);
        has_effect |= !may_speculate(plan, op);
        registers_add(&written, op->code.writes);
        host->kept = registers_union(host->kept, registers_named_by(&op->code));
    }
    return rest;
}

static TestBlock host_of(const Hoister *hoister, uint32_t head, uint32_t other_way)
{
    const Plan *plan = hoister->routes.plan;
    TestBlock host = {.ops = ops_copy(&plan_piece(plan, head)->ops),
                      .model = {.machine = plan->machine},
                      .kept = hoister->live[other_way]};
    const Op *test = &host.ops.items[host.ops.count - 1];
    for (const Op *op = host.ops.items; op < test; op++)
        issue_op(&host.model, op);
    host.length = MAXIMUM(issue_cycle(&host.model, test), MAXIMUM(host.model.load[0], host.model.load[1]));
    registers_add(&host.kept, test->code.reads[0]);
    return host;
}

static bool hoist_from(Hoister *hoister, uint32_t head, bool taken)
{
    Plan *plan = hoister->routes.plan;
    Successors ways = ways_from(&hoister->routes, head);
    uint32_t from = ways.to[taken];
    Piece *source = plan_piece(plan, from), *target = plan_piece(plan, head);
    if (!is_private(&hoister->routes, from) || hoister->passed[from] == MAX_TESTS ||
        plan->regions[from].loop != plan->regions[head].loop || source->ops.count > MAX_OPS ||
        target->ops.count > MAX_OPS)
        return false;
    TestBlock host = host_of(hoister, head, ways.to[!taken]);
    Registers live = hoister->live[from];
    Ops rest = take_work(plan, &host, &source->ops, &live);
    /* An emptied block would be taken for a way to the next. */
    bool pays =
        rest.count > ends_in(source, KIND_JUMP) && cycles_of(plan, rest.items, rest.count) + LEAST_GAIN <=
                                                       cycles_of(plan, source->ops.items, source->ops.count);
    free(pays ? source->ops.items : rest.items);
    free(pays ? target->ops.items : host.ops.items);
    if (pays) {
        source->ops = rest;
        source->stands_for = NO_INDEX;
        target->ops = host.ops;
        hoister->live[from] = live;
        hoister->passed[head] = MAXIMUM(hoister->passed[head], hoister->passed[from] + 1);
    }
    return pays;
}

/* From the last block to the first, so that work can rise through several. */
bool hoist_work(Plan *plan)
{
    uint32_t count = plan->region_count;
    Hoister hoister = {.live = alloc_zeroed(count, sizeof(Registers)),
                       .passed = alloc_zeroed(count, sizeof(uint32_t))};
    routes_begin(&hoister.routes, plan);
    for (uint32_t i = 0; i < count; i++)
        hoister.live[i] = live_into(&hoister.routes, i);
    bool has_changed = false;
    for (uint32_t rank = count; rank--;) {
        uint32_t head = plan->flow.order[rank];
        if (!test_of(&hoister.routes, head))
            continue;
        bool likely = taken_share_of(&hoister.routes, head) > 0.5;
        has_changed |= hoist_from(&hoister, head, likely);
        has_changed |= hoist_from(&hoister, head, !likely);
    }
    routes_end(&hoister.routes);
    free(hoister.live);
    free(hoister.passed);
    return has_changed;
}
