/* Two versions of a program, matched function by function and loop by loop. */
#ifndef REPORT_CHANGES_H
#define REPORT_CHANGES_H

#include "timing.h"

enum { BEFORE, AFTER };

/* Both are in the order in which changes are shown. */
typedef enum {
    STATUS_SLOWER,
    STATUS_FASTER,
    STATUS_NOT_TIMED, /* in one version it was skipped, or has a problem */
    STATUS_ADDED,
    STATUS_REMOVED,
    STATUS_SAME,
    STATUS_COUNT
} Status;
typedef enum {
    MEASURE_ITERATION,
    MEASURE_ESTIMATE,
    MEASURE_ONE_PASS,
    MEASURE_RUN_SELF,
    MEASURE_RUN_LOOP
} Measure;

typedef struct {
    Status status;
    Measure measure;
    const char *function, *display_name;
    const char *loops[2];            /* its names before and after, or null */
    double cycles[2];                /* before and after; NAN if there is no figure */
    bool has_inner_loops, has_calls; /* of a loop, in either version: its cycles are not all that it costs */
    bool counts_inner_trips; /* its inner loops are in its cycles with all their trips, and not once */
    bool has_fallback;       /* its copy for overlapping pointers is in a run's cycles, and in no others */
    Basis basis;             /* of an estimate: the less sure of the two */
    uint32_t position;       /* which settles ties */
} Change;

typedef VECTOR(Change) Changes;

typedef struct {
    const Timing *timings;
    size_t count;
} ComparedSide;

/* Ordered by status, measure and size. The result is released with free(changes.items). */
Changes find_changes(const ComparedSide versions[2]);

#endif
