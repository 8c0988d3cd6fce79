/* Routes: ways through a function's blocks. Choosing one, running it through the pipeline, and keeping it. */
#ifndef SCHED_ROUTE_H
#define SCHED_ROUTE_H

#include "sched/analysis.h"

/* Instructions of one block, and the edge by which they are left; null if they stop short of its end. */
typedef struct {
    uint32_t first, last;
    const Edge *edge;
} Step;

typedef VECTOR(Step) Route;
typedef VECTOR(Slot) SlotVector;

typedef enum {
    GOAL_ROUND,     /* back to the loop's header */
    GOAL_LEAVE,     /* out of the loop or function */
    GOAL_BACK_EDGE, /* any: for a function that never returns */
} Goal;

/* A loop's body or a whole function, without its back edges: each loop inside is passed once. */
typedef struct {
    const Subject *subject;
    uint32_t loop;          /* NO_INDEX: the function */
    uint32_t start;         /* a block */
    const uint32_t *blocks; /* by rank */
    uint32_t block_count;
    Goal goal;
} Region;

/* The blocks are kept in `storage`. */
Region region_of_loop(const Subject *subject, uint32_t index, IndexVector *storage);
Region region_of_function(const Subject *subject);
/* Works out which blocks lead to the goal, and says whether the start does. It outdates all other regions. */
bool region_aim(Region *region, Goal goal);
bool region_ends_with(const Region *region, const Edge *edge);
/* Whether the edge leads towards the goal, and the user has not forced its branch the other way. */
bool region_allows(const Region *region, uint32_t block, const Edge *edge);
/* The number of routes, up to `limit`. */
uint32_t region_count_routes(const Region *region, uint32_t limit);
/* Runs the pipeline from the start to the goal, each branch going its likely way. */
void region_walk(const Region *region, Pipeline *pipeline, Route *route, SlotVector *slots);

Step step_through(const Flow *flow, uint32_t block, const Edge *edge);

/* These append to `slots` unless it is null. Running a route gives its cycles. */
void step_run(const Subject *subject, Pipeline *pipeline, Step step, SlotVector *slots);
uint32_t route_run(const Subject *subject, Pipeline *pipeline, const Route *route, SlotVector *slots);

/* Runs a route round until the pipeline's state repeats, and leaves it in such a state. Gives the period
 * in iterations, or 0 if there is none within a limit; `cycles` and `slots` are those of one period. */
uint32_t route_settle(const Subject *subject, Pipeline *pipeline, const Route *route, SlotVector *slots,
                      uint32_t *cycles);

void route_reverse(Route *route);
Path route_path(Arena *arena, const Route *route);
/* `slots` are those of `period` runs of the route. */
Schedule route_schedule(Arena *arena, const Program *program, const Route *route, const SlotVector *slots,
                        uint32_t period);

/* Fills in a loop's cheapest and dearest paths, from the states at its header on entry and once steady. */
void find_extreme_paths(const Region *region, const Pipeline *entered, const Pipeline *steady,
                        LoopTiming *loop);

#endif
