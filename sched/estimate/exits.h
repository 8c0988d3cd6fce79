/* What a loop's exits say of its count. */
#ifndef SCHED_EXITS_H
#define SCHED_EXITS_H

#include "sched/estimate/estimate.h"

enum { MAX_COPIES_OF_TEST = 8 }; /* a compiler gives each path round a loop its own */

/* What all the exits of a loop say together. */
typedef struct {
    double trips; /* the least that one gives, or 0 if the counter never meets its limit */
    bool has_trips, has_limit, has_mismatch;
    double shifts;                                  /* the guess of an exit on a shift, or 0 */
    uint32_t tests[MAX_COPIES_OF_TEST], test_count; /* the blocks that give those trips */
    bool is_sure;                                   /* one of them runs in each iteration */
    double stays; /* the chance that an iteration passes all exits on data */
} Exits;

/* exits.c: with the loops around it in the estimator's iterations. */

Exits read_exits(Estimator *estimator, uint32_t loop, bool may_guess);
double expected_trips(Exits exits);
LoopCount count_of(const Estimator *estimator, Exits exits, bool may_guess);

/* nests.c: over all the iterations of the loops around it. No trips if the code does not give them. */
LoopCount count_in_nest(Estimator *estimator, uint32_t loop, bool may_guess);

#endif
