/* Scheduling straight-line code. */
#ifndef OPTIMIZE_BLOCK_BLOCK_H
#define OPTIMIZE_BLOCK_BLOCK_H

#include "optimize/block/dependences.h"

typedef struct {
    int32_t length;
    int32_t bound; /* no order of these instructions takes fewer cycles, whatever registers it uses */
    unsigned registers_wanted; /* more registers that would make it shorter */
} BlockResult;

/* Sets `out` to the ops in their new order. `ready` gives the cycles until each register can be read: at the
 * block's start, and afterwards at its end. */
BlockResult schedule_block(const Task *task, int32_t ready[REGISTER_COUNT + 1], Ops *out);

#endif
