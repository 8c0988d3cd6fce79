/* A path through the code, and when each of its instructions issues. */
#ifndef SCHEDULE_H
#define SCHEDULE_H

#include "slot.h"

typedef struct {
    double cycles[CAUSE_COUNT];
    double dependency_by_unit[UNIT_COUNT]; /* cycles[CAUSE_DEPENDENCY], by the producer's unit */
} Causes;

/* Instructions that run one after the other, and whether the last is a taken branch. */
typedef struct {
    uint32_t first, last;
    bool taken;
} PathRun;

typedef struct {
    PathRun *runs;
    uint32_t run_count;
    uint32_t instruction_count;
} Path;

/* A path as it runs: `period` times through, each instruction with its slot, from cycle 0. */
typedef struct {
    Path path;
    uint32_t period;
    uint32_t *instructions; /* period * path.instruction_count of these, and of the slots */
    Slot *slots;
    double cycles; /* for one time through, as are the causes */
    Causes causes;
} Schedule;

#endif
