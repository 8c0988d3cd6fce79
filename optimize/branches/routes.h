/* The ways between the pieces of a plan, while a round changes them. They lead past pieces that do nothing
 * but run on or jump. */
#ifndef OPTIMIZE_BRANCHES_ROUTES_H
#define OPTIMIZE_BRANCHES_ROUTES_H

#include "optimize/plan/plan.h"

typedef struct {
    Plan *plan;
    /* By region. Something other than a direct branch or the piece before leads to a fixed one. */
    bool *is_fixed;
    uint32_t *ways_in;
    bool *is_touched; /* for a round that changes or moves each region only once */
} Routes;

/* Where a piece goes on to. */
typedef struct {
    uint32_t to[2];    /* if its branch is not taken, and if it is; regions, or NO_INDEX */
    uint32_t jumps[2]; /* the branches that are taken on the way there */
} Successors;

void routes_begin(Routes *routes, Plan *plan);
/* Drops the pieces that nothing leads to any more, and the jumps that are not needed. */
void routes_end(Routes *routes);

Successors ways_from(const Routes *routes, uint32_t piece);
/* Its last op, if that is a conditional branch with both ways in the function; or null. */
const Op *test_of(const Routes *routes, uint32_t id);
/* Whether only one way leads to a region. */
bool is_private(const Routes *routes, uint32_t region);

/* Takes the ops of some regions away, with the ways that they have. */
void routes_absorb(Routes *routes, const uint32_t *regions, uint32_t count);
/* Gives an absorbed or a new piece its ops, which it takes over, and then a jump to a region. The ops may end
 * in a test. Returns the piece that holds the jump. */
uint32_t routes_fill(Routes *routes, uint32_t piece, Ops ops, uint32_t to);

static inline Registers live_into(const Routes *routes, uint32_t region)
{
    return routes->plan->live[region].in;
}

/* Whether a neighbour of a region lies in that region's loop. The plan's own flow cannot tell, since to it
 * each case of a jump table is an entry. */
bool loop_holds(const Plan *plan, uint32_t region, uint32_t neighbour);
/* How often the test that ends a region is taken, from 0 to 1. */
double taken_share_of(const Routes *routes, uint32_t region);
/* The next piece, unless the flow ends with this one. */
uint32_t runs_on_to(const Piece *piece);

#endif
