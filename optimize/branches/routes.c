#include "optimize/branches/routes.h"

#include <stdlib.h>

/* Jumps may go round in a circle. */
enum { MAX_IDLE_PIECES = 64 };

static bool is_local_jump(const Piece *piece)
{
    return ends_in(piece, KIND_JUMP) && branches_to(piece) != NO_INDEX;
}

static bool is_idle(const Routes *routes, uint32_t id)
{
    const Piece *piece = plan_piece(routes->plan, id);
    if (id < routes->plan->region_count && routes->is_fixed[id])
        return false;
    return piece->ops.count ? piece->ops.count == 1 && is_local_jump(piece) : piece->next != NO_INDEX;
}

static uint32_t destination(const Routes *routes, uint32_t id, uint32_t *jumps)
{
    for (uint32_t passed = 0; id != NO_INDEX && is_idle(routes, id); passed++) {
        const Piece *piece = plan_piece(routes->plan, id);
        *jumps += piece->ops.count;
        id = passed == MAX_IDLE_PIECES ? NO_INDEX : piece->ops.count ? branch_of(piece)->piece : piece->next;
    }
    return id < routes->plan->region_count ? id : NO_INDEX;
}

uint32_t runs_on_to(const Piece *piece)
{
    const Op *branch = branch_of(piece);
    return branch && opcode_ends_flow(branch->code.opcode) ? NO_INDEX : piece->next;
}

Successors ways_from(const Routes *routes, uint32_t piece)
{
    Successors ways = {.jumps = {0, 1}};
    ways.to[0] = destination(routes, runs_on_to(plan_piece(routes->plan, piece)), &ways.jumps[0]);
    ways.to[1] = destination(routes, branches_to(plan_piece(routes->plan, piece)), &ways.jumps[1]);
    return ways;
}

const Op *test_of(const Routes *routes, uint32_t id)
{
    const Piece *piece = plan_piece(routes->plan, id);
    Successors ways = ways_from(routes, id);
    return ends_in(piece, KIND_COND) && ways.to[0] != NO_INDEX && ways.to[1] != NO_INDEX ? branch_of(piece)
                                                                                         : NULL;
}

bool is_private(const Routes *routes, uint32_t region)
{
    return !routes->is_fixed[region] && routes->ways_in[region] == 1;
}

static void count_ways(Routes *routes, uint32_t piece, uint32_t change)
{
    Successors ways = ways_from(routes, piece);
    for (size_t i = 0; i < COUNT_OF(ways.to); i++)
        if (ways.to[i] != NO_INDEX)
            routes->ways_in[ways.to[i]] += change;
}

/* Entries, the targets of jump tables, the places that calls return to, and loops that hold only a jump. */
static void find_fixed(Routes *routes)
{
    const Plan *plan = routes->plan;
    for (uint32_t i = 0; i < plan->region_count; i++) {
        const Block *block = &plan->flow.blocks[i];
        const Region *region = &plan->regions[i];
        routes->is_fixed[i] |= block->is_entry || region->target == i;
        if (!ends_region(region->last) || region->target != NO_INDEX)
            continue;
        for (uint32_t e = 0; e < block->edge_count; e++)
            if (block->edges[e].to != NO_INDEX)
                routes->is_fixed[block->edges[e].to] = true;
    }
}

void routes_begin(Routes *routes, Plan *plan)
{
    uint32_t count = plan->region_count;
    *routes = (Routes){plan, alloc_zeroed(count, sizeof(bool)), alloc_zeroed(count, sizeof(uint32_t)),
                       alloc_zeroed(count, sizeof(bool))};
    find_fixed(routes);
    for (uint32_t i = 0; i < count; i++) {
        if (is_idle(routes, i))
            plan_piece(plan, i)->stands_for = NO_INDEX;
        else
            count_ways(routes, i, 1);
    }
}

void routes_absorb(Routes *routes, const uint32_t *regions, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        count_ways(routes, regions[i], UINT32_MAX);
    for (uint32_t i = 0; i < count; i++) {
        Piece *piece = plan_piece(routes->plan, regions[i]);
        free(piece->ops.items);
        piece->ops = (Ops){0};
        piece->stands_for = NO_INDEX;
    }
}

uint32_t routes_fill(Routes *routes, uint32_t piece, Ops ops, uint32_t to)
{
    Plan *plan = routes->plan;
    plan_piece(plan, piece)->ops = ops;
    plan_piece(plan, piece)->stands_for = piece < plan->region_count ? piece : NO_INDEX;
    uint32_t last = branch_of(plan_piece(plan, piece)) ? plan_add_piece(plan, piece, ROLE_REGION) : piece;
    VECTOR_PUSH(plan_piece(plan, last)->ops, op_jump(to));
    if (piece < plan->region_count && is_idle(routes, piece))
        routes->is_fixed[piece] = true; /* so that the ways to it still end there */
    count_ways(routes, piece, 1);
    return last;
}

bool loop_holds(const Plan *plan, uint32_t region, uint32_t neighbour)
{
    const LoopTiming *loop = plan->regions[region].loop, *other = plan->regions[neighbour].loop;
    return loop && other && (other == loop || other->depth > loop->depth);
}

/* A loop is likelier to go on than to end. */
double taken_share_of(const Routes *routes, uint32_t region)
{
    Successors ways = ways_from(routes, region);
    return 0.5 + 0.4 * (loop_holds(routes->plan, region, ways.to[1]) -
                        loop_holds(routes->plan, region, ways.to[0]));
}

static void drop_unreached(Routes *routes)
{
    Plan *plan = routes->plan;
    bool *is_reached = alloc_zeroed(plan->pieces.count, sizeof *is_reached);
    IndexVector work = {0};
    for (uint32_t i = 0; i < plan->region_count; i++)
        if (routes->is_fixed[i] && plan_piece(plan, i)->stands_for != NO_INDEX)
            VECTOR_PUSH(work, i);
    while (work.count) {
        uint32_t id = work.items[--work.count];
        if (id == NO_INDEX || is_reached[id])
            continue;
        is_reached[id] = true;
        VECTOR_PUSH(work, runs_on_to(plan_piece(plan, id)));
        VECTOR_PUSH(work, branches_to(plan_piece(plan, id)));
    }
    for (uint32_t id = 0; id < plan->pieces.count; id++) {
        Piece *piece = plan_piece(plan, id);
        if (!is_reached[id]) {
            piece->ops.count = 0;
            piece->stands_for = NO_INDEX;
            piece->passes = 0;
        }
    }
    free(work.items);
    free(is_reached);
}

/* The first piece with any op from this one on, or NO_INDEX. */
static uint32_t first_filled(const Plan *plan, uint32_t id)
{
    while (id != NO_INDEX && !plan_piece(plan, id)->ops.count)
        id = plan_piece(plan, id)->next;
    return id;
}

static bool lies_next(const Plan *plan, const Piece *piece, uint32_t target)
{
    return first_filled(plan, piece->next) == first_filled(plan, target);
}

/* A jump to the next piece goes, and so does one that a test only skips. */
static void drop_idle_jumps(Plan *plan)
{
    FOR_EACH_PIECE (id, plan, whole_of(plan)) {
        Piece *piece = plan_piece(plan, id);
        if (is_local_jump(piece) && lies_next(plan, piece, branches_to(piece)))
            piece->ops.count--;
        if (!ends_in(piece, KIND_COND) || branches_to(piece) == NO_INDEX || piece->next == NO_INDEX ||
            piece->next < plan->region_count)
            continue;
        Piece *added = plan_piece(plan, piece->next);
        if (added->ops.count == 1 && is_local_jump(added) && lies_next(plan, added, branches_to(piece))) {
            op_negate(branch_of(piece), branches_to(added));
            added->ops.count = 0;
        }
    }
}

void routes_end(Routes *routes)
{
    drop_unreached(routes);
    drop_idle_jumps(routes->plan);
    /* A cut point needs an instruction. */
    uint32_t bare = NO_INDEX;
    FOR_EACH_PIECE (id, routes->plan, whole_of(routes->plan)) {
        const Piece *piece = plan_piece(routes->plan, id);
        bare = piece->ops.count ? NO_INDEX : piece->stands_for != NO_INDEX ? id : bare;
    }
    if (bare != NO_INDEX)
        VECTOR_PUSH(plan_piece(routes->plan, bare)->ops, op_make(OP_LNOP));
    free(routes->is_fixed);
    free(routes->ways_in);
    free(routes->is_touched);
}
