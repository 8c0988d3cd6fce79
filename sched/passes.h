/* The passes that timing.c runs, in their order. */
#ifndef SCHED_PASSES_H
#define SCHED_PASSES_H

#include "sched/context.h"

/* An estimate counts no instruction more often than this. */
#define MAX_COUNT 1e12

void time_one_pass(const ProgramContext *whole); /* one_pass.c */

/* For each function, in the program's order. */
void describe_loops(FunctionContext *context); /* loops/ */

/* For each function, callers first. */
void time_loops(FunctionContext *context);        /* loops/ */
void estimate_function(FunctionContext *context); /* estimate/ */

/* For the whole program. */
void estimate_program(const ProgramContext *whole);  /* estimate/ */
void advise_program(const ProgramContext *whole);    /* advice/ */
void time_stretch(const ProgramContext *whole);      /* paths/stretch.c */
void state_assumptions(const ProgramContext *whole); /* assumptions.c */

#endif
