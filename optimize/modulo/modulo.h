/* Software pipelining: a timetable that repeats every few cycles, registers for it, and the code. */
#ifndef OPTIMIZE_MODULO_H
#define OPTIMIZE_MODULO_H

#include "optimize/plan/plan.h"

/* Op i of iteration k issues in cycle times[i] + k * interval. The loop's branch is the last op, and issues
 * in the last cycle of an interval. */
typedef struct {
    const Graph *graph;
    int32_t interval;
    int32_t copies; /* of an interval in the kernel; a value may live that many */
    int32_t *times;
    int32_t stages; /* the intervals that an iteration spans */
    uint8_t *names; /* see name_of */
} Modulo;

/* modulo.c */

/* The least interval that the pipes' loads allow. */
int32_t modulo_load(const Graph *graph);
/* The least interval below `limit` that the dependences allow too, or `limit`. */
int32_t modulo_least_interval(const Graph *graph, int32_t copies, int32_t limit);
/* Sets `times` and `stages`. Each `attempt` orders the ops differently. */
bool modulo_schedule(Modulo *modulo, uint32_t attempt);

/* rotate.c */

/* Sets `names`, or returns the registers of the values that found none. */
Registers modulo_name_values(Modulo *modulo);
/* The registers that the loop does not mention and that hold nothing of use. */
Registers modulo_spare(const Graph *graph);

/* The register of an op's result. Iteration -1 stands for the values that enter the loop. */
static inline uint8_t *name_of(const Modulo *modulo, uint32_t op, int32_t iteration)
{
    return &modulo->names[(int32_t)modulo->graph->nodes[op].head * modulo->copies +
                          (iteration + 1) % modulo->copies];
}

/* Twice the cycle, and one more in the odd pipe. */
static inline int32_t slot_of(const Modulo *modulo, uint32_t op, int32_t iteration)
{
    return 2 * (modulo->times[op] + iteration * modulo->interval) + modulo->graph->nodes[op].pipe;
}

/* expand.c */

/* An op of some iteration, and the iterations whose results it reads. */
typedef struct {
    Op op;
    uint32_t index;
    int32_t iteration, read_from[3];
} Instance;

/* With the kernel's registers. A floating access uses no base newer than `newest_base`. False if its offset
 * then does not fit. */
bool modulo_instance(const Modulo *modulo, uint32_t op, int32_t iteration, int32_t newest_base,
                     Instance *instance);
/* The last iteration whose op has issued before a slot, or -1. */
int32_t modulo_latest(const Modulo *modulo, uint32_t op, int32_t slot);
/* Replaces the region's piece by a prologue, a kernel and exits, and gives the kernel's last piece. On
 * failure it gives NO_INDEX, and leaves the plan unfit for use. */
uint32_t modulo_expand(const Modulo *modulo, Plan *plan, uint32_t region);

/* exit.c */

/* The ops that finish the iterations up to one whose test has left the loop, and put each live register
 * right. False if there is no register to do it with. */
bool modulo_exit(const Modulo *modulo, int32_t iteration, Ops *ops);

#endif
