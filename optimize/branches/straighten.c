/* A branch that is taken misses, or waits for its hint, and only one hint is active at a time. So the likely
 * way out of a block is made the one that runs on. */
#include <stdlib.h>

#include "optimize/branches/branches.h"
#include "optimize/branches/routes.h"

/* In ops: a block that other ways need too, and so is copied; and one that is moved. */
enum { MAX_COPY = 8, MAX_MOVE = 128 };

static const double likely = 0.6;

/* A call stays where it is, since an exception's handler is found by its address. */
static bool may_copy(const Routes *routes, uint32_t region)
{
    const Piece *piece = plan_piece(routes->plan, region);
    const Region *whole = &routes->plan->body.regions[region];
    const Instruction *last = region_last(&routes->plan->body, whole);
    bool returns = last->opcode->kind == KIND_JUMP_IND && !instruction_is_computed_jump(last);
    for (uint32_t i = 0; i < piece->ops.count; i++)
        if (is_barrier(&piece->ops.items[i].code) || piece->ops.items[i].code.writes == STACK_REGISTER)
            return false;
    return !routes->is_fixed[region] && !is_loop_header(routes->plan, region) &&
           piece->ops.count <= (is_private(routes, region) ? MAX_MOVE : MAX_COPY) &&
           (ends_region(last) ? whole->target != NO_INDEX || returns : true) &&
           (opcode_ends_flow(last->opcode) || piece->next != NO_INDEX);
}

static void jump_after(Plan *plan, uint32_t piece, uint32_t to)
{
    Op jump = op_make(OP_BR);
    jump.piece = to;
    jump.taken = true;
    uint32_t added = plan_add_piece(plan, piece, ROLE_REGION);
    VECTOR_PUSH(plan_piece(plan, added)->ops, jump);
}

/* The region itself is dropped in the end if nothing leads to it any more. */
static uint32_t copy_after(Plan *plan, uint32_t piece, uint32_t region)
{
    uint32_t next = plan_piece(plan, region)->next, copy = plan_add_piece(plan, piece, ROLE_REGION);
    plan_piece(plan, copy)->ops = ops_copy(&plan_piece(plan, region)->ops);
    plan_piece(plan, copy)->stands_for = region;
    if (runs_on_to(plan_piece(plan, region)) != NO_INDEX)
        jump_after(plan, copy, next);
    return copy;
}

static Op *last_op(const Plan *plan, uint32_t piece)
{
    return &plan_piece(plan, piece)->ops.items[plan_piece(plan, piece)->ops.count - 1];
}

/* Whether the likely way out of a block is taken, wherever the block stands. */
static bool leaves_by_branch(const Routes *routes, uint32_t region)
{
    return test_of(routes, region) ? taken_share_of(routes, region) > likely
                                   : runs_on_to(plan_piece(routes->plan, region)) == NO_INDEX;
}

/* Whether it ends an iteration, and the next is likely to follow in line. */
static bool runs_into_header(const Routes *routes, uint32_t region)
{
    return test_of(routes, region) && taken_share_of(routes, region) < 1 - likely &&
           is_loop_header(routes->plan, region + 1) &&
           routes->plan->body.regions[region + 1].loop == routes->plan->body.regions[region].loop;
}

typedef struct {
    Routes routes;
    bool *is_touched; /* by region: it has been changed or moved */
    uint32_t far;     /* the last piece that does not run on, or NO_INDEX */
} Straightener;

static bool claim(Straightener *straightener, uint32_t head, uint32_t region)
{
    if (region == NO_INDEX || region == head || straightener->is_touched[head] ||
        straightener->is_touched[region] || !may_copy(&straightener->routes, region))
        return false;
    return straightener->is_touched[head] = straightener->is_touched[region] = true;
}

/* A jump to a block that is left by a branch anyway gives way to that block. */
static bool replace_jump(Straightener *straightener, uint32_t head)
{
    const Routes *routes = &straightener->routes;
    Plan *plan = routes->plan;
    uint32_t to = ways_from(routes, head).to[1];
    bool turns = to != NO_INDEX && runs_into_header(routes, to);
    if (to == NO_INDEX || !(turns || leaves_by_branch(routes, to)) || !claim(straightener, head, to))
        return false;
    straightener->is_touched[to] = is_private(routes, to);
    plan_piece(plan, head)->ops.count--;
    uint32_t copy = copy_after(plan, head, to);
    if (turns) {
        last_op(plan, plan_piece(plan, copy)->next)->piece = last_op(plan, copy)->piece;
        op_negate(last_op(plan, copy), to + 1);
    }
    if (head == straightener->far)
        straightener->far =
            runs_on_to(plan_piece(plan, copy)) == NO_INDEX ? copy : plan_piece(plan, copy)->next;
    return true;
}

/* Either the unlikely block that a test skips moves away, or the likely one that it goes to comes here. */
static bool turn_test(Straightener *straightener, uint32_t head)
{
    Routes *routes = &straightener->routes;
    Plan *plan = routes->plan;
    Ways ways = ways_from(routes, head);
    uint32_t unlikely = ways.to[0], next = plan_piece(plan, head)->next;
    if (taken_share_of(routes, head) <= likely || ways.to[1] <= head)
        return false;
    if (unlikely == next && ways.to[1] == plan_piece(plan, next)->next && is_private(routes, unlikely) &&
        straightener->far != NO_INDEX && straightener->far != unlikely &&
        claim(straightener, head, unlikely)) {
        op_negate(last_op(plan, head), copy_after(plan, straightener->far, unlikely));
        jump_after(plan, head, ways.to[1]);
        return true;
    }
    if (!is_private(routes, ways.to[1]) || !leaves_by_branch(routes, ways.to[1]) ||
        !claim(straightener, head, ways.to[1]))
        return false;
    op_negate(last_op(plan, head), unlikely);
    copy_after(plan, head, ways.to[1]);
    return true;
}

/* Only loops are worth the debugger's trouble with moved code. */
bool straighten_paths(Plan *plan)
{
    Straightener straightener = {.is_touched = alloc_zeroed(plan->body.count, sizeof(bool)), .far = NO_INDEX};
    routes_begin(&straightener.routes, plan);
    for (uint32_t i = 0; i < plan->body.count; i++)
        if (plan_piece(plan, i)->ops.count && opcode_ends_flow(last_op(plan, i)->code.opcode))
            straightener.far = i;
    bool has_changed = false;
    for (uint32_t i = 0; i < plan->body.count; i++) {
        const Piece *piece = plan_piece(plan, i);
        if (!plan->body.regions[i].loop || !branch_of(piece) || piece->stands_for == NO_INDEX)
            continue;
        bool is_jump = branch_of(piece)->code.opcode->kind == KIND_JUMP;
        if (is_jump ? replace_jump(&straightener, i)
                    : test_of(&straightener.routes, i) && turn_test(&straightener, i)) {
            plan->unseen_gain += plan->body.regions[i].weight;
            has_changed = true;
        }
    }
    routes_end(&straightener.routes);
    free(straightener.is_touched);
    return has_changed;
}
