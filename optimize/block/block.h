/* Scheduling straight-line code. */
#ifndef OPTIMIZE_BLOCK_BLOCK_H
#define OPTIMIZE_BLOCK_BLOCK_H

#include "optimize/plan/plan.h"

/* search.c */

typedef struct {
    int32_t *cycles; /* by op */
    int32_t length;  /* until the next instruction could issue */
    int32_t bound;   /* no schedule of this graph is shorter */
} BlockSchedule;

/* The shortest schedule of a graph without cycles. `ready` gives the cycle from which each incoming register
 * can be read. The caller frees `cycles`. */
BlockSchedule search_schedule(const DependenceGraph *graph, const int32_t ready[REGISTER_COUNT + 1]);

/* rename.c */

/* Puts the ops into `out` in the order of their cycles, with registers that keep every value intact. The
 * values of `crowded` registers are spread over the spare ones. If some values find no register, it returns
 * their original registers and leaves `out` alone. */
Registers rename_in_order(const DependenceGraph *graph, const int32_t *cycles, Registers crowded, Op *out);

/* block.c */

typedef struct {
    int32_t length;
    int32_t bound; /* no order of these instructions takes fewer cycles, whatever registers it uses */
    unsigned registers_wanted; /* more registers that would make it shorter */
} BlockResult;

/* Sets `out` to the ops in their new order. `ready` gives the cycles until each register can be read: at the
 * block's start, and afterwards at its end. */
BlockResult schedule_block(const SchedulingTask *task, int32_t ready[REGISTER_COUNT + 1], Ops *out);

/* regions.c */

void schedule_regions(Plan *plan);
/* Whether all of a region may be rewritten, as it may without --from and --to. */
bool is_within_stretch(const Plan *plan, uint32_t region);

#endif
