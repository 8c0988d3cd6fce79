/* The shortest schedule of a dependence graph without cycles. */
#ifndef OPTIMIZE_BLOCK_SEARCH_H
#define OPTIMIZE_BLOCK_SEARCH_H

#include "optimize/block/dependences.h"

typedef struct {
    int32_t *cycles; /* by op */
    int32_t length;  /* until the next instruction could issue */
    int32_t bound;   /* no schedule of this graph is shorter */
} BlockSchedule;

/* `ready` gives the cycle from which each incoming register can be read. The caller frees `cycles`. */
BlockSchedule search_schedule(const DependenceGraph *graph, const int32_t ready[REGISTER_COUNT + 1]);

#endif
