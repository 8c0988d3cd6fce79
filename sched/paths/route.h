/* Routes: ways through a function's blocks. They are run through the pipeline, and kept as schedules. */
#ifndef SCHED_ROUTE_H
#define SCHED_ROUTE_H

#include "sched/context.h"

/* Instructions of one block, and the edge by which they are left; null if they stop short of its end. */
typedef struct {
    uint32_t first, last;
    const Edge *edge;
} RouteStep;

typedef VECTOR(RouteStep) Route;
typedef VECTOR(Slot) SlotVector;

RouteStep step_through(const Flow *flow, uint32_t block, const Edge *edge);

/* Both issue the instructions, and append to `slots` unless it is null. route_run gives the cycles. */
void step_run(const FunctionContext *context, Pipeline *pipeline, RouteStep step, SlotVector *slots);
uint32_t route_run(const FunctionContext *context, Pipeline *pipeline, const Route *route, SlotVector *slots);

/* Runs a route round until the pipeline's state repeats, and leaves it in such a state. Gives the period
 * in iterations, or 0 if there is none within a limit; `cycles` and `slots` are those of one period. */
uint32_t route_settle(const FunctionContext *context, Pipeline *pipeline, const Route *route,
                      SlotVector *slots, uint32_t *cycles);

void route_reverse(Route *route);
Path route_path(Arena *arena, const Route *route);
/* `slots` are those of `period` runs of the route. It joins their pairs, and does not keep them. */
Schedule route_schedule(Arena *arena, const Program *program, const Route *route, SlotVector *slots,
                        uint32_t period);
void schedule_keep_slots(Schedule *schedule, Arena *arena, const SlotVector *slots);

/* The cycles of some slots, summed. */
Causes causes_of(const Program *program, const Slot *slots, uint32_t count);

#endif
