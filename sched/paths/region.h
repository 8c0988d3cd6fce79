/* A loop's body or a whole function, as an acyclic graph in which routes are chosen. */
#ifndef SCHED_REGION_H
#define SCHED_REGION_H

#include "sched/paths/route.h"

typedef enum {
    GOAL_ROUND, /* back to the loop's header */
    GOAL_LEAVE, /* out of the loop or function */
} Goal;

/* A loop's body or a whole function, without its back edges: each loop inside is passed once. */
typedef struct {
    const FunctionContext *context;
    uint32_t loop;          /* NO_INDEX: the function */
    uint32_t start;         /* a block */
    const uint32_t *blocks; /* by rank */
    uint32_t block_count;
    Goal goal;
} AcyclicRegion;

/* The blocks are kept in `storage`. */
AcyclicRegion region_of_loop(const FunctionContext *context, uint32_t index, IndexVector *storage);

/* Works out which blocks lead to the goal, and says whether the start does. The answers are kept in the
 * function's context, so only the region that was aimed last can be asked or walked. */
bool region_aim(AcyclicRegion *region, Goal goal);
/* Whether the edge reaches the goal. */
bool region_ends_with(const AcyclicRegion *region, const Edge *edge);
/* Whether the edge leads towards the goal, and the user has not forced its branch the other way. */
bool region_allows(const AcyclicRegion *region, uint32_t block, const Edge *edge);
/* The number of routes, up to `limit`. */
uint32_t region_count_routes(const AcyclicRegion *region, uint32_t limit);
/* Runs the pipeline from the start to the goal, each branch going its likely way. */
void region_walk(const AcyclicRegion *region, Pipeline *pipeline, Route *route, SlotVector *slots);

/* The number of cases, if an edge alone leads to the jump of a switch; else 0. */
uint32_t cases_behind(const Flow *flow, const Edge *edge);

#endif
