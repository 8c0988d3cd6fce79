/* A branch that is taken misses, or waits for its hint, and only one hint is active at a time. So the likely
 * way out of a block is made the one that runs on. */
#include <stdlib.h>

#include "optimize/branches/routes.h"
#include "optimize/edits.h"

/* In ops: a block that other ways need too, and so is copied; and one that is moved. */
enum { MAX_COPY = 8, MAX_MOVE = 128 };

static const double likely = 0.6;

/* A call stays where it is, since an exception's handler is found by its address. */
static bool may_copy(const Routes *routes, uint32_t region)
{
    const Piece *piece = plan_piece(routes->plan, region);
    const Region *whole = &routes->plan->regions[region];
    const Instruction *last = whole->last;
    for (uint32_t i = 0; i < piece->ops.count; i++)
        if (is_barrier(&piece->ops.items[i].code) || piece->ops.items[i].code.writes == STACK_REGISTER)
            return false;
    return !routes->is_fixed[region] && !routes->plan->regions[region].is_header &&
           piece->ops.count <= (is_private(routes, region) ? MAX_MOVE : MAX_COPY) &&
           (!ends_region(last) || whole->target != NO_INDEX || instruction_is_return(last)) &&
           (opcode_ends_flow(last->opcode) || piece->next != NO_INDEX);
}

/* The region itself is dropped in the end if nothing leads to it any more. */
static uint32_t copy_after(Plan *plan, uint32_t piece, uint32_t region)
{
    uint32_t next = plan_piece(plan, region)->next, copy = plan_add_copy(plan, piece, region);
    if (runs_on_to(plan_piece(plan, region)) != NO_INDEX)
        plan_add_jump(plan, copy, next);
    return copy;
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
           routes->plan->regions[region + 1].is_header &&
           routes->plan->regions[region + 1].loop == routes->plan->regions[region].loop;
}

static bool claim(Routes *routes, uint32_t head, uint32_t region)
{
    if (region == NO_INDEX || region == head || routes->is_touched[head] || routes->is_touched[region] ||
        !may_copy(routes, region))
        return false;
    return routes->is_touched[head] = routes->is_touched[region] = true;
}

/* A jump to a block that is left by a branch anyway gives way to that block. */
static bool replace_jump(Routes *routes, uint32_t head, uint32_t *far)
{
    Plan *plan = routes->plan;
    uint32_t to = ways_from(routes, head).to[1];
    bool turns = to != NO_INDEX && runs_into_header(routes, to);
    if (to == NO_INDEX || !(turns || leaves_by_branch(routes, to)) || !claim(routes, head, to))
        return false;
    routes->is_touched[to] = is_private(routes, to);
    plan_piece(plan, head)->ops.count--;
    uint32_t copy = copy_after(plan, head, to);
    if (turns) {
        Piece *moved = plan_piece(plan, copy);
        branch_of(plan_piece(plan, moved->next))->piece = branches_to(moved);
        op_negate(branch_of(moved), to + 1);
    }
    if (head == *far)
        *far = runs_on_to(plan_piece(plan, copy)) == NO_INDEX ? copy : plan_piece(plan, copy)->next;
    return true;
}

/* Either the unlikely block that a test skips moves away, or the likely one that it goes to comes here. */
static bool turn_test(Routes *routes, uint32_t head, uint32_t far)
{
    Plan *plan = routes->plan;
    Successors ways = ways_from(routes, head);
    uint32_t unlikely = ways.to[0], next = plan_piece(plan, head)->next;
    if (taken_share_of(routes, head) <= likely || ways.to[1] <= head)
        return false;
    if (unlikely == next && ways.to[1] == plan_piece(plan, next)->next && is_private(routes, unlikely) &&
        far != NO_INDEX && far != unlikely && claim(routes, head, unlikely)) {
        uint32_t moved = copy_after(plan, far, unlikely);
        op_negate(branch_of(plan_piece(plan, head)), moved);
        plan_add_jump(plan, head, ways.to[1]);
        return true;
    }
    if (!is_private(routes, ways.to[1]) || !leaves_by_branch(routes, ways.to[1]) ||
        !claim(routes, head, ways.to[1]))
        return false;
    op_negate(branch_of(plan_piece(plan, head)), unlikely);
    copy_after(plan, head, ways.to[1]);
    return true;
}

/* Only loops are worth the debugger's trouble with moved code. */
bool straighten_paths(Plan *plan)
{
    Routes routes;
    uint32_t far = NO_INDEX; /* the last piece that does not run on */
    routes_begin(&routes, plan);
    for (uint32_t i = 0; i < plan->region_count; i++)
        if (branch_of(plan_piece(plan, i)) && opcode_ends_flow(branch_of(plan_piece(plan, i))->code.opcode))
            far = i;
    bool has_changed = false;
    for (uint32_t i = 0; i < plan->region_count; i++) {
        const Piece *piece = plan_piece(plan, i);
        if (!plan->regions[i].loop || !branch_of(piece) || piece->stands_for == NO_INDEX)
            continue;
        if (ends_in(piece, KIND_JUMP) ? replace_jump(&routes, i, &far)
                                      : test_of(&routes, i) && turn_test(&routes, i, far)) {
            plan->unseen_gain += plan->regions[i].weight;
            has_changed = true;
        }
    }
    routes_end(&routes);
    return has_changed;
}
