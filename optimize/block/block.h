/* Scheduling straight code. */
#ifndef OPTIMIZE_BLOCK_H
#define OPTIMIZE_BLOCK_H

#include "optimize/block/dependences.h"

/* search.c */

typedef struct {
    int32_t *cycles; /* by op */
    int32_t length;  /* until the next instruction could issue */
    int32_t bound;   /* no schedule of this graph is shorter */
} Timetable;

/* `ready` gives the cycle from which each incoming register can be read. The caller frees `cycles`. */
Timetable search_timetable(const Graph *graph, const int32_t ready[REGISTER_COUNT + 1]);

/* block.c */

typedef struct {
    int32_t length;
    /* No order of these instructions takes fewer cycles, whatever registers it uses. */
    int32_t bound;
    unsigned registers_wanted; /* more registers that would make it shorter */
} BlockResult;

/* Sets `out` to the ops in their new order, and moves `ready` on to their end. */
BlockResult schedule_block(const Task *task, int32_t ready[REGISTER_COUNT + 1], Ops *out);

/* Even before odd, within a cycle. */
static inline int32_t slot_at(const Graph *graph, uint32_t op, int32_t cycle)
{
    return 2 * cycle + graph->nodes[op].pipe;
}

/* The ops by rising key, and in their own order where keys are equal. The caller frees it. */
uint32_t *order_by(const int32_t *keys, uint32_t count);

#endif
