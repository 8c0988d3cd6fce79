/* Software pipelining: a schedule that starts an iteration every few cycles, registers for it, and the code.
 * This header is for the files of this folder; others use loop.h. */
#ifndef OPTIMIZE_MODULO_MODULO_H
#define OPTIMIZE_MODULO_MODULO_H

#include "optimize/modulo/loop.h"
#include "optimize/plan/trial.h"

/* Op i of iteration k issues in cycle times[i] + k * interval. The loop's branch is the last op, and issues
 * in the last cycle of an interval. */
typedef struct {
    const DependenceGraph *graph;
    int32_t interval; /* the initiation interval */
    int32_t unroll;   /* the intervals in the kernel; a value may live that many */
    int32_t *times;
    int32_t stages;     /* the intervals that an iteration spans */
    uint8_t *registers; /* see register_of */
} ModuloSchedule;

/* The register of an op's result. Iteration -1 stands for the values that enter the loop. */
static inline uint8_t *register_of(const ModuloSchedule *modulo, uint32_t op, int32_t iteration)
{
    return &modulo->registers[(int32_t)modulo->graph->nodes[op].head * modulo->unroll +
                              (iteration + 1) % modulo->unroll];
}

/* Twice the cycle, and one more in the odd pipe. */
static inline int32_t slot_of(const ModuloSchedule *modulo, uint32_t op, int32_t iteration)
{
    return 2 * (modulo->times[op] + iteration * modulo->interval) + modulo->graph->nodes[op].pipe;
}

/* The least that a dependence's second op is scheduled after its first. */
static inline int32_t modulo_delay(const Dependence *edge, int32_t interval, int32_t unroll)
{
    return edge->latency - interval * (edge->distance + (edge->grows_with_unrolling ? unroll - 1 : 0));
}

/* stages.c */

/* Moves each op of a valid schedule to its earliest or its latest stage, and sets `stages`. */
void modulo_choose_stages(ModuloSchedule *modulo, bool may_be_late);
/* About the instructions that it takes to write it out. */
uint32_t modulo_size(const ModuloSchedule *modulo);

/* schedule.c */

/* The least initiation interval below `limit` that the pipes and the recurrences allow, or `limit`. */
int32_t modulo_least_interval(const DependenceGraph *graph, int32_t unroll, int32_t limit);
/* Sets `times` and `stages`. Each `attempt` orders the ops differently. */
bool modulo_schedule(ModuloSchedule *modulo, uint32_t attempt);

/* registers.c */

/* Sets `registers`, or returns the original registers of the values that found none. */
Registers modulo_allocate(ModuloSchedule *modulo);
/* The registers that the loop does not mention and that hold nothing of use. */
Registers modulo_spare(const DependenceGraph *graph);
/* Those, and the loop's own that hold nothing before or after it. */
Registers modulo_dead(const DependenceGraph *graph);

/* instance.c */

/* An op of some iteration, and the iterations whose results it reads. */
typedef struct {
    Op op;
    uint32_t index;
    int32_t iteration, read_from[3];
} OpInstance;

/* Gives an op the kernel's registers. A rebased access uses the base of no iteration after `newest_base`.
 * False if its offset then does not fit. */
bool modulo_instance(const ModuloSchedule *modulo, uint32_t op, int32_t iteration, int32_t newest_base,
                     OpInstance *instance);
/* The last iteration whose op has issued before a slot, or -1. */
int32_t modulo_latest(const ModuloSchedule *modulo, uint32_t op, int32_t slot);

/* epilogue.c */

/* The ops that finish the iterations up to one whose test has left the loop, and move each live value to its
 * original register. False if there is no register to do it with. */
bool modulo_epilogue(const ModuloSchedule *modulo, int32_t iteration, Ops *ops);

/* expand.c */

/* Replaces the region's piece by a prologue, a kernel and epilogues, and gives the kernel's last piece. On
 * failure it gives NO_INDEX, and leaves the plan unfit for use. */
uint32_t modulo_expand(const ModuloSchedule *modulo, Plan *plan, uint32_t region);

/* search.c */

/* Finds the best pipelining of a region that is a loop. It begins `trial`, which the caller ends. */
Pipelining modulo_search(Trial *trial, Plan *plan, uint32_t region, SchedulingTask task);

#endif
