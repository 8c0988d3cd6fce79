/* A function as the optimizer sees it. Region i is block i of a flow whose blocks also end at calls. */
#ifndef OPTIMIZE_REGION_H
#define OPTIMIZE_REGION_H

#include "alias.h"
#include "liveness.h"
#include "optimize/plan/op.h"
#include "timing.h"

typedef struct {
    uint32_t first, count;  /* instructions */
    uint32_t next, target;  /* where it runs on to and where its direct branch goes, or NO_INDEX */
    bool is_on_path;        /* the estimate counts it */
    const LoopTiming *loop; /* the innermost that holds it, or null */
    double weight;          /* about how often it runs for each call */
} Region;

typedef struct {
    const Program *program;
    const Function *function;
    Flow flow; /* its arena holds the regions */
    Region *regions;
    uint32_t count;
    const uint32_t *region_of; /* by instruction - function->first */
    LiveRegisters *live;       /* by region */
    Aliases aliases;
    Registers mentioned, scratch;
    bool reads_flags; /* it holds an fscrrd */
} Body;

/* `is_entered` tells, by instruction, where other functions come in. The body must not move afterwards. */
void body_build(Body *body, const Timing *timing, uint32_t function, const bool *is_entered);
void body_free(Body *body);

static inline const Instruction *region_last(const Body *body, const Region *region)
{
    return &body->program->instructions.items[region->first + region->count - 1];
}

#endif
