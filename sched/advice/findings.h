/* What the kinds of advice share. A new kind needs its name in advice.h, its key in findings.c, and a
 * function that advice.c calls. */
#ifndef SCHED_FINDINGS_H
#define SCHED_FINDINGS_H

#include "sched/context.h"

#define SAY(context, ...) arena_printf(&(context)->timing->arena, __VA_ARGS__)

enum { TRIFLE_SHARE = 50 }; /* a finding must be worth one part in this many of its function's cycles */

/* One timed path. Only the instructions whose innermost loop is `loop` are judged by it. */
typedef struct {
    const FunctionContext *context;
    const Schedule *schedule;
    const LoopTiming *loop; /* null for the path through the function */
} TimedPath;

/* Whether the instruction at a position on the path is in its loop, and in none inside that. */
bool is_judged_here(const TimedPath *timed, uint32_t position);
/* Whether that many cycles, each time the instruction runs, are more than a trifle to its function. */
bool worth_advice(const FunctionContext *context, uint32_t instruction, double cycles);
/* Adds a finding. The caller sets its kind, instruction, related, cycles, problem and cure. */
void advise(const FunctionContext *context, Advice advice);
/* "line 12" in assembly, or else a label. */
const char *describe_place(const FunctionContext *context, uint32_t instruction);

/* run.c */
void hold_against_run(Timing *timing);
/* stalls.c */
void advise_on_waits(const TimedPath *timed, uint32_t position);
void advise_on_longest_stalls(const TimedPath *timed);
/* pairs.c */
void advise_on_pairs(const TimedPath *timed);
/* hints.c */
void advise_on_miss(const TimedPath *timed, uint32_t position);
void advise_on_hint_in_loop(const TimedPath *timed);
void advise_on_hints(const FunctionContext *context);

#endif
