/* What the two halves of the advice share: that on a schedule's lost cycles, and that on hints. */
#ifndef SCHED_ADVISOR_H
#define SCHED_ADVISOR_H

#include "sched/analysis.h"

#define SAY(subject, ...) arena_printf(&(subject)->timing->arena, __VA_ARGS__)

/* One timed path. Only the instructions whose innermost loop is `loop` are judged by it. */
typedef struct {
    const Subject *subject;
    const Schedule *schedule;
    const LoopTiming *loop; /* null for the path through the function */
} Scene;

/* Whether that many cycles, each time the instruction runs, are more than a trifle to its function. */
bool worth_advice(const Subject *subject, uint32_t instruction, double cycles);
/* Fills in the rest from the kind, instruction, related, cycles, problem and cure. */
void advise(const Subject *subject, Advice advice);
/* "line 12" in assembly, or else a label. */
const char *spoken_place(const Subject *subject, uint32_t instruction);

void advise_on_miss(const Scene *scene, uint32_t position);
void advise_on_hint_in_loop(const Scene *scene);
void advise_on_hints(const Subject *subject);

#endif
